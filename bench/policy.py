"""Time `Gate.judge` in a real Home Assistant of 1,000 entities."""

import json
import logging
from pathlib import Path
from statistics import quantiles
import sys
from tempfile import TemporaryDirectory
import time
from typing import Any
from unittest.mock import Mock

from homeassistant import bootstrap, config_entries, loader
from homeassistant.core import HomeAssistant
from homeassistant.helpers import area_registry as ar, entity_registry as er
from homeassistant.setup import async_setup_component

# isort: split
# Home Assistant must come first, since it swaps voluptuous.
from custom_components.caesar_proactive.audit.bus import Audit
from custom_components.caesar_proactive.brains.reply import Call
from custom_components.caesar_proactive.config import yaml_files
from custom_components.caesar_proactive.policy import schema
from custom_components.caesar_proactive.policy.model import Policy, Verdict
from custom_components.caesar_proactive.tools.base import ToolContext
from custom_components.caesar_proactive.tools.gate import TOOL_INPUTS, Gate
from custom_components.caesar_proactive.tools.home import Home

from .size import sized

RULES = 200
CALLS = sized(2000, tiny=2)
LIGHTS = 100
SENSORS = 899
IN_AREA = 5
_SERVICES = (
    *("light.turn_on", "light.turn_off", "lock.unlock", "cover.*", "climate.*"),
    *("switch.turn_off", "fan.*", "media_player.*", "valve.open_valve", "notify"),
)
# None holds, so no rule can cut the work short.
_WHENS = (
    "time.between('00:00', '06:00') and presence.away",
    "action.scope == 'all'",
    "is_state('sensor.n{}', 'alarm')",
    "'light.other_{}' in action.entities",
    "action.input.data.brightness_pct > 90",
)
_TARGETS = {
    "one light": {"entity_id": "light.n0"},
    f"an area of {IN_AREA}": {"area_id": "study"},
}


async def run() -> None:
    """Print the time of a judgement, for each policy and target."""
    with TemporaryDirectory() as folder:
        hass = await _home(folder)
        # Judging sends nothing and leaves no trace, so it needs no real records.
        context = ToolContext(hass, {}, Home(hass), Mock(), Mock(), Mock())
        gate = Gate(context, Audit(hass, "entry"))
        for name, services in (("mixed", _SERVICES), ("all match", _SERVICES[:1])):
            gate.use(_policy(Path(folder), services))
            for label, target in _TARGETS.items():
                cuts = quantiles(await _times(gate, target), n=20)
                print(
                    f"  {name:10}{label:14}"
                    f"median {cuts[9]:.2f} ms, 95th percentile {cuts[18]:.2f} ms"
                )
        await hass.async_stop(force=True)


async def _home(folder: str) -> HomeAssistant:
    # HA imports its voice stack to describe services, and these two need a compiler.
    sys.modules.update(pymicro_vad=Mock(), pyspeex_noise=Mock())
    logging.disable()  # Only notes on parts that are not installed.
    hass = HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    if not await async_setup_component(hass, "light", {}):
        raise RuntimeError("Could not set up lights.")
    area = ar.async_get(hass).async_create("study")
    registry = er.async_get(hass)
    for number in range(LIGHTS):
        name = f"n{number}"
        light = registry.async_get_or_create(
            "light", "bench", name, suggested_object_id=name
        )
        hass.states.async_set(light.entity_id, "off")
        if number < IN_AREA:
            registry.async_update_entity(light.entity_id, area_id=area.id)
    for number in range(SENSORS):
        hass.states.async_set(f"sensor.n{number}", "1")
    hass.states.async_set("person.owner", "home")
    return hass


def _policy(folder: Path, services: tuple[str, ...]) -> Policy:
    rules = [
        {
            "name": f"rule-{number}",
            "actions": [services[number % len(services)]],
            "when": _WHENS[number // 10 % len(_WHENS)].format(number),
            "verdict": list(Verdict)[number % len(Verdict)],
        }
        for number in range(RULES)
    ]
    path = folder / "policy.yaml"
    path.write_text(json.dumps({"allowed_services": ["light.*"], "rules": rules}))
    return schema.parse(yaml_files.load(path, folder), TOOL_INPUTS)


async def _times(gate: Gate, target: dict[str, Any]) -> list[float]:
    data = {"brightness_pct": 40}
    given = {"service": "light.turn_on", "target": target, "data": data}
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        _, decision = await gate.judge(Call("call_service", given), None)
        times.append((time.perf_counter() - start) * 1000)
        if decision.rule != "allowed_services":
            raise RuntimeError(f"The call was meant to pass every rule: {decision}")
    return times
