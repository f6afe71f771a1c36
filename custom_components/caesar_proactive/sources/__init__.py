"""Where occurrences come from. A source sees; it never decides."""
