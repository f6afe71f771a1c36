"""A folder that release 0.1 wrote in a real Home Assistant, which was then killed."""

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


async def test_an_entry_of_a_later_release_is_left_alone(hass, home):
    entry = MockConfigEntry(domain=DOMAIN, data={"new": 1}, version=2)
    entry.add_to_hass(hass)
    await hass.config_entries.async_setup(entry.entry_id)

    assert (entry.state, entry.data) == (ConfigEntryState.MIGRATION_ERROR, {"new": 1})
