"""Home Assistant's own triggers and conditions, in words.

Each describer takes the keys that it has said out of its block. Whatever is left
is added as it is written, so that the words never leave a part out.
"""

from collections.abc import Callable, Mapping
from typing import Any

import voluptuous as vol

from homeassistant.helpers import config_validation as cv

from ..config.naming import Naming
from ..policy.facts import WEEKDAYS
from ..util.words import either, every, knows, say, span
from .state import StateChange

type _Block = dict[str, Any]
type _Describer = Callable[[_Block, Naming], str]

# These change nothing of when it fires or holds. A webhook's id is a secret.
_UNSAID = ("id", "alias", "note", "enabled", "variables", "metadata", "webhook_id")
_JOINED = ("and", "or", "not")


def kind_of(trigger: Mapping[str, Any]) -> str:
    """Return a trigger's kind, under either of its names."""
    return str(trigger.get("trigger") or trigger.get("platform") or "triggers")


def trigger_lines(blocks: Any, naming: Naming) -> list[str]:
    """Return a line for each trigger that is enabled."""
    lines = []
    for block in _enabled(blocks):
        kind = kind_of(block)
        if kind == "triggers":
            lines += trigger_lines(block.get("triggers"), naming)
            continue
        rest = _without(block, "trigger", "platform")
        if describe := _TRIGGERS.get(kind):
            words = describe(rest, naming)
        else:
            name = _named(kind, "triggers", rest, naming)
            rest.setdefault("offset_type", "before")
            words = _with_offset(say("native_on", what=name), rest)
        lines.append(_with_rest(words, rest, naming, "triggers", kind))
    return lines


def condition_words(blocks: Any, naming: Naming) -> list[str]:
    """Return what each condition that is enabled asks."""
    found = []
    for block in _enabled(blocks):
        short = next((key for key in _JOINED if key in block), None)
        kind = short or block.get("condition")
        if isinstance(kind, list):
            kind = "and"
            short = "condition"
        if kind in _JOINED:
            parts = condition_words(block.get(short or "conditions"), naming)
            joined = every(parts) if kind == "and" else either(parts)
            found.append(say(f"test_group_{kind}", tests=joined))
            continue
        if kind == "trigger":
            ids = either(map(str, cv.ensure_list(block["id"])))
            found.append(say("test_trigger", ids=ids))
            continue
        rest = _without(block, "condition")
        if describe := _CONDITIONS.get(str(kind)):
            words = describe(rest, naming)
        else:
            words = _named(str(kind), "conditions", rest, naming)
        found.append(_with_rest(words, rest, naming, "conditions", str(kind)))
    return found


def _enabled(blocks: Any) -> list[_Block]:
    listed = list(blocks) if isinstance(blocks, tuple) else cv.ensure_list(blocks)
    whole = (
        {"condition": "template", "value_template": one}
        if isinstance(one, str)
        else one
        for one in listed
    )
    return [one for one in whole if one.get("enabled") is not False]


def _without(block: _Block, *keys: str) -> _Block:
    """Return a copy with only what is still to be said, its options among it."""
    whole = block | (block.get("options") or {})
    dropped = (*keys, *_UNSAID, "options")
    return {
        key: value
        for key, value in whole.items()
        if key not in dropped and value not in (None, "", [], {})
    }


def _with_rest(
    words: str, rest: _Block, naming: Naming, category: str, kind: str
) -> str:
    settings = [
        f"{naming.option(category, kind, key)}: {_value(key, value, naming)}"
        for key, value in rest.items()
        if not (key == "for" and _seconds(value) == 0)
    ]
    return f"{words} ({'; '.join(settings)})" if settings else words


def _value(key: str, value: Any, naming: Naming) -> str:
    if key == "for" and (seconds := _seconds(value)):
        return span(seconds)
    if key == "threshold" and isinstance(value, dict) and "type" in value:
        return _threshold(value, naming)
    if isinstance(value, dict):
        return ", ".join(f"{k} {_value(k, one, naming)}" for k, one in value.items())
    if isinstance(value, list):
        return ", ".join(_value(key, one, naming) for one in value)
    return naming.entity_or_text(str(value))


def _threshold(threshold: _Block, naming: Naming) -> str:
    """Return such words as "above 25 °C"."""
    limits = []
    for key in ("value", "value_min", "value_max"):
        if not (limit := threshold.get(key)):
            continue
        if limit.get("active_choice", "entity") == "entity" and "entity" in limit:
            limits.append(naming.name(limit["entity"]))
        else:
            unit = limit.get("unit_of_measurement", "")
            limits.append(f"{limit['number']} {unit}".strip())
    key = f"threshold_{threshold['type']}"
    return say(key, limits=every(limits)) if knows(key) else str(threshold)


def _named(kind: str, category: str, block: _Block, naming: Naming) -> str:
    """Return the name that its integration gives it, with its target."""
    target = block.pop("target", {})
    if kind == "device":
        target = {"device_id": block.pop("device_id")}
        kind = str(block.pop("type", kind)).replace("_", " ")
        block.pop("domain", None)
    name = say("ui_quoted", text=naming.block(category, kind))
    names = naming.targets(target)
    return say("call_on", call=name, names=every(names)) if names else name


def _seconds(value: Any) -> int | None:
    """Return a length of time, unless it is a template or has a fraction."""
    try:
        seconds: float = cv.time_period(value).total_seconds()
    except vol.Invalid:
        return None
    return int(seconds) if seconds.is_integer() else None


def _take_seconds(block: _Block, key: str) -> int:
    if key not in block or (seconds := _seconds(block[key])) is None:
        return 0
    del block[key]
    return seconds


def _take_texts(block: _Block, key: str) -> tuple[str, ...]:
    return tuple(map(str, cv.ensure_list(block.pop(key, None))))


def _take_entities(block: _Block) -> tuple[str, ...]:
    texts = _take_texts(block, "entity_id")
    return tuple(one.strip() for text in texts for one in text.split(","))


def _with_offset(words: str, block: _Block, key: str = "offset") -> str:
    seconds = _take_seconds(block, key)
    if block.pop("offset_type", "after") == "before":
        seconds = -seconds
    if not seconds:
        return words
    key = "native_earlier" if seconds < 0 else "native_later"
    return say(key, what=words, span=span(abs(seconds)))


def _clock(value: Any, naming: Naming) -> str:
    """Return a time of day, or the entity that holds one."""
    if isinstance(value, dict):
        return _with_offset(naming.name(value["entity_id"]), dict(value))
    text = str(value)
    if text.count(":") == 2:
        return text.removesuffix(":00")
    return naming.entity_or_text(text)


def _days(block: _Block) -> str:
    days = _take_texts(block, "weekday")
    return either(say(f"day_{WEEKDAYS.index(day)}") for day in days)


def _limits(block: _Block, entity_id: str, naming: Naming) -> dict[str, str]:
    """Return `above` and `below`, each of which is a number or an entity."""
    limits = {}
    for key in ("above", "below"):
        if (limit := block.pop(key, None)) is None:
            continue
        is_its_state = not block.keys() & {"attribute", "value_template"}
        if isinstance(limit, int | float) and is_its_state:
            limits[key] = naming.number(entity_id, limit)
        else:
            limits[key] = naming.entity_or_text(str(limit))
    return limits


def _lasting(words: str, block: _Block, key: str) -> str:
    seconds = _take_seconds(block, "for")
    return say(key, text=words, span=span(seconds)) if seconds else words


def _on_state(block: _Block, naming: Naming) -> str:
    change = StateChange(
        entity_id=_take_entities(block),
        to=_take_texts(block, "to"),
        from_=_take_texts(block, "from"),
    )
    return _lasting(change.describe(naming), block, "when_for")


def _on_number(block: _Block, naming: Naming) -> str:
    entity_ids = _take_entities(block)
    limits = _limits(block, entity_ids[0], naming)
    what = every(say(f"what_{key}", value=value) for key, value in limits.items())
    words = say("when_state", who=either(map(naming.quantity, entity_ids)), what=what)
    return _lasting(words, block, "when_for")


def _on_time(block: _Block, naming: Naming) -> str:
    times = [_clock(one, naming) for one in cv.ensure_list(block.pop("at"))]
    words = say("native_time", time=every(times))
    days = _days(block)
    return say("native_on_days", text=words, days=days) if days else words


def _on_sun(block: _Block, _naming: Naming) -> str:
    event = say(f"native_{block.pop('event')}")
    return _with_offset(say("native_at", what=event), block)


def _on_calendar(block: _Block, naming: Naming) -> str:
    names = either(map(naming.name, _take_entities(block)))
    words = say(f"native_calendar_{block.pop('event', 'start')}", names=names)
    return _with_offset(words, block)


def _on_zone(block: _Block, naming: Naming) -> str:
    return say(
        f"native_zone_{block.pop('event', 'enter')}",
        who=either(map(naming.name, _take_entities(block))),
        zone=naming.name(block.pop("zone")),
    )


def _on_event(block: _Block, _naming: Naming) -> str:
    return say("when_event", name=either(_take_texts(block, "event_type")))


def _on_template(block: _Block, _naming: Naming) -> str:
    words = say("native_template", text=block.pop("value_template"))
    return _lasting(words, block, "when_for")


def _if_state(block: _Block, naming: Naming) -> str:
    states = _take_texts(block, "state")
    tests = [
        say(
            "test_is",
            who=naming.name(entity_id),
            value=either(naming.state(entity_id, one) for one in states),
        )
        for entity_id in _take_entities(block)
    ]
    words = every(tests)
    if block.pop("match", "all") == "any" and len(tests) > 1:
        words = say("test_group_or", tests=either(tests))
    return _lasting(words, block, "test_for")


def _if_number(block: _Block, naming: Naming) -> str:
    entity_ids = _take_entities(block)
    limits = _limits(block, entity_ids[0], naming)
    return every(
        say(f"test_{key}", who=naming.quantity(entity_id), value=value)
        for entity_id in entity_ids
        for key, value in limits.items()
    )


def _if_time(block: _Block, naming: Naming) -> str:
    ends = {
        key: _clock(block.pop(key), naming)
        for key in ("after", "before")
        if key in block
    }
    tests = [say(f"test_{key}", time=time) for key, time in ends.items()]
    if len(ends) == 2:
        tests = [say("test_between", start=ends["after"], end=ends["before"])]
    if days := _days(block):
        tests.append(say("test_is", who=say("test_day"), value=days))
    return every(tests)


def _if_sun(block: _Block, _naming: Naming) -> str:
    # Home Assistant takes these two to mean the night.
    is_night = (block.get("after"), block.get("before")) == ("sunset", "sunrise")
    tests = []
    for key in ("after", "before"):
        if knows(event := f"native_{block.get(key)}"):
            del block[key]
            time = _with_offset(say(event), block, f"{key}_offset")
            tests.append(say(f"test_{key}", time=time))
    return say("test_group_or", tests=either(tests)) if is_night else every(tests)


def _if_zone(block: _Block, naming: Naming) -> str:
    zones = either(map(naming.name, _take_texts(block, "zone")))
    names = map(naming.name, _take_entities(block))
    return every(say("test_in_zone", who=who, zone=zones) for who in names)


def _if_template(block: _Block, _naming: Naming) -> str:
    return str(block.pop("value_template"))


_TRIGGERS: dict[str, _Describer] = {
    "calendar": _on_calendar,
    "event": _on_event,
    "numeric_state": _on_number,
    "state": _on_state,
    "sun": _on_sun,
    "template": _on_template,
    "time": _on_time,
    "zone": _on_zone,
}
_CONDITIONS: dict[str, _Describer] = {
    "numeric_state": _if_number,
    "state": _if_state,
    "sun": _if_sun,
    "template": _if_template,
    "time": _if_time,
    "zone": _if_zone,
}
