"""Triggers that ask no model: their alerts, `manual`, and what is open."""

import json

import pytest

from homeassistant.core import Context
from tests.family import ANNA, BEN
from tests.home import DOMAIN, Held, hook
from tests.incidents.test_alarms import PAIR, alarm, switch
from tests.leaks import SINK, start_dry

OPEN = "sensor.caesar_proactive_open_incidents"


def manual(message="{body}", **fields):
    alert = {"message": message}
    return {"id": "news", "manual": True, "recipients": PAIR, "alert": alert, **fields}


async def test_it_waits_for_no_slot_and_no_limit_of_the_models(home, family, brain):
    options = {"max_concurrent_runs": 1, "daily_run_limit": 1}
    await home.start([hook(), manual()], options=options)
    brain.say(held := Held())
    await home.post(settle=False)
    await held.asked.wait()
    ran = await home.action("fire", trigger_id="news", body="Hello")
    held.release()
    await home.settle()
    assert (ran["outcome"], family.said(BEN)) == ("notified", ["Hello"])
    assert len(brain.requests) == 1


@pytest.mark.parametrize(
    ("message", "body", "shown"),
    [
        ("{body.a.b} left", {"a": {"b": 0}}, "0 left"),
        ("Failed: {body.why}", {}, "Failed: (not given)"),
        ("Failed: {body.why.more}", "no JSON", "Failed: (not given)"),
        ("{body.list.1}, {event.ok}", {"list": [1, 2], "ok": False}, "2, no"),
        ("Open: {body.open}", {"open": {SINK: "on"}}, "Open: sink leak"),
        ("Open: {body.open}", {"open": [SINK, "x"]}, "Open: sink leak, x"),
        (
            "{body.a}",
            {"a": "{name} {{ 1 }} {body.b}", "b": 1},
            "{name} {{ 1 }} {body.b}",
        ),
    ],
)
async def test_an_alert_is_filled_from_the_data(home, family, message, body, shown):
    await start_dry(home, manual(message))
    await home.action("fire", trigger_id="news", body=body)
    assert family.said(ANNA) == [shown]


async def test_a_group_lists_each_events_value(home, family):
    await home.start([manual("Failed: {body.job name}", group_seconds=60)])
    for name in ("photos", "mail", "photos"):
        data = {"trigger_id": "news", "body": {"job name": name}}
        await home.hass.services.async_call(DOMAIN, "fire", data, blocking=True)
    await home.advance(61)
    assert family.said(BEN) == ["Failed: photos, mail\nNews (3 times)"]


async def test_a_manual_trigger_obeys_its_test_cooldown_and_switch(home, family):
    await home.start([manual(when="body != 'no'", cooldown_seconds=60)])

    async def fire(body, **more):
        return (await home.action("fire", trigger_id="news", body=body, **more))[
            "reason"
        ]

    assert [await fire(body) for body in ("no", "a", "b")] == ["when", None, "cooldown"]
    await home.advance(61)
    await switch(home, "turn_off", "switch.caesar_news")
    assert (await fire("c"), await fire("d", test=True)) == ("not_armed", None)
    assert family.said(BEN) == ["a", "d"]


async def test_code_writes_the_alert_of_a_trigger_that_has_none(home, family):
    await start_dry(home, alarm(prompt=None, critical=False) | {"alert": None})
    await home.set(SINK, "on")
    assert (family.said(BEN), home.outcomes()) == (["sink leak is on."], ["notified"])


async def test_one_that_would_do_nothing_is_refused(home):
    await home.start([manual() | {"alert": False}])
    assert "it would do nothing" in home.repairs()["invalid_trigger:trigger news"]


async def test_a_housemate_answers_an_incident_that_the_sensor_lists(
    hass, home, family
):
    await start_dry(home, alarm(prompt=None), manual())
    await home.set(SINK, "on")
    await home.action("fire", trigger_id="news", body="Plain news is no open matter")
    [incident] = hass.states.get(OPEN).attributes["incidents"]
    assert incident == {
        "id": incident["id"],
        "trigger_id": "leak",
        "name": "Leak",
        "entity_ids": [SINK],
        "since": "2026-01-14T20:00:10+00:00",
        "critical": True,
        "answered_by": None,
    }
    context = Context(user_id=family.users[BEN].id)
    data = {"incident_id": incident["id"]}
    await hass.services.async_call(DOMAIN, "acknowledge", data, True, context)
    await home.settle()
    assert hass.states.get(OPEN).attributes["incidents"][0]["answered_by"] == "Ben"
    await home.set(SINK, "off")
    assert hass.states.get(OPEN).state == "0"


async def test_a_held_alert_counts_as_notified_once_it_has_arrived(home):
    top = {"timezone": "US/Pacific", "quiet_hours": "11:00-12:30"}
    bell = {"id": "bell", "event_type": "ring", "alert": {"message": "Ding"}}
    await home.start(json.dumps(top | {"triggers": [bell]}))
    await home.fire("ring")
    await home.advance(1801)
    assert len(await home.phone()) == 1
    assert home.hass.states.get("sensor.caesar_bell_last_outcome").state == "notified"


async def test_a_list_of_classes_may_name_a_real_one_that_the_home_lacks(home):
    await home.set("binary_sensor.back", "off", device_class="door")
    kinds = {"fine": "garage_door", "typo": "garage_dor"}
    await home.start([{"id": k, "device_class": ["door", c]} for k, c in kinds.items()])
    assert list(home.repairs()) == ["missing_entity:trigger typo"]
