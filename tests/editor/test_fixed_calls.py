"""The editor and the pages, for what runs with no model."""

import pytest
import yaml

from homeassistant.helpers import area_registry as ar
from tests.devices import GARAGE, MAINS, Garage, Valve, install
from tests.editing import work
from tests.family import BEN
from tests.incidents.test_alarms import PAIR
from tests.runs.test_alert_buttons import open_garage

SHUT = {"action": "valve.close_valve", "target": {"entity_id": MAINS}}
OPEN = {"title": "Open", "action": "valve.open_valve", "target": {"entity_id": MAINS}}
ALERT = {"message": "Wet.", "title": "Leak!", "priority": 4, "buttons": [OPEN]}
LEAK = {"id": "leak", "manual": True, "actions": [SHUT], "alert": ALERT}


@pytest.fixture
async def ask(hass, home, admin):
    await install(hass, "valve", Valve())
    await home.start([])
    return await admin()


async def test_the_summary_says_what_happens_with_no_model(ask):
    checked = await ask("check", trigger=LEAK, prove=True)
    assert checked["doubts"] == []
    assert checked["summary"] == {
        "starts": "When an automation or a script fires it",
        "actions": "“Close valve” on Mains",
        "alert": 'At once: "Wet."',
        "buttons": "“Open” runs “Open valve” on Mains",
        "recipients": "ntfy",
        "model": "It asks no model.",
    }
    assert [one["button"] for one in checked["explain"]["fixed"]] == [None, "Open"]


async def test_an_area_is_named_and_data_is_left_out(hass, ask):
    area = ar.async_get(hass).async_create("Wine cellar")
    call = SHUT | {"target": {"area_id": area.id}, "data": {"code": "1234"}}
    checked = await ask("check", trigger=LEAK | {"actions": [call]})
    assert checked["summary"]["actions"] == "“Close valve” on Wine cellar"


@pytest.mark.parametrize(
    ("more", "alert", "model"),
    [
        ({}, "At once, written by code", "It asks no model."),
        ({"alert": False, "actions": [SHUT]}, "None is sent.", "It asks no model."),
        ({"prompt": "Look."}, "since no model can judge", "None is set up"),
        (
            {"prompt": "Look.", "alert": {"message": "Wet.", "send": "on_failure"}},
            'At once: "Wet."',
            "None is set up",
        ),
    ],
)
async def test_the_card_is_true_of_a_home_with_no_model(
    home, admin, more, alert, model
):
    await home.start([{"id": "one", "manual": True, **more}], data={"brain": "none"})
    overview = await (await admin())("overview")
    summary = overview["triggers"][0]["summary"]
    assert alert in summary["alert"]
    assert model in summary["model"]
    assert not overview["has_model"]


async def test_what_the_action_editor_writes_is_saved_without_its_empty_keys(ask):
    empty = {"metadata": {}, "data": {}}
    alert = ALERT | {"buttons": [OPEN | empty]}
    await ask("save", trigger=LEAK | {"actions": [SHUT | empty], "alert": alert})
    assert yaml.safe_load((await ask("open", trigger_id="leak"))["yaml"]) == LEAK


async def test_an_edit_and_a_redraft_keep_the_actions_and_the_whole_alert(ask):
    await ask("save", trigger=LEAK)
    opened = await ask("open", trigger_id="leak")
    await ask("save", **work(opened, prompt="Tell me urgently."))
    saved = (await ask("open", trigger_id="leak"))["trigger"]
    assert saved == LEAK | {"prompt": "Tell me urgently."}
    draft = await ask(
        "draft",
        text="Tell me urgently.",
        trigger=saved | {"critical": True},
        trigger_id="leak",
    )
    assert (draft["trigger"]["actions"], draft["trigger"]["alert"]) == ([SHUT], ALERT)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (SHUT | {"target": {"entity_id": "{{ valve }}"}}, "holds a template"),
        ({"device_id": "a", "domain": "valve", "type": "close"}, "a device action"),
        ({"delay": {"seconds": 5}}, "Put it into a script"),
        ({"sequence": [SHUT, SHUT]}, "Put it into a script"),
        ({"action": "", "metadata": {}}, "action"),
    ],
)
async def test_a_mistake_is_refused_at_its_field(ask, call, words):
    button = {"alert": ALERT | {"buttons": [call | {"title": "Go"}]}}
    for change, path in (
        ({"actions": [call]}, ["actions", 0]),
        (button, ["alert", "buttons", 0]),
    ):
        error = (await ask("save", trigger=LEAK | change))["error"]
        assert error["path"][: len(path)] == path
        assert words in error["message"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (SHUT | {"target": {}}, "reaches nothing"),
        (SHUT | {"target": {"entity_id": "valve.main"}}, MAINS),
        (SHUT | {"action": "valve.close_valves"}, "valve.close_valve"),
        (SHUT | {"data": {"speed": 1}}, "would refuse its data"),
    ],
)
async def test_a_call_that_would_come_to_nothing_is_doubted(ask, call, words):
    [doubt] = (await ask("check", trigger=LEAK | {"actions": [call]}))["doubts"]
    assert words in doubt


async def test_what_limits_the_model_does_not_stop_the_triggers_own_call(home, ask):
    await home.set("valve.lawn", "open", supported_features=3)
    grants = [{"service": "valve.close_valve", "entity_id": ["valve.lawn"]}]
    checked = await ask("check", trigger=LEAK | {"prompt": "Look."}, grants=grants)
    assert checked["doubts"] == []


async def test_a_press_is_a_run_that_says_who_pressed(hass, home, family, admin):
    await open_garage(home, await install(hass, "cover", Garage()))
    await family.tap(BEN, "Close it")
    ask = await admin()
    press, opening = (await ask("runs"))["runs"]
    assert (press["by_hand"], opening["by_hand"]) == ("Ben pressed “Close it”.", None)
    assert opening["entity_id"] == GARAGE
    whole = await ask("run", decision_id=press["decision_id"])
    assert (whole["woken_by"], whole["status"]) == (press["by_hand"], "acted")
    assert whole["steps"][0]["words"] == "Garage is closed."


async def test_an_unanswered_alarm_is_the_first_incident(home, family, admin):
    def watch(key, **more):
        return {
            "id": key,
            "entity_id": f"switch.{key}",
            "to": "on",
            "recipients": PAIR,
        } | more

    keys = ("plain", "answered", "ringing")
    for key in keys:
        await home.set(f"switch.{key}", "off")
    await home.start([watch(key, critical=key != "plain") for key in keys])
    for key in keys:
        await home.set(f"switch.{key}", "on")
    await home.action("acknowledge", trigger_id="answered")
    incidents = (await (await admin())("overview"))["incidents"]
    assert [one["trigger_id"] for one in incidents] == [*reversed(keys)]


async def test_a_test_is_marked_in_the_timeline_and_on_its_page(home, ask):
    await ask("save", trigger={"id": "open", "entity_id": MAINS, "to": "open"})
    await home.action("fire", trigger_id="open", test=True)
    [run] = (await ask("runs"))["runs"]
    assert run["by_hand"] == "Test"
    whole = await ask("run", decision_id=run["decision_id"])
    assert whole["woken_by"].startswith("A test")
