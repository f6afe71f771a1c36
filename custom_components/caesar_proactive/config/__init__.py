"""The user's files and forms: reading them, and validating their values."""
