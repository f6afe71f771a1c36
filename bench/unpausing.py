"""Time the longest stall of pausing and resuming many triggers in a large home."""

from functools import partial

from homeassistant.core import HomeAssistant

from .home import bare_home
from .names import longest_stall
from .sides import add_triggers, expect, servers, trigger
from .size import sized

ENTITIES = sized(10_000, tiny=10)
TRIGGERS = sized(500, tiny=2)
TARGET_MS = 100
_HUB = "switch.caesar_proactive"


async def run() -> None:
    """Print the worst of three stalls, for triggers that each select by a glob."""
    triggers = [
        trigger(f"t{n}", entity_id=f"binary_sensor.room_{n}_*", to="on", critical=True)
        for n in range(TRIGGERS)
    ]
    async with servers() as (brain, ntfy), bare_home() as home:
        await home.do(_furnish)
        await home.do(add_triggers, brain.url, ntfy.url, triggers)
        stalls: dict[str, list[float]] = {"off": [], "on": []}
        for _ in range(3):
            for state, own in stalls.items():
                own.append(await home.do(longest_stall, partial(_switch, state=state)))
    for name, own in zip(("pausing", "resuming"), stalls.values(), strict=True):
        verdict = "met" if max(own) <= TARGET_MS else "MISSED"
        print(f"  {name:10}{max(own):4.0f} ms; at most {TARGET_MS}: {verdict}")


async def _furnish(hass: HomeAssistant) -> None:
    for number in range(ENTITIES):
        hass.states.async_set(f"binary_sensor.room_{number % TRIGGERS}_{number}", "off")


async def _switch(hass: HomeAssistant, state: str) -> None:
    await hass.services.async_call("switch", f"turn_{state}", {"entity_id": _HUB}, True)
    expect("the hub's switch", hass.states.is_state(_HUB, state), True)
