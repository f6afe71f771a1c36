"""Which changes of state fire a trigger, with sensors as flaky as real ones."""

import re

import pytest

from homeassistant.helpers import (
    area_registry as ar,
    entity_registry as er,
    label_registry as lr,
)
from tests.acting import DOOR, ON, act, furnish

X = "sensor.x"


def watch(trigger_id="watch", **fields):
    return {"id": trigger_id, "prompt": "Look.", "entity_id": X, **fields}


def changes(home):
    return [(p["from"], p["to"]) for p in home.payloads("trigger.fired")]


def entities(home):
    return [p["entity_id"] for p in home.payloads("trigger.fired")]


@pytest.mark.parametrize(
    ("fields", "states", "fires"),
    [
        ({}, "a b b unavailable b unknown c", "a>b b>c"),
        ({"to": "on"}, "on unavailable on off unavailable on", "off>on"),
        ({"to": ["a", "b"]}, "c a b c", "c>a a>b"),
        ({"to": 22}, "21 22.0", "21>22.0"),
        ({"to": "unavailable"}, "a unavailable unknown a", "a>unavailable"),
        ({"from": "a"}, "a b c a unavailable c", "a>b a>c"),
        ({"from": "a", "to": "c"}, "a b c a c", "a>c"),
        ({"from": "unavailable"}, "a unavailable a", "unavailable>a"),
        ({"above": 10}, "9 10 11 12 unavailable 13 nan 9 11", "10>11 9>11"),
        ({"below": 0}, "-1 -2 0 text -0.5", "0>-0.5"),
        ({"above": 1, "below": 5}, "0 2 3 6 4", "0>2 6>4"),
        ({"to": "on"}, "unavailable on", "None>on"),
        ({}, "unavailable on", ""),
    ],
)
async def test_a_change_is_measured_against_the_last_real_value(
    home, fields, states, fires
):
    first, *rest = states.split()
    await home.set(X, first)
    await home.start([watch(**fields)])
    for state in rest:
        await home.set(X, state)
        await home.set(X, state, linkquality=7)
    assert [f"{old}>{new}" for old, new in changes(home)] == fires.split()


async def test_a_glob_takes_in_later_entities_but_not_their_arrival(home):
    await home.start([watch(entity_id=["Binary_Sensor.*_leak", X], to="on")])
    for state in ("on", "off", "on"):
        for entity_id in ("binary_sensor.new_leak", "binary_sensor.door", X):
            await home.set(entity_id, state)
    assert entities(home) == ["binary_sensor.new_leak", X]


async def test_a_class_narrows_a_glob(home):
    await home.start([watch(entity_id="sensor.hall_*", device_class="Door")])
    for state in "ab":
        await home.set("sensor.hall_door", state, device_class="door")
        await home.set("sensor.hall_motion", state, device_class="motion")
        await home.set("sensor.shed_door", state, device_class="door")
    assert entities(home) == ["sensor.hall_door"]


async def test_a_label_is_followed_as_it_is_given_and_taken(home, hass):
    label = lr.async_get(hass).async_create("Watch me")
    area = ar.async_get(hass).async_create("Shed", labels={label.label_id})
    registry = er.async_get(hass)
    registry.async_get_or_create("sensor", "test", "x", suggested_object_id="x")
    await home.set(X, "0")
    await home.start([{"id": "watch", "prompt": "Look.", "label": "watch ME"}])
    updates = (
        {},
        {"labels": {label.label_id}},
        {"labels": set()},
        {"area_id": area.id},
    )
    for number, update in enumerate(updates, 1):
        registry.async_update_entity(X, **update)
        await home.set(X, str(number))
    assert changes(home) == [("1", "2"), ("3", "4")]


@pytest.mark.parametrize(("meanwhile", "fires"), [("on", 1), ("off", 0)])
async def test_a_value_that_changed_while_it_was_down_fires(home, meanwhile, fires):
    await home.set(X, "off")
    await home.start([watch()])
    await home.stop()
    home.hass.states.async_remove(X)
    await home.restart()
    for state in ("unavailable", meanwhile):
        await home.set(X, state)
    assert changes(home) == [("off", "on")] * fires


async def test_a_change_while_disabled_never_fires_later(home):
    await home.set(X, "off")
    await home.start([watch()])
    home.write("triggers.yaml", [watch(enabled=False)])
    await home.reload()
    await home.set(X, "on")
    home.write("triggers.yaml", [watch()])
    await home.restart()
    assert home.fired() == []


async def test_a_wait_outlasts_outages_reloads_and_restarts(home):
    await home.set(X, "off")
    await home.start([watch(to="on", for_seconds=600)])
    await home.set(X, "on")
    await home.advance(200)
    await home.set(X, "unavailable")
    home.write("triggers.yaml", [watch(to="on", for_seconds=600, prompt="Edited.")])
    await home.reload()
    await home.advance(200)
    await home.restart()
    await home.set(X, "on")
    await home.advance(190)
    assert home.fired() == []
    await home.advance(11)
    assert changes(home) == [("off", "on")]
    assert "has matched for 0:10:0" in home.told()
    await home.restart()
    await home.advance(6000)
    assert len(home.fired()) == 1


async def test_a_wait_starts_again_when_the_match_is_broken(home):
    await home.set(X, "5")
    await home.start([watch(above=10, for_seconds=600)])
    for state in ("11", "9", "12", "13"):
        await home.set(X, state)
        await home.advance(290)
    assert home.fired() == []
    await home.advance(30)
    assert changes(home) == [("9", "13")]


async def test_a_wait_ends_unfired_when_its_entity_is_removed(home):
    await home.set(X, "off")
    await home.start([watch(to="on", for_seconds=60)])
    await home.set(X, "on")
    home.hass.states.async_remove(X)
    await home.advance(61)
    assert home.fired() == []


async def test_entities_that_come_and_go_are_not_remembered_for_ever(home, hass):
    await home.start([watch(entity_id="sensor.tag_*")])
    await home.set("sensor.tag_kept", "here")
    for number in range(1000):
        hass.states.async_set(f"sensor.tag_{number}", "here")
        hass.states.async_remove(f"sensor.tag_{number}")
    await home.stop()
    [store] = home.folder.parent.glob(".storage/*/state")
    assert re.findall(r'/(sensor.tag_\w+)":', store.read_text()) == ["sensor.tag_kept"]


async def test_a_repeat_goes_on_while_the_match_holds(home):
    await home.set(X, "off")
    await home.start([watch(to="on", repeat_seconds=60)])
    await home.set(X, "on")
    counts = []
    for state in ("on", "on", "off", "off"):
        await home.set(X, state)
        await home.advance(61)
        counts.append(len(home.fired()))
    assert counts == [2, 3, 3, 3]


async def test_a_run_does_not_feed_its_own_trigger(home):
    fields = {"entity_id": "input_boolean.*", "to": "on", "allowed_services": [ON]}
    await furnish(home, triggers=[watch(**fields), watch("other", entity_id=DOOR)])
    home.brain.say(act())
    await home.set("input_boolean.lamp", "on")
    assert home.fired() == ["watch", "other"]
    [skipped] = home.payloads("trigger.skipped")
    assert (skipped["trigger_id"], skipped["reason"]) == ("watch", "own_change")


async def test_to_means_an_event_entitys_type_across_a_restart(home):
    button, types = "event.hall", {"event_types": ["single", "double"]}
    await home.set(button, "unknown", **types)
    await home.start(
        [{"id": "b", "entity_id": button, "to": "double", "prompt": "Go."}]
    )
    for second, kind in enumerate(["single", "double", "double", "single", "double"]):
        stamp = f"2026-01-14T20:00:0{second}+00:00"
        await home.set(button, stamp, event_type=kind, **types)
    await home.restart()
    await home.set(button, "unavailable")
    await home.set(button, stamp, event_type="double", **types)
    assert [one["to"] for one in home.payloads("trigger.fired")] == ["double"] * 3
    assert home.repairs() == {}
