"""What somebody is to be told: the facts, a pure plan, and the loop that obeys it."""
