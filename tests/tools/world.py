"""Calendars, weather and a past for the tools to read."""

from datetime import timedelta
from itertools import accumulate

from pytest_homeassistant_custom_component.common import MockConfigEntry
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from custom_components.caesar_proactive.agent.prompt import reminder
from homeassistant.components import weather
from homeassistant.components.recorder import statistics
from homeassistant.components.recorder.models import StatisticMeanType
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from tests.acting import run
from tests.home import call


async def use(home, tool, status="done", **tool_input):
    """Have the brain call a tool; return the lines of its result."""
    told = await run(home, call(tool, **tool_input))
    head, *lines = told.rpartition(reminder(""))[0].splitlines()
    assert f"(data), {status}:" in head, [head, *lines]
    first = head.partition(f"{status}:")[2].strip()
    return [first, *lines] if first else lines


def offered(home):
    """Return the system message of the latest request."""
    return home.brain.requests[-1]["messages"][0]["content"]


async def add_calendar(hass, name, *events):
    """Set up a Local Calendar with events given as (summary, start, end, extras)."""
    entry = MockConfigEntry(domain="local_calendar", data={"calendar_name": name})
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    await hass.async_block_till_done()
    for summary, start, end, *extras in events:
        kind = "date_time" if "T" in start else "date"
        data = {"summary": summary, f"start_{kind}": start, f"end_{kind}": end}
        data |= {"entity_id": f"calendar.{name.lower()}", **dict(*extras)}
        await hass.services.async_call("calendar", "create_event", data, blocking=True)
    return hass.data["calendar"].get_entity(f"calendar.{name.lower()}")


class Sky(weather.WeatherEntity):
    """A weather entity whose forecasts are given, or are errors to raise."""

    _attr_condition = "cloudy"
    _attr_native_temperature = 7
    _attr_native_temperature_unit = "°C"
    _attr_should_poll = False

    def __init__(self, name, forecasts):
        self._attr_name = name
        self.forecasts = forecasts
        self._attr_supported_features = sum(
            weather.WeatherEntityFeature[f"FORECAST_{kind.upper()}"]
            for kind in forecasts
        )

    def _forecast(self, kind):
        if isinstance(self.forecasts[kind], Exception):
            raise self.forecasts[kind]
        return self.forecasts[kind]

    async def async_forecast_daily(self):
        return self._forecast("daily")

    async def async_forecast_twice_daily(self):
        return self._forecast("twice_daily")

    async def async_forecast_hourly(self):
        return self._forecast("hourly")


async def add_weather(hass, name, **forecasts):
    assert await async_setup_component(hass, "weather", {})
    sky = Sky(name, forecasts)
    await hass.data[weather.DATA_COMPONENT].async_add_entities([sky])
    return sky


async def record(home, entity_id, states, minutes=60, **attributes):
    """Let an entity hold each of these states for a while."""
    for state in states:
        await home.set(entity_id, state, **attributes)
        await home.advance(minutes * 60)
    await async_wait_recording_done(home.hass)


async def add_list(hass, name, *items):
    """Set up a Local To-do list."""
    data = {"todo_list_name": name, "storage_key": name.lower()}
    (entry := MockConfigEntry(domain="local_todo", data=data)).add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    await hass.async_block_till_done()
    for item in items:
        data = {"entity_id": f"todo.{name.lower()}", "item": item}
        await hass.services.async_call("todo", "add_item", data, blocking=True)


async def add_meter(home, entity_id, litres_in):
    """Give a water meter forty days of statistics, by a function of each hour."""
    unit = {"unit_of_measurement": "L"}
    await record(home, entity_id, [7], state_class="total_increasing", **unit)
    now = dt_util.utcnow().replace(minute=0, second=0, microsecond=0)
    starts = [now - timedelta(hours=back) for back in range(40 * 24, 0, -1)]
    sums = accumulate(map(litres_in, starts))
    about = {
        "statistic_id": entity_id,
        "source": "recorder",
        "name": None,
        "has_sum": True,
        "mean_type": StatisticMeanType.NONE,
        "unit_class": "volume",
        **unit,
    }
    rows = [{"start": at, "sum": n} for at, n in zip(starts, sums, strict=True)]
    statistics.async_import_statistics(home.hass, about, rows)
    await async_wait_recording_done(home.hass)
