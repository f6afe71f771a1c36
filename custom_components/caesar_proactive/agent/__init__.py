"""One run: its prompt, its conversation and its result."""
