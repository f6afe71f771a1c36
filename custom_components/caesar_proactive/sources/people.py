"""The key `people`, which gives some of the household their own quiet hours."""

from contextlib import suppress
from typing import Any

import voluptuous as vol

from ..config import fields
from ..config.fields import Mistake
from ..util.clock import Window
from ..util.words import say

_PERSON = fields.pattern(r"person\.\w+", "shape_person", lower=True)


def hours(value: Any) -> dict[str, Window | None]:
    """Accept each person's settings. Return their quiet hours, or None for none."""
    if value == "":
        return {}
    if not isinstance(value, dict):
        raise vol.Invalid(say("must_hold_keys", known="person.anna"))
    found = {}
    for key, settings in value.items():
        try:
            read = fields.read(settings, {"quiet_hours": _window}, "quiet_hours")
            found[_PERSON(key)] = read["quiet_hours"]
        except vol.Invalid as err:
            message = (
                err.msg if isinstance(err, Mistake) else say("of_people", fault=err.msg)
            )
            raise Mistake(message, [key, *err.path]) from None
    return found


def _window(value: Any) -> Window | None:
    with suppress(vol.Invalid):
        if not fields.boolean(value):
            return None
    window: Window = fields.parsed(Window.parse)(value)
    return window
