"""What a trigger is, and when it fires. Pure: the clock is passed in."""
