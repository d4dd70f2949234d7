"""The EAST detector: its network, runtimes, box decoding and suppression."""
