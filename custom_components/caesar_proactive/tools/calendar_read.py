"""Read the coming events of the home's calendars."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import voluptuous as vol

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ..errors import ToolError
from . import inputs
from .base import Caller, Input, Tool, ToolContext
from .home import Home
from .reading import ask, listing

_DAY = "%a %Y-%m-%d"
_DAYS_AHEAD = 7


def _calendars(context: ToolContext, given: Input) -> list[State]:
    return context.home.of_domain("calendar", given.get("entity_id"))


def _is_all_day(event: dict[str, Any]) -> bool:
    return "T" not in event["start"]


def _span(event: dict[str, Any]) -> tuple[datetime, datetime]:
    """Return an event's times. A bare date is a day of the home's, in any zone."""
    start = datetime.fromisoformat(event["start"])
    end = datetime.fromisoformat(event["end"])
    return dt_util.as_local(start), dt_util.as_local(end)


def _overlaps(event: dict[str, Any], start: datetime, end: datetime) -> bool:
    event_start, event_end = _span(event)
    return event_start < end and event_end > start


def _day(day: date) -> str:
    near = {0: "today ", 1: "tomorrow "}.get((day - dt_util.now().date()).days, "")
    return f"{near}{day:{_DAY}}"


def _when(event: dict[str, Any]) -> str:
    start, end = _span(event)
    first = _day(start.date())
    if _is_all_day(event):
        last = end.date() - timedelta(days=1)  # The end is the day after.
        if last > start.date():
            return f"{first} to {_day(last)} all day"
        return f"{first} all day"
    until = "-" if end.date() == start.date() else f" to {_day(end.date())} "
    return f"{first} {start:%H:%M}{until}{end:%H:%M}"


def _line(home: Home, entity_id: str, event: dict[str, Any]) -> str:
    parts = [f"{_when(event)}: {home.quoted(event.get('summary', ''))}"]
    parts += [
        f"{key} {home.quoted(event[key])}"
        for key in ("location", "description", "status")
        if event.get(key) not in (None, "", "confirmed")
    ]
    return f"{', '.join(parts)} ({entity_id})"


async def _run(context: ToolContext, caller: Caller, given: Input) -> str:
    start = dt_util.start_of_local_day()
    end = start + timedelta(days=given["days"])
    calendars = _calendars(context, given)
    events = []
    failures = []
    for state in calendars:
        try:
            answer = await ask(
                context,
                caller,
                state,
                "get_events",
                start_date_time=start,
                end_date_time=end,
            )
        except ToolError as err:
            failures.append(str(err))
            continue
        # A calendar that counts days in UTC also gives the neighbouring day's events.
        events += [
            (state.entity_id, event)
            for event in answer["events"]
            if not _is_all_day(event) or _overlaps(event, start, end)
        ]
    if len(failures) == len(calendars):
        raise ToolError(" ".join(failures))
    events.sort(key=lambda one: _span(one[1]))
    lines = (_line(context.home, entity_id, event) for entity_id, event in events)
    text = listing(lines, len(events), "Ask for fewer days.")
    nothing = f"No events to the end of {_day(end.date() - timedelta(days=1))}."
    return "\n".join([*failures, text or nothing])


def _prefetch(_prompt: str, named: Sequence[State]) -> Iterator[Input]:
    if ids := [state.entity_id for state in named if state.domain == "calendar"]:
        yield {"entity_id": ids[:50], "days": _DAYS_AHEAD}


CALENDAR_READ = Tool(
    name="calendar_read",
    usage='{"days": 1}: events from today',
    schema=vol.Schema(
        {
            vol.Optional("entity_id"): inputs.NAMES,
            vol.Required("days", default=1): inputs.whole(1, 62),
        }
    ),
    run=_run,
    available=lambda context: context.home.has_domain("calendar"),
    reads=_calendars,
    prefetch=_prefetch,
)
