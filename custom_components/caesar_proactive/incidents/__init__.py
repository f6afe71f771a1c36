"""What stays open after a run: alerts, reminders, approvals and their buttons."""
