"""Folders that releases wrote in a real Home Assistant, which was then killed."""

import json
from pathlib import Path
import shutil

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from homeassistant.config_entries import ConfigEntryState
from homeassistant.setup import async_setup_component
from tests.acting import DOOR, state
from tests.home import DOMAIN, FIXTURES

SAVED = FIXTURES / "release-0.1"


@pytest.mark.parametrize("restarts", [0, 1])
async def test_everything_that_was_outstanding_is_found(hass, home, restarts):
    saved = json.loads((SAVED / "entry.json").read_text())
    shutil.copytree(SAVED / DOMAIN, home.folder)
    shutil.copytree(SAVED / "storage", Path(hass.config.path(".storage", DOMAIN)))
    await hass.config.async_set_time_zone("UTC")
    await home.move_to(saved["modified_at"])
    await home.advance(60)
    await home.set("sensor.leak", "wet")
    await home.set("sensor.freezer", "-5")
    assert await async_setup_component(
        hass, "input_boolean", {"input_boolean": {"door": {}}}
    )
    here = {"brain_url", "ntfy_url", "ntfy_topic"}
    data = {key: value for key, value in saved["data"].items() if key not in here}
    await home.start(None, None, data=data, options=saved["options"])
    await home.advance(1)
    for _ in range(restarts):
        await home.restart()

    # A run that had only read, a waiting body, and a run that had acted.
    assert [json.loads(home.told(n).rpartition("body:")[2]) for n in (0, 1)] == [
        *({"n": 1}, {"n": 2})
    ]
    assert sorted(home.outcomes()) == ["error", "quiet", "quiet"]
    phone = await home.phone()
    assert any("perhaps done: input_boolean.turn_off" in m["message"] for m in phone)
    # The outbox, whose question still has a button that works.
    [question] = (sent for sent in phone if "actions" in sent)
    button = question["actions"][0]
    path = button["url"][button["url"].index("/api") :]
    await (await home.client()).post(path, headers=button["headers"])
    assert state(home, DOOR) == "on"
    # A delivery id, and the day's count.
    repeat = await home.post("waiting", headers={"Idempotency-Key": "one"})
    assert await repeat.json() == {"skipped": "duplicate"}
    assert await (await home.post("waiting")).json() == {"error": "max_runs_per_day"}
    # A standing alert, a cooldown, a switch and a snooze; then a wait and a schedule.
    for value in ("dry", "wet"):
        await home.set("sensor.leak", value)
    assert (await home.phone())[-1]["event"] == "message_clear"
    await home.fire("bell")
    await home.advance(200)
    assert sorted(home.fired()) == ["freezer", "timed", "waiting"]
    # The history.
    history = home.entry.runtime_data.history
    *_, asked, first = history.newest()
    assert (first.trigger_id, asked.trigger_id) == ("leak", "asking")
    assert (await history.details(asked.decision_id))["calls"][0]["rule"] == "ask"
    assert list(home.repairs()) == ["limit_reached:trigger waiting"]


@pytest.mark.parametrize("restarts", [0, 1])
async def test_what_0_2_had_open_goes_on(hass, home, ntfy, restarts):
    folder = FIXTURES / "release-0.2"
    saved = json.loads((folder / "entry.json").read_text())
    shutil.copytree(folder / DOMAIN, home.folder)
    shutil.copytree(folder / "storage", Path(hass.config.path(".storage", DOMAIN)))
    await hass.config.async_set_time_zone("UTC")
    await home.move_to(saved["modified_at"])
    await home.advance(20)
    leaks = [f"binary_sensor.{room}_leak" for room in ("sink", "bath", "cellar")]
    for entity_id in (*leaks, "binary_sensor.front_door", "binary_sensor.back_door"):
        await home.set(entity_id, "on")
    for number in range(13):
        await home.set(f"switch.plug_{number}", "unavailable")
    assert await async_setup_component(
        hass, "input_boolean", {"input_boolean": {"door": {"name": "Door"}}}
    )
    await home.start(None, None, options=saved["options"])
    for _ in range(restarts):
        await home.restart()
    seen = 0

    async def after(seconds):
        nonlocal seen
        await home.advance(seconds)
        sent = (await home.phone())[seen:]
        seen += len(sent)
        return [one.get("message", "cleared") for one in sent]

    # Nothing is sent twice. The rest of a storm follows, and then a group.
    assert await after(1) == []
    assert await after(60) == ["3 more alerts: plug 10, plug 11, plug 12"]
    assert await after(240) == ["Parcels\nGathering (2 times)"]
    assert '"n": 2' in home.told()
    assert home.fired() == ["gathering"]

    # A question, whose button from before still works.
    button = json.loads((folder / "question.json").read_text())
    path = button["url"][button["url"].index("/api") :]
    await (await home.client()).post(path, headers=button["headers"])
    await home.settle()
    assert state(home, DOOR) == "on"
    await after(1)

    # An alarm escalates and then rings, one stays answered, and a snooze ends.
    earlier = len(await ntfy.messages("neighbour"))
    assert await after(290) == []
    [escalated] = (await ntfy.messages("neighbour"))[earlier:]
    assert escalated["message"] == "sink leak is wet"
    assert await after(301) == ["cleared", "sink leak is wet"]
    assert "cellar leak is wet" in await after(305)
    for entity_id in (*leaks, "switch.plug_0", "binary_sensor.back_door"):
        await home.set(entity_id, "off")
    assert sum("Nobody answered" in one for one in await after(1)) == 2

    # Quiet hours held two doors, of which one has closed.
    assert await after(900) == ["front door is open\nThis is from 10:42."]
    assert home.repairs() == {}


async def test_an_entry_of_a_later_release_is_left_alone(hass, home):
    entry = MockConfigEntry(domain=DOMAIN, data={"new": 1}, version=2)
    entry.add_to_hass(hass)
    await hass.config_entries.async_setup(entry.entry_id)

    assert (entry.state, entry.data) == (ConfigEntryState.MIGRATION_ERROR, {"new": 1})
