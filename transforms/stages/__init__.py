"""The engine's steps, each as a DoFn and as a transform."""
