"""The key `people`, which gives some of the household their own quiet hours."""

from contextlib import suppress
from typing import Any

import voluptuous as vol

from ..config import fields
from ..config.fields import Mistake
from ..util.clock import Window
from ..util.words import say

_PERSON = fields.pattern(r"person\.\w+", "shape_person", lower=True)


def read(value: Any) -> tuple[dict[str, Window | None], list[Mistake]]:
    """Return each person's quiet hours (None if turned off), and the mistakes.

    It raises nothing: a mistake here must not keep the file's alarms from loading.
    """
    if not value:
        return {}, []
    if not isinstance(value, dict):
        fault = say("must_hold_keys", known="person.anna")
        return {}, [Mistake(f"people {fault}", ["people"])]
    found = {}
    mistakes = []
    for key, settings in value.items():
        try:
            own = fields.read(settings, {"quiet_hours": _window}, "quiet_hours")
            found[_PERSON(key)] = own["quiet_hours"]
        except Mistake as err:
            mistakes.append(Mistake(err.msg, ["people", key, *err.path]))
        except vol.Invalid as err:
            mistakes.append(Mistake(say("of_people", fault=err.msg), ["people", key]))
    return found, mistakes


def _window(value: Any) -> Window | None:
    with suppress(vol.Invalid):
        if not fields.boolean(value):
            return None
    window: Window = fields.parsed(Window.parse)(value)
    return window
