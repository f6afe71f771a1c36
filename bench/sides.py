"""Set up the sides of a comparison, take turns between them, and print the ratio."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
import time
from typing import Any

import yaml

from homeassistant.core import HomeAssistant
from testbed.brain import ScriptedBrain
from testbed.hass_config import DOMAIN
from testbed.ntfy import Ntfy
from testbed.process import TestbedError

from .home import set_up

type Json = dict[str, Any]

TOPIC = "bench"
SENSOR = "binary_sensor.basement_floor"
PROMPT = "Water is leaking. Notify me at priority 5, and say where it is."
NOTIFY = {
    "check": "The basement floor is wet. Is water leaking? Yes.",
    "tool": "notify",
    "input": {"title": "Leak", "message": "The basement floor is wet.", "priority": 5},
}


@asynccontextmanager
async def servers() -> AsyncIterator[tuple[ScriptedBrain, Ntfy]]:
    """Run a scripted brain and a real ntfy."""
    with TemporaryDirectory() as folder, Ntfy(Path(folder)) as ntfy:
        async with ScriptedBrain() as brain:
            yield brain, ntfy


def trigger(name: str, **fields: object) -> Json:
    """Return a trigger that the daily limit will not stop."""
    return {"id": name, "prompt": PROMPT, "max_runs_per_day": 100_000, **fields}


def on_state(entity_id: str, action: Json) -> Json:
    """Return an automation that acts when an entity turns on."""
    cause = {"trigger": "state", "entity_id": entity_id, "to": "on"}
    return {
        "id": entity_id,
        "alias": entity_id,
        "triggers": [cause],
        "actions": [action],
    }


def write(hass: HomeAssistant, name: str, content: Json) -> None:
    """Write a YAML file in the configuration folder."""
    path = Path(hass.config.path(name))
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.dump(content, Dumper=yaml.CSafeDumper))


async def add_triggers(
    hass: HomeAssistant, brain_url: str, ntfy_url: str, triggers: list[Json]
) -> None:
    """Go through the config flow, with these triggers in the file."""
    write(hass, f"{DOMAIN}/triggers.yaml", {"triggers": triggers})
    flows = hass.config_entries.flow
    step = await flows.async_init(DOMAIN, context={"source": "user"})
    for answer in (
        {"next_step_id": "caesar"},
        {"brain_url": brain_url},
        {"ntfy_url": ntfy_url, "ntfy_topic": TOPIC},
    ):
        step = await flows.async_configure(step["flow_id"], answer)
    await settle(hass)
    expect("armed triggers", count_on(hass, "switch") - 1, len(triggers))


async def add_automations(hass: HomeAssistant, automations: list[Json]) -> None:
    """Set these automations up."""
    await set_up(hass, "automation", automations)
    expect("armed automations", count_on(hass, "automation"), len(automations))


def count_on(hass: HomeAssistant, domain: str) -> int:
    """Return how many of a domain's entities are on."""
    return sum(state.state == "on" for state in hass.states.async_all(domain))


async def settle(hass: HomeAssistant) -> None:
    """Wait until every run is over."""
    await hass.async_block_till_done(wait_background_tasks=True)


async def leak(hass: HomeAssistant, entity_id: str = SENSOR) -> float:
    """Turn a sensor off and then on; return the moment of the second change."""
    hass.states.async_set(entity_id, "off")
    await asyncio.sleep(0.005)
    # This clock is the same in every process.
    moment = time.monotonic()
    hass.states.async_set(entity_id, "on")
    return moment


def expect(what: str, found: object, wanted: object) -> None:
    """Refuse to give a figure for work that was not done."""
    if found != wanted:
        raise TestbedError(f"Expected {wanted} for {what}, but found {found}.")


async def in_turns(
    rounds: int, *sides: Callable[[], Awaitable[float]]
) -> list[list[float]]:
    """Return each side's readings. Who goes first alternates."""
    readings: list[list[float]] = [[] for _ in sides]
    turns = list(zip(sides, readings, strict=True))
    for _ in range(rounds):
        for side, own in turns:
            own.append(await side())
        turns.reverse()
    return readings


def report(
    work: str,
    unit: str,
    ours: Sequence[float],
    theirs: Sequence[float],
    target: float | None = None,
    *,
    at_least: bool = False,
) -> None:
    """Print the medians, and the median ratio of a round with its quartiles."""
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    ratio = median(ratios)
    line = f"  {work}: {median(ours):,.2f} beside {median(theirs):,.2f} {unit}"
    line += f", {ratio:.2f}x"
    if len(ratios) > 1:
        low, _, high = quantiles(ratios, method="inclusive")
        line += f" ({low:.2f} to {high:.2f})"
    if target:
        met = ratio >= target if at_least else ratio <= target
        line += f"; at {'least' if at_least else 'most'} {target}x: "
        line += "met" if met else "MISSED"
    print(line)
