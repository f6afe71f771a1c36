"""What stands out in the home, worked out by code."""

from collections import defaultdict
from collections.abc import Iterator
import re

import voluptuous as vol

from homeassistant.const import ATTR_DEVICE_CLASS, STATE_ON, STATE_UNAVAILABLE
from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ..util.clock import local
from .base import Caller, Input, Tool, ToolContext
from .home import Home
from .inputs import number

LOW_PERCENT = 20
MAX_PER_KIND = 15
_TOLD = " (already told)"
_TOLD_SECONDS = 24 * 3600
_OPENINGS = ("door", "window", "opening", "garage_door", "garage", "gate")
_DANGERS = ("moisture", "smoke", "gas", "carbon_monoxide", "safety", "problem")
_ALARMS = "Alarms"
_OPEN = "Open doors and windows"
_UNLOCKED = "Unlocked or jammed locks"
_UNAVAILABLE = "Unavailable devices"
_LOW = "Low batteries"
_UPDATES = "Updates"
_KINDS = (_ALARMS, _OPEN, _UNLOCKED, _UNAVAILABLE, _LOW, _UPDATES)


def _kind(state: State) -> str | None:
    """Return the heading under which an entity is listed, if it stands out."""
    value = state.state
    device_class = state.attributes.get(ATTR_DEVICE_CLASS)
    if value == STATE_UNAVAILABLE:
        return _UNAVAILABLE
    if state.domain == "lock" and value in ("unlocked", "open", "jammed"):
        return _UNLOCKED
    if device_class == "battery":
        level = number(value)
        is_low = value == STATE_ON if level is None else level < LOW_PERCENT
        return _LOW if is_low else None
    if value not in (STATE_ON, "open"):
        return None
    if state.domain == "update":
        return _UPDATES
    if device_class in _DANGERS:
        return _ALARMS
    return _OPEN if device_class in _OPENINGS else None


def _notable(home: Home) -> dict[str, list[State]]:
    found = defaultdict(list)
    for state in home.all():
        if (kind := _kind(state)) and not home.is_ours(state.entity_id):
            found[kind].append(state)
    return found


def _recently_told(context: ToolContext, caller: Caller) -> str:
    """Return all that this trigger has sent in the last day, in lower case."""
    if caller.phones is not None:
        return ""
    since = dt_util.utcnow().timestamp() - _TOLD_SECONDS
    return " ".join(
        words.casefold()
        for one in context.history.newest()
        if one.trigger_id == caller.trigger.id
        and one.ended_at > since
        and not (one.dry_run or one.request)
        for words in one.notifications
    )


def _lines(home: Home, kind: str, states: list[State], told: str) -> Iterator[str]:
    lines: dict[str, tuple[bool, str]] = {}
    for state in sorted(states, key=lambda s: s.last_changed, reverse=True):
        # A device that is away takes all its entities with it.
        device = home.device_name(state.entity_id) if kind == _UNAVAILABLE else None
        line = home.quoted(device) if device else home.line(state)
        is_told = (device or state.name).casefold() in told
        mark = _TOLD if is_told else ""
        lines.setdefault(
            line, (is_told, f"- {line} since {local(state.last_changed)}{mark}")
        )
    yield f"{kind}: {len(lines)}"
    ordered = sorted(lines.values(), key=lambda pair: pair[0])
    yield from (line for _, line in ordered[:MAX_PER_KIND])
    if len(lines) > MAX_PER_KIND:
        yield f"- and {len(lines) - MAX_PER_KIND} more; the state tool lists them"


def _entities(context: ToolContext, _given: Input) -> list[State]:
    return [state for states in _notable(context.home).values() for state in states]


async def _run(context: ToolContext, caller: Caller, _given: Input) -> str:
    by_kind = _notable(context.home)
    told = _recently_told(context, caller)
    lines: list[str] = []
    for kind in _KINDS:
        if kind in by_kind:
            lines += _lines(context.home, kind, by_kind[kind], told)
    if not lines:
        return "Nothing stands out."
    # Left to judge this, a small model sees marks that are not there.
    is_new = any(" since " in line and not line.endswith(_TOLD) for line in lines)
    return "\n".join([*lines, f"Is any of it new? {'Yes' if is_new else 'No'}."])


OVERVIEW = Tool(
    name="overview",
    usage="{}: what is open, unavailable or low",
    schema=vol.Schema({}, extra=vol.REMOVE_EXTRA),
    run=_run,
    reads=_entities,
    prefetch=lambda prompt, _named: [{}] if re.search(r"\boverview\b", prompt) else [],
)
