"""Measure how well a model decides, through the real integration."""
