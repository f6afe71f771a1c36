"""What the brain can ask for. Only the gate runs these."""
