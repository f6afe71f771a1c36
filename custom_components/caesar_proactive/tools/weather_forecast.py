"""Read a weather entity's forecast."""

from datetime import time, timedelta
from typing import Any

import voluptuous as vol

from homeassistant.const import ATTR_SUPPORTED_FEATURES, STATE_UNAVAILABLE
from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ..errors import ToolError
from ..util.clock import local
from . import inputs
from .base import Caller, Input, Tool, ToolContext
from .home import Home
from .reading import ask

# By preference: each type's bit of WeatherEntityFeature, and how many entries to show.
_TYPES = {"daily": (1, 7), "twice_daily": (4, 14), "hourly": (2, 24)}
# A forecast's key, its label, and the attribute that holds its unit.
_FIGURES = (
    ("temperature", "", "temperature_unit"),
    ("templow", "low ", "temperature_unit"),
    ("precipitation", "precipitation ", "precipitation_unit"),
    ("wind_speed", "wind ", "wind_speed_unit"),
    ("wind_gust_speed", "gusts ", "wind_speed_unit"),
)


def _types(state: State) -> list[str]:
    features = state.attributes.get(ATTR_SUPPORTED_FEATURES, 0)
    return [name for name, (bit, _) in _TYPES.items() if features & bit]


def _entity(context: ToolContext, given: Input) -> State:
    """Return the first of the named entities that can answer."""
    return min(
        context.home.of_domain("weather", given.get("entity_id")),
        key=lambda state: (
            state.state == STATE_UNAVAILABLE,
            not _types(state),
            given.get("type") not in _types(state),
        ),
    )


def _when(home: Home, entry: dict[str, Any], kind: str) -> str:
    if not (moment := dt_util.parse_datetime(str(entry.get("datetime")))):
        return home.quoted(entry.get("datetime"))
    if kind == "hourly":
        return local(moment)
    # Some providers write a bare date as its midnight in UTC.
    is_date = (
        kind == "daily"
        and moment.utcoffset() == timedelta()
        and moment.time() == time()
    )
    day = f"{moment if is_date else dt_util.as_local(moment):%a %Y-%m-%d}"
    if kind == "daily":
        return day
    return f"{day} {'day' if entry.get('is_daytime') else 'night'}"


def _conditions(home: Home, state: State, entry: dict[str, Any]) -> str:
    parts = [home.quoted(entry["condition"])] if entry.get("condition") else []
    parts += [
        f"{label}{value:g} {home.quoted(state.attributes.get(unit, ''))}"
        for key, label, unit in _FIGURES
        if (value := inputs.number(entry.get(key))) is not None
    ]
    if (chance := inputs.number(entry.get("precipitation_probability"))) is not None:
        parts.append(f"{chance:g}% chance of precipitation")
    return ", ".join(parts)


async def _run(context: ToolContext, caller: Caller, given: Input) -> str:
    home = context.home
    state = _entity(context, given)
    if state.state == STATE_UNAVAILABLE:
        raise ToolError(f"{state.entity_id} is unavailable.")
    now = _conditions(home, state, {**state.attributes, "condition": state.state})
    lines = [f"{home.title(state.entity_id, state.attributes)} now: {now}"]
    if not (types := _types(state)):
        return f"{lines[0]}\nIt has no forecast."
    if (kind := given.get("type", types[0])) not in types:
        raise ToolError(f"{state.entity_id} has only the type {' or '.join(types)}.")
    answer = await ask(context, caller, state, "get_forecasts", type=kind)
    entries = answer["forecast"]
    _bit, limit = _TYPES[kind]
    shown = entries[:limit]
    lines += [f"{_when(home, e, kind)}: {_conditions(home, state, e)}" for e in shown]
    if len(shown) < len(entries):
        lines.append("The forecast was cut here.")
    if not entries:
        lines.append("Its forecast is empty.")
    return "\n".join(lines)


WEATHER_FORECAST = Tool(
    name="weather_forecast",
    usage='{"type": "daily" or "hourly"}',
    schema=vol.Schema(
        {
            vol.Optional("entity_id"): inputs.NAMES,
            vol.Optional("type"): vol.All(inputs.NAME, vol.In(list(_TYPES))),
        }
    ),
    run=_run,
    available=lambda context: context.home.has_domain("weather"),
    reads=lambda context, given: [_entity(context, given).entity_id],
    prefetch=lambda _prompt, named: [
        {"entity_id": state.entity_id} for state in named if state.domain == "weather"
    ][:2],
)
