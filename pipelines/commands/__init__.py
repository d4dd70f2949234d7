"""The subcommands of `etv-beam`, one a module, and what they share."""
