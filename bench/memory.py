"""Weigh a home after 1,000 usual runs, when its history is full, and after 10,000."""

import gc
import os
import sys
import time

from homeassistant.core import HomeAssistant
from testbed.hass_config import DOMAIN

from .home import bare_home
from .proc import resident
from .sides import NOTIFY, add_triggers, expect, report, servers, settle, trigger
from .size import sized

FEW = sized(1000, tiny=10)
MANY = sized(10_000, tiny=20)
TRIGGERS = 10
_SENSORS = [f"binary_sensor.leak_{n}" for n in range(TRIGGERS)]


async def run() -> None:
    """Print the figures. Needs Linux."""
    async with servers() as (brain, ntfy), bare_home() as home:
        brain.default = NOTIFY
        triggers = [
            trigger(f"t{n}", entity_id=one, to="on") for n, one in enumerate(_SENSORS)
        ]
        await home.do(add_triggers, brain.url, ntfy.url, triggers)
        await home.do(_run_all_at_once)
        start = time.perf_counter()
        before = await home.do(_weigh_after, FEW)
        after = await home.do(_weigh_after, MANY - FEW)
        seconds = time.perf_counter() - start
        # At this pace, the storm limits count most of their messages.
        expect("runs", len(brain.requests), MANY)
    report("resident memory", "MB", [after[0]], [before[0]], 1.1)
    report("Python's live blocks", "thousand", [after[1]], [before[1]], 1.1)
    print(f"  {MANY:,} runs took {seconds:.0f} s")


async def _run_all_at_once(hass: HomeAssistant) -> None:
    [entry] = hass.config_entries.async_entries(DOMAIN)
    options = {"max_concurrent_runs": TRIGGERS}
    hass.config_entries.async_update_entry(entry, options=options)
    await hass.config_entries.async_reload(entry.entry_id)


async def _weigh_after(hass: HomeAssistant, runs: int) -> tuple[float, float]:
    for _ in range(runs // TRIGGERS):
        for entity_id in _SENSORS:
            hass.states.async_set(entity_id, "off")
            hass.states.async_set(entity_id, "on")
        await settle(hass)
    gc.collect()
    return resident(os.getpid()), sys.getallocatedblocks() / 1000
