"""From bytes to upright page images and text layers, within stated limits."""
