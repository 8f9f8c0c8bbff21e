"""Keras on TensorFlow, quiet and repeatable. Import both from here."""

import os
import warnings

from plainlab.frameworks import refuse_beside, reuse_freed_memory

refuse_beside("torch")
reuse_freed_memory()
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

import keras  # noqa: E402
import tensorflow as tf  # noqa: E402

tf.get_logger().setLevel("ERROR")
# Recurrent layers do apply a mask, and warn that they do not pass it on. Our networks pass masks by hand.
warnings.filterwarnings("ignore", "Layer .*(GRU|LSTM|Bidirectional).* was passed an input with a mask")
tf.config.experimental.enable_op_determinism()
tf.random.set_seed(0)  # which determinism requires; training sets its own

__all__ = ["keras", "tf"]
