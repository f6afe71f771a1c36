"""A trigger from a sentence: the model interprets, and code builds and verifies."""
