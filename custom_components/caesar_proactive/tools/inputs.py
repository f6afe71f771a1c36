"""Validators that several tools share."""

import voluptuous as vol

from homeassistant.helpers import config_validation as cv


def text(limit: int) -> vol.All:
    """Accept text that is not blank, of at most `limit` characters."""
    return vol.All(cv.string, vol.Strip, vol.Length(min=1, max=limit))


def whole(low: int, high: int) -> vol.All:
    """Accept a whole number in a range."""
    return vol.All(vol.Coerce(int), vol.Range(low, high))


NAME = vol.All(text(255), vol.Lower)
ENTITY_IDS = vol.All(cv.ensure_list_csv, vol.Length(min=1, max=50), [NAME])
