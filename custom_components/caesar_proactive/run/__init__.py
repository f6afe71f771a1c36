"""One run, from the opening message to its ending."""
