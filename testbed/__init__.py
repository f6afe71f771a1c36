"""Real parts on loopback, shared by the tests and the demo."""
