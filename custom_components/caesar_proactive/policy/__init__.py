"""What the brain may do."""
