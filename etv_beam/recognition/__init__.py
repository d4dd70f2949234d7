"""Reading the text in boxes."""
