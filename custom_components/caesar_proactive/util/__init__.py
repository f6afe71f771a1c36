"""Plumbing that knows nothing of triggers: stores, HTTP, text and time."""
