"""Time a change of state to its alert at an ntfy subscriber, beside core's ntfy."""

import asyncio
from functools import partial
from itertools import cycle
import json
import time
from unittest.mock import AsyncMock, patch

import aiohttp

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant

from .home import Home, bare_home
from .sides import (
    TOPIC,
    add_automations,
    add_triggers,
    in_turns,
    leak,
    on_state,
    report,
    servers,
    settle,
    trigger,
)
from .size import sized

ROUNDS = sized(200, tiny=4)
# Alerts are rationed, so the rounds go through many entities and triggers.
_SENSORS = [f"binary_sensor.leak_{n}" for n in range(ROUNDS // 4)]


async def run() -> None:
    """Print the time until a subscriber has the message."""
    async with (
        servers() as (brain, ntfy),
        bare_home() as ours,
        bare_home() as theirs,
        aiohttp.request("GET", f"{ntfy.url}/{TOPIC}/json") as phone,
    ):
        alert = {"title": "Leak", "message": "{name} is wet.", "priority": 5}
        triggers = [
            trigger(f"leak_{n}", entity_id=one, to="on", alert=alert)
            for n, one in enumerate(_SENSORS)
        ]
        await ours.do(add_triggers, brain.url, ntfy.url, triggers)
        action = {
            "action": "ntfy.publish",
            "target": {"entity_id": await theirs.do(_add_core_ntfy, ntfy.url)},
            "data": alert | {"message": "{{ trigger.to_state.name }} is wet."},
        }
        await theirs.do(add_automations, [on_state(one, action) for one in _SENSORS])
        sensors = {ours: cycle(_SENSORS), theirs: cycle(_SENSORS)}

        async def measure(home: Home) -> float:
            start = await home.do(leak, next(sensors[home]))
            async with asyncio.timeout(10):
                async for line in phone.content:
                    if json.loads(line)["event"] == "message":
                        break
            seconds = time.monotonic() - start
            await home.do(settle)
            return seconds * 1000

        sides = (partial(measure, home) for home in (ours, theirs))
        mine, other = await in_turns(ROUNDS, *sides)
    report("state change to an alert", "ms", mine, other, 1.5)


async def _add_core_ntfy(hass: HomeAssistant, url: str) -> str:
    """Go through its flows, and return the topic's notify entity."""
    entries = hass.config_entries
    # It would ask GitHub for the latest release, and subscribe to its own messages.
    with patch.multiple(
        "homeassistant.components.ntfy",
        UpdateChecker=lambda _: AsyncMock(),
        PLATFORMS=[Platform.NOTIFY],
    ):
        server = {"url": url, "verify_ssl": True, "auth": {}}
        step = await entries.flow.async_init("ntfy", context={"source": "user"})
        step = await entries.flow.async_configure(step["flow_id"], server)
        topic = await entries.subentries.async_init(
            (step["result"].entry_id, "topic"), context={"source": "user"}
        )
        for answer in ({"next_step_id": "add_topic"}, {"topic": TOPIC, "filter": {}}):
            await entries.subentries.async_configure(topic["flow_id"], answer)
        await settle(hass)
    [entity_id] = hass.states.async_entity_ids("notify")
    return entity_id
