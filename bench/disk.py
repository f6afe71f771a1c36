"""Count what is written to disk by a day with no runs, and for bodies that wait."""

import asyncio
from pathlib import Path
import re
import secrets

import aiohttp

from homeassistant.core import HomeAssistant

from .home import bare_home
from .sides import Json, add_triggers, expect, servers, settle, trigger
from .size import sized

DAY_SECONDS = 86_400
TARGET_MB = 50
BODIES = sized(100, tiny=2)
BODY_BYTES = 60_000
_OTHER_TRIGGERS = sized(499, tiny=1)
_ENTITIES = sized(5000, tiny=10)
_WARM_UP_SECONDS = sized(900, tiny=1)
# Past the time for which the store lets a restless row wait, several times over.
_SECONDS = sized(3 * 3600, tiny=10)
_IO = Path("/proc/self/io")
_SENSOR = "sensor.power"
_TOKEN = secrets.token_hex(24)


async def run() -> None:
    """Print the bytes handed to `write`, and those that reach the disk. Needs Linux."""
    filtered = trigger("power", entity_id=_SENSOR, when="event.new_state.state == 'x'")
    others = [
        trigger(f"t{n}", entity_id=f"sensor.s{n}_*") for n in range(_OTHER_TRIGGERS)
    ]
    for entities, triggers in ((0, [filtered]), (_ENTITIES, [filtered, *others])):
        async with servers() as (brain, ntfy), bare_home() as home:
            await home.do(_furnish, entities)
            await home.do(add_triggers, brain.url, ntfy.url, triggers)
            handed, blocks = (
                n * DAY_SECONDS / _SECONDS / 1e6 for n in await home.do(_idle)
            )
            expect("runs", len(brain.requests), 0)
        verdict = "met" if max(handed, blocks) < TARGET_MB else "MISSED"
        print(
            f"  {len(triggers)} triggers, {entities + 1} entities:",
            f"{handed:.2f} MB a day, {blocks:.2f} MB in disk blocks;",
            f"under {TARGET_MB}: {verdict}",
        )
    await _bodies()


async def _furnish(hass: HomeAssistant, entities: int) -> None:
    hass.states.async_set(_SENSOR, "0")
    for number in range(entities):
        hass.states.async_set(f"sensor.s{number // 10}_{number % 10}", "0")


async def _idle(hass: HomeAssistant) -> tuple[int, int]:
    """Change the sensor each second, on a loop whose clock is moved on by hand."""
    real = hass.loop.time
    ahead = 0

    async def live(seconds: int) -> None:
        nonlocal ahead
        for _ in range(seconds):
            ahead += 1
            hass.states.async_set(_SENSOR, str(ahead))
            await asyncio.sleep(0)
            await settle(hass)

    hass.loop.time = lambda: real() + ahead  # type: ignore[method-assign]
    # Home Assistant saves its registries in the first minutes.
    await live(_WARM_UP_SECONDS)
    before = await _written(hass)
    await live(_SECONDS)
    after = await _written(hass)
    return after[0] - before[0], after[1] - before[1]


async def _bodies() -> None:
    async with servers() as (brain, ntfy), bare_home() as home:
        go_on = asyncio.Event()

        async def slowly(_messages: object) -> Json:
            await go_on.wait()
            return {"tool": "none"}

        brain.default = slowly
        await home.do(
            add_triggers, brain.url, ntfy.url, [trigger("big", bearer_token=_TOKEN)]
        )
        before, _ = await home.do(_written)
        headers = {"Authorization": f"Bearer {_TOKEN}"}
        async with aiohttp.ClientSession(home.url, headers=headers) as session:
            for _ in range(BODIES):
                body = secrets.token_hex(BODY_BYTES // 2)
                async with session.post("/v1/hook/big", data=body) as answer:
                    expect("the status", answer.status, 202)
        go_on.set()
        await home.do(settle)
        expect("runs", len(brain.requests), BODIES)
        written = (await home.do(_written))[0] - before
    print(
        f"  {BODIES} bodies of {BODY_BYTES // 1000} KB behind a slow model: "
        f"{written / 1e6:.1f} MB, {written / BODIES / BODY_BYTES:.2f} times their size"
    )


async def _written(hass: HomeAssistant) -> tuple[int, int]:
    text = await hass.async_add_executor_job(_IO.read_text)
    counts = dict(re.findall(r"(\w+): (\d+)", text))
    return int(counts["wchar"]), int(counts["write_bytes"])
