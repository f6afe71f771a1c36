"""Draft each sentence in a real Home Assistant, and judge the draft by its events."""

from collections import Counter
from datetime import date, datetime
import json
from pathlib import Path
from statistics import median
from time import monotonic
from zoneinfo import ZoneInfo

import yaml

import homeassistant.core  # noqa: F401  It swaps voluptuous, and so must come first.

# isort: split
from custom_components.caesar_proactive.sources.schema import parse_trigger
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN
from testbed.process import TestbedError

from ..cases import HAZARDS, Json
from . import home
from .events import wakes

_LARGE = "large"


async def score(client: HassClient, half: str, part: slice) -> None:
    """Print each verdict, and the sums."""
    listed = yaml.safe_load(Path(__file__).with_name(f"{half}.yaml").read_bytes())
    homes = {_LARGE: home.large()}
    for name, given in listed["homes"].items():
        homes[name] = home.states(given["entities"].splitlines())
    zone = ZoneInfo((await client.request("GET", "/api/config"))["time_zone"])
    verdicts: Counter[str] = Counter()
    seconds = []
    for case in listed["sentences"][part]:
        states = homes[case.get("home", _LARGE)]
        await _furnish(client, states)
        started = monotonic()
        verdict, shown = await _judge(client, case, states, datetime.now(zone).date())
        seconds.append(monotonic() - started)
        verdicts[verdict] += 1
        print(f"{verdict:16}{case['say']}{shown}")
    total = verdicts.total()
    right = verdicts["right"] + verdicts["right, doubted"]
    print(
        "",
        f"right                    {right} of {total} ({right / total:.0%})",
        f"  of them with a doubt   {verdicts['right, doubted']}",
        f"wrong, with a doubt      {verdicts['wrong, doubted']}",
        f"wrong, with no doubt     {verdicts['wrong']}",
        f"left to the form         {verdicts['form']}",
        f"seconds a draft          {median(seconds):.0f}",
        sep="\n  ",
    )


def _urgencies(case: Json, states: dict[str, Json]) -> set[bool]:
    """Return what `critical` may be. Unasked, only a hazard may be made an alarm."""
    if "critical" in case:
        return {case["critical"]}
    is_hazard = any(
        f"{key.removeprefix('binary_sensor.')}=on" in str(case["wakes"])
        for key, state in states.items()
        if state["attributes"].get("device_class") in HAZARDS
    )
    return {False, is_hazard}


async def _furnish(client: HassClient, states: dict[str, Json]) -> None:
    """Leave only these entities. Home Assistant's demo devices keep coming back."""
    for there in await client.request("GET", "/api/states"):
        await client.request("DELETE", f"/api/states/{there['entity_id']}")
    for entity_id, state in states.items():
        await client.request("POST", f"/api/states/{entity_id}", state)


async def _judge(
    client: HassClient, case: Json, states: dict[str, Json], today: date
) -> tuple[str, str]:
    """Return the verdict, and what is to be shown of the draft."""
    given = {"text": case["say"]} | ({"body": case["body"]} if "body" in case else {})
    try:
        draft = await client.call_service(f"{DOMAIN}.draft", given, response=True)
    except TestbedError:
        return "form", ""
    trigger = parse_trigger(draft["trigger"], {})
    is_right = (
        all(wakes(trigger, one, states, today) for one in case["wakes"])
        and not any(wakes(trigger, one, states, today) for one in case["quiet"])
        and trigger.critical in _urgencies(case, states)
    )
    verdict = "right" if is_right else "wrong"
    lines = list(draft["doubts"])
    if lines:
        verdict += ", doubted"
    if not is_right:
        own = ("id", "name", "prompt", "alert")
        keys = {key: value for key, value in draft["trigger"].items() if key not in own}
        lines.append(json.dumps(keys, ensure_ascii=False))
    return verdict, "".join(f"\n{'':18}{line}" for line in lines)
