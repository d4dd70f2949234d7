"""What comes out, and its codecs."""
