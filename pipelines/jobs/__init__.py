"""The batch and streaming jobs, and the output folder that they keep."""
