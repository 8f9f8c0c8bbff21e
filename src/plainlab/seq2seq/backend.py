"""Keras on TensorFlow, quiet and repeatable. Import both from here."""

import os

from plainlab.frameworks import refuse_beside, reuse_freed_memory

refuse_beside("torch")
reuse_freed_memory()
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # off by default on AMD, where it is faster too

# While it loads, TensorFlow's C++ writes notices to descriptor 2 whatever the log level.
with open(os.devnull, "wb") as _nowhere:  # noqa: PTH123
    _stderr = os.dup(2)
    os.dup2(_nowhere.fileno(), 2)
    try:
        import keras
        import tensorflow as tf
    finally:
        os.dup2(_stderr, 2)
        os.close(_stderr)

tf.get_logger().setLevel("ERROR")
tf.config.experimental.enable_op_determinism()
tf.random.set_seed(0)  # which determinism requires; training sets its own

__all__ = ["keras", "tf"]
