"""Time a change of state to the start of a fixed action, beside an automation."""

import asyncio
from functools import partial
from itertools import cycle
import os
from pathlib import Path
from statistics import median, quantiles
import time

from homeassistant.components.valve.const import ValveEntityFeature
from homeassistant.components.valve.entity import ValveEntity
from homeassistant.core import HomeAssistant

from .home import Home, bare_home, set_up
from .sides import (
    add_automations,
    add_triggers,
    expect,
    in_turns,
    leak,
    on_state,
    report,
    servers,
    settle,
    trigger,
)
from .size import sized

ROUNDS = sized(100, tiny=2)
AIM_MS = 5
# Alerts are rationed, so the rounds go through many entities and triggers.
_SENSORS = [f"binary_sensor.leak_{n}" for n in range(ROUNDS // 2)]
_MAINS = "valve.mains"
_ACTION = {"action": "valve.close_valve", "target": {"entity_id": _MAINS}}
_ROW = b"x" * 4096


class _Valve(ValveEntity):
    """Notes when it is told to close."""

    _attr_name = "Mains"
    _attr_is_closed = False
    _attr_reports_position = False
    _attr_should_poll = False
    _attr_supported_features = ValveEntityFeature.OPEN | ValveEntityFeature.CLOSE

    def __init__(self) -> None:
        self.starts: list[float] = []

    async def async_open_valve(self) -> None:
        self.starts.clear()
        self._attr_is_closed = False
        self.async_write_ha_state()

    async def async_close_valve(self) -> None:
        self.starts.append(time.monotonic())
        self._attr_is_closed = True
        self.async_write_ha_state()


async def run() -> None:
    """Print the time until the valve is told to close, and that of a write."""
    async with servers() as (brain, ntfy), bare_home() as ours, bare_home() as theirs:
        for home in (ours, theirs):
            await home.do(_add_mains)
        alarm = {
            "to": "on",
            "critical": True,
            "alert": {"message": "{name} is wet."},
            "actions": [_ACTION],
        }
        triggers = [
            trigger(f"leak_{n}", entity_id=one, **alarm)
            for n, one in enumerate(_SENSORS)
        ]
        await ours.do(add_triggers, brain.url, ntfy.url, triggers)
        await theirs.do(add_automations, [on_state(one, _ACTION) for one in _SENSORS])
        sensors = {ours: cycle(_SENSORS), theirs: cycle(_SENSORS)}

        async def measure(home: Home) -> float:
            return await home.do(_time_action, next(sensors[home]))

        mine, other, writes = await in_turns(
            ROUNDS,
            partial(measure, ours),
            partial(measure, theirs),
            partial(ours.do, _time_write),
        )
    report("state change to an action", "ms", mine, other)
    aim = AIM_MS + median(writes)
    print(f"  one disk write: {median(writes):.2f} ms")
    print(f"  19 of 20 fixed actions start within {quantiles(mine, n=20)[-1]:.2f} ms")
    verdict = "met" if median(mine) <= aim else "MISSED"
    print(f"  a median of at most {AIM_MS} ms and one write, {aim:.2f} ms: {verdict}")


async def _add_mains(hass: HomeAssistant) -> None:
    await set_up(hass, "valve")
    hass.data[_MAINS] = _Valve()
    await hass.data["valve"].async_add_entities([hass.data[_MAINS]])


async def _time_action(hass: HomeAssistant, entity_id: str) -> float:
    valve: _Valve = hass.data[_MAINS]
    await valve.async_open_valve()
    # Drying ends the last incident, whose writes are not what is timed.
    hass.states.async_set(entity_id, "off")
    await asyncio.sleep(0.1)
    await settle(hass)
    moment = await leak(hass, entity_id)
    await asyncio.sleep(0.03)
    await settle(hass)
    expect("actions", len(valve.starts), 1)
    return (valve.starts[0] - moment) * 1000


async def _time_write(hass: HomeAssistant) -> float:
    """Time a bare append and fsync, on the disk that has the stores."""
    path = Path(hass.config.path(".storage", "bench"))
    await asyncio.sleep(0.1)
    return await hass.async_add_executor_job(_append, path)


def _append(path: Path) -> float:
    start = time.monotonic()
    with path.open("ab") as file:
        file.write(_ROW)
        file.flush()
        os.fsync(file.fileno())
    return (time.monotonic() - start) * 1000
