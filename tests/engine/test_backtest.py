"""The `backtest` action: schedules, its notes and its refusals."""

import pytest
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_purge_done,
    async_wait_recording_done,
)

from custom_components.caesar_proactive.engine import backtest as replay
from homeassistant.exceptions import ServiceValidationError
from tests.home import hook

DOOR = "binary_sensor.door"


@pytest.fixture
def recorder_config():
    return {"exclude": {"entities": ["sensor.private"]}}


def unarmed(trigger_id="it", **fields):
    return {"id": trigger_id, "prompt": "Look.", "enabled": False, **fields}


async def backtest(home, trigger_id="it", **data):
    result = await home.action("backtest", trigger_id=trigger_id, **data)
    return result | {"fires": [at[5:16] for at in result["fires"]]}


async def test_a_schedule_is_replayed_with_its_condition(recorder_mock, home):
    morning = {"cron": "0 7 * * *", "timezone": "US/Pacific"}
    await home.set("person.ada", "home")
    await home.start([unarmed(**morning, when="presence.home")])
    await home.move_to("2026-01-16T06:59")
    await home.set("person.ada", "not_home")
    await home.move_to("2026-01-16T07:01")
    await home.set("person.ada", "home")
    await home.move_to("2026-01-17T13:00")

    assert await backtest(home, days=3) == {
        "fires": ["01-15T07:00", "01-17T07:00"],
        "suppressed": 0,
        "skipped": 1,
        "skips": {"when": 1},
        "unknown": [],
        "notes": [],
    }
    assert not home.brain.requests
    assert not home.fired()


async def test_the_daily_limit_counts_the_homes_days(recorder_mock, home):
    await home.start([unarmed(cron="0 * * * *", timezone="UTC", max_runs_per_day=1)])

    result = await backtest(home, days=1)

    assert result["fires"] == ["01-13T13:00", "01-14T00:00"]
    assert result["skipped"] == 22


async def test_the_first_change_is_measured_against_the_state_before(
    recorder_mock, home
):
    await home.set(DOOR, "off")
    await home.start([unarmed(entity_id=DOOR, to="on", cooldown_seconds=60)])
    await home.move_to("2026-01-20T09:00:10")
    for state in ("on", "off", "on"):
        await home.set(DOOR, state)
    home.hass.states.async_remove(DOOR)

    assert await backtest(home, days=1) == {
        "fires": ["01-20T09:00"],
        "suppressed": 1,
        "skipped": 0,
        "skips": {},
        "unknown": [],
        "notes": [],
    }


async def test_it_says_what_it_could_not_replay(recorder_mock, home):
    door = {"entity_id": DOOR}
    cases = {
        "not to record private": {"entity_id": "sensor.private"},
        "no history of sensor.typo": {"entity_id": "sensor.typo"},
        "it is complete from 2026-01-16 12:00": {"entity_id": "sensor.new"},
        "selects no entity": {"entity_id": "valve.*"},
        "its own runs": door | {"allowed_services": ["light.turn_on"]},
        "assumed to notify": door | {"cooldown_seconds": 9, "cooldown_after": "notify"},
        "attributes alone": door | {"when": f"state_attr('{DOOR}', 'size') == 1"},
        "For 1 of the matches, when could not": door
        | {"when": f"states('{DOOR}') | float > 1"},
    }
    await home.set(DOOR, "off", size=1)
    await home.set("sensor.private", "1")
    await home.start([unarmed(f"t{n}", **one) for n, one in enumerate(cases.values())])
    await home.advance(2 * 86400)
    await home.set(DOOR, "on", size=1)
    await home.set("sensor.new", "1")

    for number, (words, fields) in enumerate(cases.items()):
        result = await backtest(home, f"t{number}", days=1)
        [note] = result["notes"]
        assert words in note
        assert len(result["fires"]) == (fields["entity_id"] == DOOR)


async def test_an_endless_replay_stops_and_says_where(recorder_mock, home, monkeypatch):
    monkeypatch.setattr(replay, "MAX_MATCHES", 3)
    await home.start([unarmed(cron="* * * * *", timezone="UTC")])

    result = await backtest(home, days=1)

    assert len(result["fires"]) == 3
    assert "stopped at 2026-01-13 12:04" in result["notes"][0]


async def test_what_has_no_history_is_refused(home):
    await home.start(
        [hook(), unarmed("bell", event_type="bell"), unarmed(entity_id=DOOR)]
    )
    refusals = {
        "hook": "cannot_backtest",
        "bell": "cannot_backtest",
        "it": "no_recorder",
    }

    for trigger_id, key in refusals.items():
        with pytest.raises(ServiceValidationError) as refusal:
            await backtest(home, trigger_id)
        assert refusal.value.translation_key == key


async def test_a_match_outside_the_window_is_counted(recorder_mock, home):
    await home.set(DOOR, "off")
    await home.start(
        [unarmed(entity_id=DOOR, to="on", time_window="01:00-02:00", timezone="UTC")]
    )
    await home.set(DOOR, "on")

    assert (await backtest(home))["skips"] == {"time_window": 1}


async def test_what_a_purge_has_taken_is_shown_apart_as_not_known(
    recorder_mock, home, hass
):
    await home.set(DOOR, "off")
    await home.set("person.ada", "home")
    await home.set("sensor.busy", "0")
    away = unarmed("away", entity_id="sensor.busy", to="1", when="presence.away")
    await home.start([unarmed(entity_id=DOOR, to="on"), away])
    await home.move_to("2026-01-25T09:00")
    for entity_id, state in (
        (DOOR, "on"),
        ("sensor.busy", "2"),
        ("sensor.busy", "1"),
        ("person.ada", "work"),
    ):
        await home.set(entity_id, state)
    await async_wait_recording_done(hass)
    await hass.services.async_call("recorder", "purge", {"keep_days": 5}, blocking=True)
    await async_wait_purge_done(hass)

    for trigger_id in ("it", "away"):
        found = await backtest(home, trigger_id)
        assert (found["fires"], len(found["unknown"])) == ([], 1), trigger_id
