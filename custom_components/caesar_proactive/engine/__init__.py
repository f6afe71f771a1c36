"""Wiring: the files, the triggers that they arm, and the queue."""
