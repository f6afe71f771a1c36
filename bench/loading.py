"""Time a reload that brings many new triggers, beside as many automations."""

from copy import deepcopy
from functools import partial
import time

from homeassistant.core import HomeAssistant
from testbed.hass_config import DOMAIN

from .home import bare_home
from .sides import (
    PROMPT,
    Json,
    add_automations,
    add_triggers,
    count_on,
    expect,
    in_turns,
    on_state,
    report,
    servers,
    trigger,
    write,
)
from .size import sized

ROUNDS = sized(5, tiny=1)
FEW = sized(100, tiny=2)
MANY = sized(1000, tiny=4)
_SENSOR = "binary_sensor.leak_{}"


def _triggers(count: int) -> list[Json]:
    return [
        trigger(f"t{n}", entity_id=_SENSOR.format(n), to="on") for n in range(count)
    ]


def _automations(count: int) -> list[Json]:
    action = {"action": "rest_command.ask", "data": {"told": PROMPT}}
    # Copies, or the file would hold aliases.
    return [on_state(_SENSOR.format(n), deepcopy(action)) for n in range(count)]


async def run() -> None:
    """Print the time from the file to armed entities, each in a new home."""
    async with servers() as (brain, ntfy):
        # Each side starts with one, so that its imports are not timed.
        async def ours(count: int) -> float:
            async with bare_home() as home:
                await home.do(add_triggers, brain.url, ntfy.url, _triggers(1))
                return await home.do(_load_triggers, count)

        async def theirs() -> float:
            async with bare_home() as home:
                await home.do(add_automations, _automations(1))
                return await home.do(_load_automations, MANY)

        sides = (partial(ours, FEW), partial(ours, MANY), theirs)
        few, many, other = await in_turns(ROUNDS, *sides)
    report(f"{MANY:,} triggers", "s", many, other, 1.5)
    each = [
        [one / n * 1000 for one in times] for n, times in ((MANY, many), (FEW, few))
    ]
    report(
        f"one of {MANY:,} beside one of {FEW} (1x is linear)", "ms", each[0], each[1]
    )


async def _load_triggers(hass: HomeAssistant, count: int) -> float:
    write(hass, f"{DOMAIN}/triggers.yaml", {"triggers": _triggers(count)})
    seconds = await _reload(hass, DOMAIN, count)
    expect("armed triggers", count_on(hass, "switch") - 1, count)
    return seconds


async def _load_automations(hass: HomeAssistant, count: int) -> float:
    write(hass, "configuration.yaml", {"automation": _automations(count)})
    seconds = await _reload(hass, "automation", count)
    expect("armed automations", count_on(hass, "automation"), count)
    return seconds


async def _reload(hass: HomeAssistant, domain: str, count: int) -> float:
    for number in range(count):
        hass.states.async_set(_SENSOR.format(number), "off")
    start = time.perf_counter()
    await hass.services.async_call(domain, "reload", blocking=True)
    await hass.async_block_till_done()
    return time.perf_counter() - start
