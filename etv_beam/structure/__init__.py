"""From words to lines and blocks, in reading order."""
