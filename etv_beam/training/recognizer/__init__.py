"""Trains a line recogniser in Keras, and writes it as a model for Tesseract."""
