"""Pretrained models, with transformers on PyTorch, for notebooks 04 and 05."""
