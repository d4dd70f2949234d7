"""What people run: the commands, the batch and streaming jobs, and their Dataflow files."""
