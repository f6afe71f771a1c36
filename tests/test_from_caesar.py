"""A file written for CAESAR runs unchanged, from each source to the phone."""

import pytest
import yaml

from tests.home import FIXTURES, notify
from tests.records import logbook_lines, recorded

SAMPLE = (FIXTURES / "samples/from-caesar.yaml").read_text()
TRIGGERS = {entry["id"]: entry for entry in yaml.safe_load(SAMPLE)["triggers"]}
SENSORS = ("office_motion", "garage_door", "basement_leak")


def at(time):
    return lambda home, _: home.move_to(time)


async def turn_on(home, trigger):
    await home.set(trigger["entity_id"], "on")


async def turn_on_at_night(home, trigger):
    await home.move_to("2026-01-14T23:00")
    await turn_on(home, trigger)


async def fire_event(home, trigger):
    await home.fire(trigger["event_type"], {"node_id": 7, "status": "dead"})


async def post(home, trigger):
    token = trigger.get("source", trigger)["bearer_token"]
    assert (await home.post(trigger["id"], {"value": 42}, token=token)).status == 202


CAUSES = {
    "morning_brief": at("2026-01-15T07:00"),
    "late_office_motion": turn_on_at_night,
    "garage_left_open": turn_on,
    "water_leak": turn_on,
    "zwave_node_offline": fire_event,
    "n8n_calendar_invite": post,
    "github_repo_event": post,
    "sensor_reading": post,
    "hourly_ping": at("2026-01-14T13:00"),
}


@pytest.fixture(autouse=True)
async def sensors(home):
    for name in SENSORS:
        await home.set(f"binary_sensor.{name}", "off")


@pytest.mark.usefixtures("logbook")
@pytest.mark.parametrize("trigger_id", TRIGGERS)
async def test_trigger_reaches_phone_recorder_and_logbook(
    hass, home, brain, trigger_id
):
    trigger = TRIGGERS[trigger_id]
    await home.start(
        SAMPLE if trigger.get("enabled", True) else SAMPLE.replace("false", "true")
    )
    brain.say(notify("It happened.", title="News", priority=4))

    await CAUSES[trigger_id](home, trigger)

    [sent] = await home.phone()
    assert (sent["title"], sent["message"]) == ("News", "It happened.")
    assert sent["priority"] == 4
    assert len(brain.requests) == 1
    assert trigger["prompt"].strip() in home.told()
    assert home.fired() == [trigger_id]
    assert home.outcomes() == ["notified"]
    assert home.repairs() == {}

    assert await recorded(hass) == home.events()
    await home.advance(3)
    lines = await logbook_lines(home)
    ours = [x for x in lines if x["entity_id"] == f"switch.caesar_{trigger_id}"]
    assert [line["message"].split()[0] for line in ours[-2:]] == ["woke", "sent"]


async def test_disabled_trigger_loads_unarmed(home, brain):
    await home.start(SAMPLE)
    await home.move_to("2026-01-14T13:00")

    assert [p["trigger_id"] for p in home.payloads("trigger.scheduled")] == [
        "morning_brief"
    ]
    assert home.repairs() == {}
    assert brain.requests == []
