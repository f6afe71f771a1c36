"""Getting a notification to the phone. Nothing here judges."""
