"""What Assist can ask of us."""
