"""Sentences, a home, and how well the first become triggers for the second."""
