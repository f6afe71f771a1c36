"""Read how entities changed, from the recorder."""

from datetime import datetime, timedelta

from sqlalchemy.exc import SQLAlchemyError
import voluptuous as vol

from homeassistant.components.recorder import history, statistics
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.recorder import get_instance
from homeassistant.util import dt as dt_util

from ..errors import ToolError
from . import inputs
from .base import Caller, Input, Kit, Tool
from .history_text import Change, Past, Period, describe

_MAX_ENTITIES = 10
_MAX_ROWS = 5000
_MAX_HOURS = 366 * 24


def _entities(kit: Kit, given: Input) -> list[State]:
    states = kit.home.require(given["entity_id"])
    if len(states) > _MAX_ENTITIES:
        raise ToolError(f"{len(states)} entities match. Name at most {_MAX_ENTITIES}.")
    return states


def _period(span: timedelta) -> Period:
    if span <= timedelta(days=1):
        return "hour"
    return "day" if span <= timedelta(days=35) else "month"


def _read(hass: HomeAssistant, state: State, start: datetime, end: datetime) -> Past:
    """Query the database. Runs in the recorder's executor."""
    entity_id, since = state.entity_id, start
    # The recorder's limit keeps the oldest rows, so narrow the span to get the newest.
    while True:
        rows = history.state_changes_during_period(
            hass, since, end, entity_id, no_attributes=True, limit=_MAX_ROWS
        ).get(entity_id, [])
        if len(rows) < _MAX_ROWS:
            break
        since = end - (end - since) / 4
    changes: list[Change] = []
    # The current state may not be committed yet. A restart repeats a state.
    for row in [*rows, state]:
        if not changes or row.state != changes[-1].state:
            changes.append(Change(max(row.last_changed, since), row.state))
    period = _period(end - start)
    figures = {}
    if changes[0].at > start:
        figures = statistics.statistics_during_period(
            hass,
            start,
            end,
            {entity_id},
            period,
            None,
            {"min", "mean", "max", "change"},
        )
    return Past(start, end, changes, since > start, period, figures.get(entity_id, []))


async def _run(kit: Kit, _caller: Caller, given: Input) -> str:
    recorder, end = get_instance(kit.hass), dt_util.utcnow()
    start = end - timedelta(hours=given["hours"])
    lines = []
    for state in _entities(kit, given):
        if recorder.entity_filter and not recorder.entity_filter(state.entity_id):
            lines.append(f"{kit.home.line(state)} now; its history is not recorded")
            continue
        try:
            past = await recorder.async_add_executor_job(
                _read, kit.hass, state, start, end
            )
        except (SQLAlchemyError, RuntimeError) as err:
            raise ToolError("The recorder's database cannot be read now.") from err
        lines += describe(kit.home, state, past)
    return "\n".join(lines) or "No entity matches."


HISTORY = Tool(
    "history",
    '{"entity_id", "hours"}: past states',
    vol.Schema(
        {
            vol.Required("entity_id"): inputs.NAMES,
            vol.Required("hours", default=24): vol.All(
                inputs.NUMBER, vol.Range(0, _MAX_HOURS, min_included=False)
            ),
        }
    ),
    _run,
    available=lambda kit: "recorder" in kit.hass.config.components,
    reads=lambda kit, given: [state.entity_id for state in _entities(kit, given)],
)
