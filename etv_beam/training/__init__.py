"""Data sets, targets, losses, fitting and export. Only export needs TensorFlow."""
