"""State changes and other events on Home Assistant's bus."""

import pytest

from homeassistant.helpers import area_registry as ar, entity_registry as er
from tests.home import notify

DOOR = "binary_sensor.door"


def watch(**fields):
    return [{"id": "watch", "prompt": "Look.", **fields}]


async def test_only_a_change_to_the_wanted_state_fires(home):
    await home.set(DOOR, "off")
    await home.set("binary_sensor.other", "off")
    await home.start(watch(entity_id=DOOR, to="on"))

    await home.set("binary_sensor.other", "on")
    assert home.fired() == []
    await home.set(DOOR, "on")
    await home.set(DOOR, "on", battery=50)
    await home.set(DOOR, "off")

    assert home.fired() == ["watch"]


async def test_entity_that_appears_or_goes_does_not_fire(hass, home):
    await home.start(watch(entity_id=DOOR))
    await home.set(DOOR, "on")
    hass.states.async_remove(DOOR)
    await home.settle()
    assert home.fired() == []

    await home.set(DOOR, "on")
    await home.set(DOOR, "off")
    assert home.fired() == ["watch"]


async def test_no_entity_id_means_every_entity(home):
    await home.set(DOOR, "off")
    await home.start(watch(event_type="state_changed", to=["on", "open"]))
    await home.set(DOOR, "open")

    assert home.fired() == ["watch"]


@pytest.mark.parametrize(
    ("window", "time", "fires"),
    [
        ("22:00-06:00", "21:59", False),
        ("22:00-06:00", "22:00", True),
        ("22:00-06:00", "05:59", True),
        ("22:00-06:00", "06:00", False),
        ("09:00-17:00", "12:00", True),
        ("09:00-17:00", "17:00", False),
    ],
)
async def test_window_includes_its_start_and_not_its_end(home, window, time, fires):
    await home.set(DOOR, "off")
    await home.start(watch(entity_id=DOOR, time_window=window, timezone="Asia/Tokyo"))
    await home.move_to(f"2026-01-16T{time}:01+09:00")
    await home.set(DOOR, "on")

    assert bool(home.fired()) is fires


async def test_brain_learns_entity_name_area_and_both_states(hass, home):
    registry = er.async_get(hass)
    entry = registry.async_get_or_create("sensor", "test", "1")
    area = ar.async_get(hass).async_create("Scullery")
    registry.async_update_entity(entry.entity_id, area_id=area.id)
    await home.set(entry.entity_id, "rinsing", friendly_name="Old Washer")
    await home.start(watch(entity_id=entry.entity_id))

    await home.set(entry.entity_id, "spinning", friendly_name="Old Washer")

    for fact in (entry.entity_id, "Old Washer", "Scullery", "rinsing", "spinning"):
        assert fact in home.told()


async def test_other_events_bring_their_data_and_ignore_state_fields(home):
    await home.start(watch(event_type="doorbell", entity_id=DOOR, to="on"))
    await home.fire("unrelated")
    await home.fire("doorbell", {"button": "side gate"})

    assert home.fired() == ["watch"]
    assert "side gate" in home.told()


async def test_subscription_is_audited(home):
    await home.start(watch(entity_id=DOOR, to="on"))

    [subscribed] = home.payloads("trigger.subscribed")
    assert subscribed["source_kind"] == "ha_event"
    assert DOOR in subscribed["entity_id"]
    assert len(home.events("ha.subscription.opened")) == 1


@pytest.mark.parametrize("event_type", ["caesar_proactive_audit", "*"])
async def test_own_audit_events_never_fire_a_trigger(home, brain, event_type):
    brain.default = notify()
    await home.start(
        [
            *watch(event_type=event_type),
            {"id": "bell", "prompt": "Look.", "event_type": "bell"},
        ]
    )
    await home.fire("bell")

    assert home.fired() == ["bell"]
