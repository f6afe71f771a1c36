"""Read the current state of entities, chosen by id or by filters."""

from collections.abc import Iterator, Sequence
import math
from operator import itemgetter
import re
from typing import Any

import voluptuous as vol

from homeassistant.const import ATTR_DEVICE_CLASS, STATE_OFF
from homeassistant.core import State
from homeassistant.helpers.json import json_dumps

from ..errors import ToolError
from ..policy.facts import same_state
from . import inputs
from .base import Caller, Input, Tool, ToolContext
from .home import Home
from .reading import counted, listing, unusual_first

_DETAILED_UP_TO = 10
_NAMED_UP_TO = 40
_EXTREMES = 4


def _select(home: Home, given: Input) -> list[State]:
    """Return the entities that pass every filter that is given."""
    if not given.keys() - {"attribute"}:
        raise ToolError("Give entity_id, area, domain, device_class, state or query.")
    named = given.get("entity_id", ["*"])
    # Our own counters would otherwise turn up in every search for a number.
    states = [
        state
        for state in home.require(named)
        if state.entity_id in named or not home.is_ours(state.entity_id)
    ]
    if domains := given.get("domain"):
        states = [state for state in states if state.domain in domains]
    if kinds := given.get("device_class"):
        states = [s for s in states if s.attributes.get(ATTR_DEVICE_CLASS) in kinds]
    if wanted := given.get("state"):
        states = [s for s in states if any(same_state(s.state, one) for one in wanted)]
    if "area" in given:
        areas = home.areas_called(given["area"])
        states = [state for state in states if _is_in(home, state, areas)]
    if words := given.get("query", "").casefold().split():
        states = [state for state in states if _mentions(home, state, words)]
    return _in_range(states, given) if _has_range(given) else states


def _has_range(given: Input) -> bool:
    return "above" in given or "below" in given


def _is_in(home: Home, state: State, area_ids: set[str]) -> bool:
    area = home.area(state.entity_id)
    return area is not None and area.id in area_ids


def _mentions(home: Home, state: State, words: list[str]) -> bool:
    area = home.area(state.entity_id)
    kind = state.attributes.get(ATTR_DEVICE_CLASS)
    about = f"{state.entity_id} {state.name} {area.name if area else ''} {kind or ''}"
    return all(word in about.casefold() for word in words)


def _in_range(states: list[State], given: Input) -> list[State]:
    """Put the most extreme first, so that a cut loses the least."""
    low = given.get("above", -math.inf)
    high = given.get("below", math.inf)
    numbers = [(state, inputs.number(state.state)) for state in states]
    inside = [(n, state) for state, n in numbers if n is not None and low < n < high]
    inside.sort(key=lambda pair: pair[0], reverse="below" not in given)
    # A flat battery often reads `unavailable`, or `on` if it only knows low.
    doubtful = [
        state
        for state, n in numbers
        if n is None and "device_class" in given and state.state != STATE_OFF
    ]
    return [state for _, state in inside] + doubtful


async def _run(context: ToolContext, _caller: Caller, given: Input) -> str:
    home = context.home
    states = _select(home, given)
    count = len(states)
    if states and "attribute" in given:
        whole: list[str] = []
        for state in states:
            whole += _attribute(home, state, given["attribute"])
        return listing(whole, len(whole), "Name fewer entities.")
    if count <= _DETAILED_UP_TO:
        lines = (home.line(state, details=True) for state in states)
        return "\n".join(lines) or "No entity matches."
    if count <= _NAMED_UP_TO:
        lines = (home.line(state) for state in states)
    else:
        if not _has_range(given):
            states = unusual_first(states)
        lines = (f"{state.entity_id}: {home.shown_state(state)}" for state in states)
    shown = listing(
        lines, count, lambda n: f"They are: {counted(home, states[n:])}. Add a filter."
    )
    return f"{count} entities:\n{shown}"


def _attribute(home: Home, state: State, name: str) -> Iterator[str]:
    """Yield one attribute whole, an entry a line."""
    shown = home.attributes(state.attributes)
    key = next((key for key in shown if key.lower() == name), None)
    if key is None:
        known = ", ".join(map(home.quoted, shown))
        yield f"{state.entity_id} has only the attributes: {known}"
        return
    yield f"{home.line(state)}. Its {home.quoted(key)}:"
    entries = shown[key] if isinstance(shown[key], list) else [shown[key]]
    # A small model cannot find the least of a hundred prices.
    figures = [(n, entry) for entry in entries if (n := _figure(entry)) is not None]
    if len(figures) > 2 * _EXTREMES:
        ordered = [json_dumps(entry) for _, entry in sorted(figures, key=itemgetter(0))]
        yield f"Lowest first: {', '.join(ordered[:_EXTREMES])}."
        yield f"Highest: {ordered[-1]}. All of them:"
    yield from map(json_dumps, entries)


def _figure(entry: Any) -> float | None:
    values = entry.values() if isinstance(entry, dict) else [entry]
    return next((one for one in values if type(one) in (int, float)), None)


def _prefetch(prompt: str, named: Sequence[State]) -> Iterator[Input]:
    words = {*re.findall(r"\w+", prompt)}
    for state in named[:_DETAILED_UP_TO]:
        for key, value in state.attributes.items():
            if isinstance(value, list | tuple | dict) and str(key).lower() in words:
                yield {"entity_id": state.entity_id, "attribute": key}


STATE = Tool(
    name="state",
    usage='{"entity_id", "attribute"} or '
    '{"area", "domain", "device_class", "state", "query", "above", "below"}',
    schema=vol.Schema(
        {
            vol.Optional("entity_id"): inputs.NAMES,
            vol.Optional("area"): inputs.text(255),
            vol.Optional("domain"): inputs.NAMES,
            vol.Optional("device_class"): inputs.NAMES,
            vol.Optional("state"): inputs.NAMES,
            vol.Optional("attribute"): inputs.NAME,
            vol.Optional("query"): inputs.text(255),
            vol.Optional("above"): inputs.NUMBER,
            vol.Optional("below"): inputs.NUMBER,
        }
    ),
    run=_run,
    reads=lambda context, given: _select(context.home, given),
    prefetch=_prefetch,
)
