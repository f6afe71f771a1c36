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
_KINDS = _ALARMS, _OPEN, _UNLOCKED, _UNAVAILABLE, _LOW, _UPDATES = (
    *("Alarms", "Open doors and windows", "Unlocked or jammed locks"),
    *("Unavailable devices", "Low batteries", "Updates"),
)


def _kind(state: State) -> str | None:
    domain, value = state.domain, state.state
    kind = state.attributes.get(ATTR_DEVICE_CLASS)
    if value == STATE_UNAVAILABLE:
        return _UNAVAILABLE
    if domain == "lock" and value in ("unlocked", "open", "jammed"):
        return _UNLOCKED
    if kind == "battery":
        level = number(value)
        return (
            _LOW
            if (value == STATE_ON if level is None else level < LOW_PERCENT)
            else None
        )
    if value not in (STATE_ON, "open"):
        return None
    by_class = dict.fromkeys(_OPENINGS, _OPEN) | dict.fromkeys(_DANGERS, _ALARMS)
    return _UPDATES if domain == "update" else by_class.get(str(kind))


def _odd(home: Home) -> dict[str, list[State]]:
    found = defaultdict(list)
    for state in home.all():
        if (kind := _kind(state)) and not home.is_ours(state.entity_id):
            found[kind].append(state)
    return found


def _told(context: ToolContext, caller: Caller) -> str:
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
        mark = _TOLD * is_told
        lines.setdefault(
            line, (is_told, f"- {line} since {local(state.last_changed)}{mark}")
        )
    yield f"{kind}: {len(lines)}"
    ordered = sorted(lines.values(), key=lambda pair: pair[0])
    yield from (line for _, line in ordered[:MAX_PER_KIND])
    if len(lines) > MAX_PER_KIND:
        yield f"- and {len(lines) - MAX_PER_KIND} more; the state tool lists them"


async def _run(context: ToolContext, caller: Caller, _given: Input) -> str:
    odd, told = _odd(context.home), _told(context, caller)
    lines = [
        line
        for kind in _KINDS
        if kind in odd
        for line in _lines(context.home, kind, odd[kind], told)
    ]
    if not lines:
        return "Nothing stands out."
    # Left to judge this, a small model sees marks that are not there.
    is_new = any(" since " in line and not line.endswith(_TOLD) for line in lines)
    return "\n".join([*lines, f"Is any of it new? {'Yes' if is_new else 'No'}."])


OVERVIEW = Tool(
    "overview",
    "{}: what is open, unavailable or low",
    vol.Schema({}, extra=vol.REMOVE_EXTRA),
    _run,
    reads=lambda context, _given: [
        s for own in _odd(context.home).values() for s in own
    ],
    ahead=lambda prompt, _named: [{}] if re.search(r"\boverview\b", prompt) else [],
)
