"""Triggers made on screen: suggested, drafted, checked and written as files."""
