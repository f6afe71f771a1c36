"""Time the longest stall of the event loop: loading, checks, hints, expressions."""

import asyncio
from collections.abc import Awaitable, Callable
import gc
import time

from homeassistant.core import HomeAssistant
from homeassistant.helpers import issue_registry as ir
from testbed.hass_config import DOMAIN

from .home import bare_home, set_up
from .sides import Json, add_triggers, count_on, expect, servers, settle, trigger, write
from .size import sized

ENTITIES = sized(5000, tiny=10)
TRIGGERS = sized(500, tiny=30)
TARGET_MS = 50
LOADING_MS = 100


async def run() -> None:
    """Print the stall of each piece of work, in a home of 5,000 entities."""
    hard = (
        "event.text is search('(a|aa)+$') or event.text is search('.*(failed|error).*')"
    )
    triggers = [
        trigger("hard", event_type="text", when=hard),
        trigger("guess", event_type="guess", allowed_services=["homeassistant.*"]),
        *(
            trigger(f"t{n}", entity_id=[f"sensor.rom_{n}_power", f"sensor.x{n}_*"])
            for n in range(TRIGGERS - 2)
        ),
    ]
    guesses = [
        {"tool": "state", "input": {"entity_id": f"sensor.guess_{n}"}}
        for n in range(10)
    ]
    async with servers() as (brain, ntfy), bare_home() as home:
        await home.do(_furnish)
        await home.do(add_triggers, brain.url, ntfy.url, triggers[:1])
        await home.do(_save, triggers)
        brain.say(guesses)
        for name, work in _WORK.items():
            stall = await home.do(longest_stall, work)
            target = LOADING_MS if work is _load else TARGET_MS
            verdict = "met" if stall <= target else "MISSED"
            print(f"  {name:36}{stall:4.0f} ms; at most {target}: {verdict}")
        expect("requests", len(brain.requests), 3)


async def _furnish(hass: HomeAssistant) -> None:
    await set_up(hass, "homeassistant")
    write(hass, f"{DOMAIN}/policy.yaml", {"allowed_services": ["homeassistant.*"]})
    for number in range(ENTITIES):
        hass.states.async_set(f"sensor.room_{number}_power", "1")


async def _save(hass: HomeAssistant, triggers: list[Json]) -> None:
    write(hass, f"{DOMAIN}/triggers.yaml", {"triggers": triggers})


async def _load(hass: HomeAssistant) -> None:
    await hass.services.async_call(DOMAIN, "reload", blocking=True)
    await settle(hass)
    expect("armed triggers", count_on(hass, "switch") - 1, TRIGGERS)


async def _check(hass: HomeAssistant) -> None:
    hass.states.async_set("sensor.new", "1")
    await asyncio.sleep(7)
    ours = [key for domain, key in ir.async_get(hass).issues if domain == DOMAIN]
    expect("Repairs", len(ours), 25)


async def _guess(hass: HomeAssistant) -> None:
    hass.bus.async_fire("guess")


async def _search(hass: HomeAssistant) -> None:
    hass.bus.async_fire("text", {"text": "a" * 60_000 + "!"})


async def _explain(hass: HomeAssistant) -> None:
    await hass.services.async_call(DOMAIN, "explain", {"trigger_id": "guess"}, True)


_WORK = {
    "loading 500 triggers": _load,
    "checking 996 names that are missing": _check,
    "ten guessed ids in one reply": _guess,
    "a hard pattern on 60 KB": _search,
    "explain, over every entity": _explain,
}


async def longest_stall(
    hass: HomeAssistant, work: Callable[[HomeAssistant], Awaitable[None]]
) -> float:
    """Return in milliseconds the longest that the loop was kept busy by some work."""
    longest = 0.0

    async def tick() -> None:
        nonlocal longest
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.001)
            longest = max(longest, time.perf_counter() - before)

    gc.collect()
    ticker = asyncio.create_task(tick())
    await asyncio.sleep(0.01)
    await work(hass)
    await settle(hass)
    await asyncio.sleep(0.01)
    ticker.cancel()
    return longest * 1000
