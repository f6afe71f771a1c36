"""Time a change of state that no trigger watches, beside a home without us."""

from functools import partial
import time

from homeassistant.core import HomeAssistant

from .home import bare_home
from .sides import add_triggers, in_turns, report, servers, trigger
from .size import sized

ROUNDS = sized(200, tiny=2)
SENSORS = 100
SWEEPS = 20
_CASES = (
    ("1,000 entity triggers", sized(1000, tiny=2), "binary_sensor.leak_{}", 1.1),
    ("100 glob triggers", sized(100, tiny=2), "binary_sensor.room_{}_*", 1.5),
)


async def run() -> None:
    """Print the processor time of one change."""
    async with servers() as (brain, ntfy):
        for name, count, pattern, target in _CASES:
            ids = [pattern.format(n) for n in range(count)]
            triggers = [
                trigger(f"t{n}", entity_id=one, to="on") for n, one in enumerate(ids)
            ]
            async with bare_home() as ours, bare_home() as theirs:
                for home in (ours, theirs):
                    await home.do(_populate, [one.replace("*", "leak") for one in ids])
                await ours.do(add_triggers, brain.url, ntfy.url, triggers)
                sides = (partial(home.do, _change) for home in (ours, theirs))
                mine, other = await in_turns(ROUNDS, *sides)
            report(name, "µs", mine, other, target)


async def _populate(hass: HomeAssistant, entity_ids: list[str]) -> None:
    for entity_id in entity_ids:
        hass.states.async_set(entity_id, "off")


async def _change(hass: HomeAssistant) -> float:
    attributes = {"device_class": "power", "unit_of_measurement": "W"}
    changes = [(f"sensor.n{n}", str(v)) for v in range(SWEEPS) for n in range(SENSORS)]
    start = time.process_time()
    for entity_id, value in changes:
        hass.states.async_set(entity_id, value, attributes)
    await hass.async_block_till_done()
    return (time.process_time() - start) / len(changes) * 1e6
