"""The steps of the flows that `config_flow` offers to Home Assistant."""
