"""A run, the executor of its calls, and what drives it: the model, or an answer."""
