"""Validators that several tools share."""

import math

import voluptuous as vol

from homeassistant.helpers import config_validation as cv


def text(limit: int) -> vol.All:
    """Accept text that is not blank, of at most `limit` characters."""
    return vol.All(cv.string, vol.Strip, vol.Length(min=1, max=limit))


def whole(low: int, high: int) -> vol.All:
    """Accept a whole number in a range."""
    return vol.All(vol.Coerce(int), vol.Range(low, high))


def number(value: object) -> float | None:
    """Return a state or an input as a finite number, if it is one."""
    try:
        found = float(str(value))
    except ValueError:
        return None
    return found if math.isfinite(found) else None


def _finite(value: object) -> float:
    if (found := number(value)) is None:
        raise vol.Invalid("expected a number")
    return found


NUMBER = vol.All(_finite)
NAME = vol.All(text(255), vol.Lower)
NAMES = vol.All(cv.ensure_list_csv, vol.Length(min=1, max=50), [NAME])
