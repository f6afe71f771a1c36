"""Calls put into words by code. A model's prose never gets in."""

import re
from typing import Any

from ..brains.reply import Call
from .base import Result, Status
from .home import Home

_MAX_SHOWN = 8
_SECRET_KEY = re.compile(r"code|pin|password|token")
_LABELS = {
    Status.DONE: "Done",
    Status.DENIED: "Denied",
    Status.PENDING: "Waiting for your approval",
    Status.RUNNING: "Started, not yet finished",
    Status.FAILED: "Failed",
    Status.INVALID: "No longer possible",
}


def describe(home: Home, call: Call, entities: list[str]) -> str:
    """Return what a call would do."""
    if call.tool != "call_service":
        return f"the tool {call.tool}"
    name = call.input["service"]
    words = name if home.has_service(name) else "an unknown service"
    if entities:
        words += f" on {_some([home.name(entity_id) for entity_id in entities])}"
    return words


def describe_exactly(home: Home, call: Call, entities: list[str]) -> str:
    """Return what a call would do, with the settings that are not free text."""
    data = call.input["data"] if call.tool == "call_service" else {}
    known = home.vocabulary(call.input["service"], entities) if data else set()
    settings = [_setting(key, value, known) for key, value in data.items()]
    return describe(home, call, entities) + (f" with {_some(settings)}" if data else "")


def report(home: Home, result: Result) -> str:
    """Return what became of a call, with the states as they are now."""
    label, rule = _LABELS[result.status], result.decision and result.decision.rule
    if result.status is Status.DENIED:
        return f"{label} ({rule}): {describe(home, result.call, result.entities)}."
    line = f"{label}: {describe_exactly(home, result.call, result.entities)}."
    states = [
        f"{home.name(state.entity_id)} is {home.shown_state(state)}"
        for state in filter(None, map(home.get, result.entities))
    ]
    if states and result.status is not Status.PENDING:
        line += f" Now {_some(states)}."
    return line


def _setting(key: str, value: Any, known: set[str]) -> str:
    """Show numbers and the home's own words: a model can spell prose in any others."""
    if key not in known:
        return "another setting"
    values = value if isinstance(value, list) else [value]
    simple = len(values) <= _MAX_SHOWN and all(
        isinstance(one, int | float) or str(one) in known for one in values
    )
    if simple and not _SECRET_KEY.search(key):
        return f"{key} {'/'.join(map(str, values))}"
    return f"{key} (not shown)"


def _some(items: list[str]) -> str:
    more = len(items) - _MAX_SHOWN
    return ", ".join(items[:_MAX_SHOWN]) + (f" and {more} more" if more > 0 else "")
