"""Models trained from scratch with Keras, for notebooks 03 and 06."""
