"""Time a change of state to its alert at the push relay, beside an automation."""

import asyncio
from functools import partial
from itertools import cycle

from homeassistant.core import HomeAssistant
from testbed.phones import Relay

from .home import Home, bare_home, set_up
from .sides import (
    Json,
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
_SENSORS = [f"binary_sensor.leak_{n}" for n in range(ROUNDS // 4)]
_ACTION = "notify.mobile_app_ada"


async def run() -> None:
    """Print the time until the relay has the push."""
    async with (
        servers() as (brain, ntfy),
        Relay() as relay,
        bare_home() as ours,
        bare_home() as theirs,
    ):
        for home in (ours, theirs):
            await home.do(_add_phone, relay.registration("ada"))
        alert = {"title": "Leak", "message": "{name} is wet.", "priority": 5}
        told = {"to": "on", "alert": alert, "recipients": _ACTION, "critical": True}
        triggers = [
            trigger(f"leak_{n}", entity_id=one, **told)
            for n, one in enumerate(_SENSORS)
        ]
        await ours.do(add_triggers, brain.url, ntfy.url, triggers)
        words = {"title": "Leak", "message": "{{ trigger.to_state.name }} is wet."}
        data = words | {"data": {"ttl": 0, "priority": "high", "tag": "leak"}}
        action = {"action": _ACTION, "data": data}
        await theirs.do(add_automations, [on_state(one, action) for one in _SENSORS])
        sensors = {ours: cycle(_SENSORS), theirs: cycle(_SENSORS)}

        async def measure(home: Home) -> float:
            # Drying leaves the last alarm's trace, which is not what is timed.
            await home.do(_dry, sensor := next(sensors[home]))
            (pushes := relay.pushes["ada"]).clear()
            relay.counted.clear()
            start = await home.do(leak, sensor)
            await asyncio.sleep(0.03)
            await home.do(settle)
            return float(pushes[0]["at"] - start) * 1000

        sides = (partial(measure, home) for home in (ours, theirs))
        mine, other = await in_turns(ROUNDS, *sides)
    report("state change to a push", "ms", mine, other, 1.1)


async def _dry(hass: HomeAssistant, entity_id: str) -> None:
    hass.states.async_set(entity_id, "off")
    await settle(hass)


async def _add_phone(hass: HomeAssistant, registration: Json) -> None:
    await set_up(hass, "mobile_app")
    user = await hass.auth.async_create_user("Ada")
    await hass.config_entries.flow.async_init(
        "mobile_app",
        context={"source": "registration"},
        data=registration | {"user_id": user.id, "webhook_id": "ada"},
    )
    await settle(hass)
