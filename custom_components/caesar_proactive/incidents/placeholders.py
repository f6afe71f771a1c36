"""Fill the placeholders of an alert. What fills one stays text."""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.core import valid_entity_id

from ..sources.base import Alert, Occurrence
from ..sources.schema import PLACEHOLDER
from ..util.text import truncate
from ..util.words import say

_MAX_BYTES = 1000
_MAX_ITEMS = 20

type Namer = Callable[[str], str]


def fill(text: str, fills: Mapping[str, str]) -> str:
    """Fill them. What fills one is never read for more of them."""
    missing = say("not_given")
    return PLACEHOLDER.sub(lambda found: fills.get(found[1], missing), text).strip()


def of_data(alert: Alert, seen: Occurrence, name_of: Namer) -> dict[str, str]:
    """Return what each `{body.x}` and `{event.x}` means, in each event of a group."""
    fills = {}
    for name in alert_paths(alert):
        values = [one.data for one in (seen, *seen.others)]
        for key in name.split(".")[1:]:
            values = [_child(value, key) for value in values]
        distinct = dict.fromkeys(_in_words(name_of, value) for value in values)
        if words := _in_words(name_of, list(filter(None, distinct))):
            fills[name] = truncate(words, _MAX_BYTES)
    return fills


def entities_in(alert: Alert, seen: Occurrence) -> list[str]:
    """Return the ids of the entities whose names those placeholders give."""
    found = []

    def note(entity_id: str) -> str:
        found.append(entity_id)
        return ""

    of_data(alert, seen, note)
    return found


def alert_paths(alert: Alert) -> list[str]:
    """Return the placeholders that read an event's data."""
    text = " ".join(filter(None, (alert.title, alert.message, alert.recovered)))
    names = PLACEHOLDER.findall(text)
    return [name for name in names if name.startswith(("body", "event"))]


def _child(value: Any, key: str) -> Any:
    if isinstance(value, list):
        return dict(enumerate(value)).get(int(key)) if key.isdecimal() else None
    return value.get(key) if isinstance(value, dict) else None


def _in_words(name_of: Namer, value: Any) -> str:
    """Return JSON as a person would read it, with entities by their names."""
    if isinstance(value, dict):
        # As in {"binary_sensor.door": "open"}, or a state that is given whole.
        if all(map(valid_entity_id, value)):
            return _in_words(name_of, list(value))
        if "entity_id" in value:
            return _in_words(name_of, value["entity_id"])
        value = [f"{key}: {_in_words(name_of, item)}" for key, item in value.items()]
    if isinstance(value, list):
        items = [_in_words(name_of, item) for item in value[:_MAX_ITEMS]]
        if len(value) > _MAX_ITEMS:
            return say(
                "and_more", names=", ".join(items), count=len(value) - _MAX_ITEMS
            )
        return ", ".join(items)
    if isinstance(value, bool):
        return say("value_true" if value else "value_false")
    if isinstance(value, str) and valid_entity_id(value):
        return name_of(value)
    return "" if value is None else str(value).strip()
