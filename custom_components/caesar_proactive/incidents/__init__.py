"""What stays open after a run: alerts and approvals."""
