"""Draft each sentence in a real Home Assistant, and replay its events on the draft."""

from datetime import UTC, datetime, time, timedelta
import json
from pathlib import Path
import re

import yaml

from custom_components.caesar_proactive.engine.admission import Passed, screen
from custom_components.caesar_proactive.engine.backtest import replay
from custom_components.caesar_proactive.policy.facts import WEEKDAYS, Facts
from custom_components.caesar_proactive.sources.base import Occurrence, Past, Trigger
from custom_components.caesar_proactive.sources.schema import parse_trigger
import homeassistant.core  # It swaps voluptuous, and so must come first.
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN
from testbed.process import TestbedError

from ..cases import Json
from . import home

_MONDAY = datetime(2026, 1, 12, tzinfo=UTC)
_EVENT = re.compile(r"(?:([a-z]{3}) )?(\d\d:\d\d)? ?(?:(.*)>)?(.*?)(?: for (\d+))?")


async def score(client: HassClient, half: str) -> None:
    """Print each verdict, and the sums."""
    states = home.states()
    for there in await client.request("GET", "/api/states"):
        await client.request("DELETE", f"/api/states/{there['entity_id']}")
    for entity_id, state in states.items():
        await client.request("POST", f"/api/states/{entity_id}", state)
    cases = yaml.safe_load(Path(__file__).with_name("sentences.yaml").read_bytes())[
        half
    ]
    right = silent = spared = 0
    for case in cases:
        given = {"text": case["say"]} | (
            {"body": case["body"]} if "body" in case else {}
        )
        try:
            entry = (
                await client.call_service(f"{DOMAIN}.draft", given, response=True)
            )["trigger"]
        except TestbedError as err:
            print(f"refused {case['say']}\n        {err}")
            continue
        missed = [one for one in case["wakes"] if not wakes(entry, one, states)]
        needless = [one for one in case["quiet"] if wakes(entry, one, states)]
        right += not (missed or needless)
        silent += bool(missed)
        spared += len(case["quiet"]) - len(needless)
        verdict = "silent" if missed else "wakeful" if needless else "right"
        print(f"{verdict:8}{case['say']}")
        if missed or needless:
            print(f"        {json.dumps(entry)}")
    quiet = sum(len(case["quiet"]) for case in cases)
    print(
        "",
        f"wholly right               {right} of {len(cases)}",
        f"drafts that miss an event  {silent}",
        f"quiet events with no call  {spared} of {quiet}",
        sep="\n  ",
    )


def wakes(entry: Json, event: str | Json, states: dict[str, Json]) -> bool:
    """Whether a drafted trigger would start a run."""
    trigger = parse_trigger(entry, {})
    if isinstance(event, dict):
        facts = Facts(_MONDAY, trigger.id, lambda _: None, list)
        return isinstance(
            screen(trigger, {}, {}, Occurrence(_MONDAY, {}, event), facts), Passed
        )
    found = _EVENT.fullmatch(event)
    assert found
    day, clock, before, change, minutes = found.groups()
    date = _MONDAY + timedelta(days=WEEKDAYS.index(day or "wed"))
    at = datetime.combine(date, time.fromisoformat(clock or "12:00"), UTC)
    start, ids = (
        at - timedelta(seconds=1),
        {key.partition(".")[2]: key for key in states},
    )

    def state(key: str, value: str, when: datetime) -> homeassistant.core.State:
        return homeassistant.core.State(
            ids[key], value, states[ids[key]]["attributes"], when, when, when
        )

    first = {key: states[ids[key]]["state"] for key in ids} | _pairs(before or "")
    changes = [state(key, value, start) for key, value in first.items()]
    changes += [state(key, value, at) for key, value in _pairs(change).items()]
    past = Past(start, at + timedelta(minutes=int(minutes or 45)), changes)
    return bool(replay(trigger, _watched(trigger, states), set(), past).fires)


def _pairs(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(\S+)", text))


def _watched(trigger: Trigger, states: dict[str, Json]) -> set[str]:
    ids = getattr(trigger.source, "entity_id", ()) or ("*",)
    classes = getattr(trigger.source, "device_class", ())
    return {
        key
        for key, one in states.items()
        if any(map(Path(key).match, ids))
        and (not classes or one["attributes"].get("device_class") in classes)
    }
