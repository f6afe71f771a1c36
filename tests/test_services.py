"""The actions `fire` and `snooze`."""

import asyncio

import pytest

from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from tests.acting import ASK, LAMP, OPEN, act, furnish, state
from tests.home import DOMAIN, Held, call, hook, notify

ALERT = {"message": "Fixed."}


async def test_fire_passes_all_but_the_limits(home):
    fields = {"enabled": False, "cooldown_seconds": 60, "when": "body.n == 1"}
    await home.start([hook(max_runs_per_day=2, alert=ALERT, **fields)])
    home.brain.say(notify("Hi"))
    first = await home.action("fire", trigger_id="Hook", body={"n": 1})
    second = await home.action("fire", trigger_id="hook", body={"n": 2})
    assert (first["outcome"], first["when"]) == ("notified", True)
    assert (second["outcome"], second["when"]) == ("quiet", False)
    assert first["decision_id"] == home.events("trigger.fired")[0]["decision_id"]
    assert (first["calls"][0]["verdict"], "Hi" in first["output"]) == ("allow", True)
    assert '"n": 2' in home.told()
    assert [m["message"] for m in await home.phone()] == ["Fixed.", "Hi", "Fixed."]
    with pytest.raises(ServiceValidationError, match="its runs for the day"):
        await home.action("fire", trigger_id="hook")
    rehearsal = await home.action("fire", trigger_id="hook", dry_run=True)
    assert rehearsal["outcome"] == "quiet"


@pytest.mark.parametrize(("policy", "status"), [(OPEN, "done"), (ASK, "pending")])
async def test_a_dry_run_reads_and_judges_but_changes_nothing(home, policy, status):
    await furnish(home, policy, alert=ALERT, cooldown_seconds=60)
    home.audit.clear()
    home.brain.say([call("state", entity_id=LAMP), act(), notify("Rehearsed")])
    found = await home.action("fire", trigger_id="hook", dry_run=True)
    assert [one["status"] for one in found["calls"]] == ["done", status, "done"]
    assert "Lamp" in found["calls"][0]["result"]
    assert (state(home), await home.phone(), home.events()) == ("off", [], [])
    assert not home.entry.runtime_data.questions.pending
    assert state(home, "sensor.caesar_hook_last_outcome") == "unknown"
    assert (await home.post()).status == 202
    assert "Rehearsed" not in home.told()


async def test_a_run_by_hand_shows_the_watched_entities(home):
    await home.set("binary_sensor.sink", "on", device_class="moisture")
    await home.start([{"id": "leak", "prompt": "Look.", "device_class": "moisture"}])
    await home.action("fire", trigger_id="leak")
    assert "binary_sensor.sink" in home.told()


async def test_fire_waits_only_for_a_response_and_not_past_a_restart(home, hass):
    await home.start([hook()])
    home.brain.say(held := Held())
    await hass.services.async_call(DOMAIN, "fire", {"trigger_id": "hook"}, True)
    waiting = asyncio.create_task(home.action("fire", trigger_id="hook"))
    await held.asked.wait()
    await home.restart()
    with pytest.raises(HomeAssistantError, match="restarted"):
        await waiting
    assert home.outcomes() == ["quiet", "quiet"]


async def test_a_snooze_outlasts_a_restart_and_swallows_what_happens(home):
    await home.set("sensor.x", "a")
    await home.start([{"id": "x", "prompt": "Look.", "entity_id": "sensor.x"}])
    found = await home.action("snooze", trigger_id="x", duration={"minutes": 10})
    assert found["until"].startswith("2026-01-14T20:10:1")
    await home.restart()
    await home.set("sensor.x", "b")
    await home.advance(601)
    assert home.fired() == []
    await home.set("sensor.x", "c")
    await home.action("snooze", trigger_id="x", duration=600)
    assert await home.action("snooze", trigger_id="x", duration=0) == {"until": None}
    await home.set("sensor.x", "d")
    assert [p["to"] for p in home.payloads("trigger.fired")] == ["c", "d"]


async def test_an_unknown_trigger_is_answered_with_the_nearest(home):
    await home.start([hook()])
    with pytest.raises(ServiceValidationError, match="Did you mean hook"):
        await home.action("snooze", trigger_id="hok", duration=1)
