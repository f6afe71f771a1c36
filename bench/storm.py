"""Time each match of a storm, to show that the last costs no more than the first."""

import asyncio
from statistics import median
import time

from homeassistant.core import HomeAssistant

from .home import bare_home
from .sides import TOPIC, Json, add_triggers, expect, report, servers, settle, trigger
from .size import sized

ENTITIES = sized(2000, tiny=160)
ROUNDS = sized(3, tiny=1)
# The first hundred have runs, which the rest lack, so the comparison begins after them.
_FIRST = slice(150, 350)
_LAST = slice(-200, None)
_KINDS: dict[str, Json] = {
    "an alarm": {"critical": True},
    "an alert with a cooldown": {"cooldown_seconds": 600},
}


async def run() -> None:
    """Print the cost of the last entities, beside the first and the first unqueued."""
    for name, keys in _KINDS.items():
        rounds = [await _round(keys) for _ in range(ROUNDS)]
        last = [median(times[_LAST]) for times in rounds]
        for label, part in (
            ("first 100", slice(100)),
            ("first past the queue", _FIRST),
        ):
            first = [median(times[part]) for times in rounds]
            report(f"{name}, last beside {label}", "ms", last, first, 1.5)


async def _round(keys: Json) -> list[float]:
    alert = {"message": "{name} is wet.", "clear": True}
    leak = trigger("leak", entity_id="binary_sensor.*", to="on", alert=alert, **keys)
    async with servers() as (brain, ntfy), bare_home() as home:
        await home.do(_set_all, "off")
        await home.do(add_triggers, brain.url, ntfy.url, [leak])
        times = await home.do(_set_all, "on")
        expect("alerts before the count", len(await ntfy.messages(TOPIC)), 10)
        return times


async def _set_all(hass: HomeAssistant, state: str) -> list[float]:
    times = []
    for number in range(ENTITIES):
        start = time.perf_counter()
        hass.states.async_set(f"binary_sensor.leak_{number}", state)
        times.append((time.perf_counter() - start) * 1000)
    await asyncio.sleep(0)
    await settle(hass)
    return times
