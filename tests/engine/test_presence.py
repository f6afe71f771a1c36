"""Who counts as home, and a wait that is over before its condition holds."""

import pytest

DOOR = "binary_sensor.door"
OPEN = {"id": "door", "prompt": "Look.", "entity_id": DOOR, "to": "on"}
IS_AWAY = {"condition": "state", "entity_id": "person.anna", "state": "not_home"}
TEMPLATE = {
    "condition": "template",
    "value_template": "{{ is_state('person.anna', 'not_home') }}",
}


@pytest.mark.parametrize(
    ("place", "attributes", "fires"),
    [
        ("Shed", {"in_zones": ["zone.shed", "zone.home"]}, False),
        ("Work", {"in_zones": ["zone.work"]}, True),
        ("unknown", {"device_trackers": []}, True),
    ],
)
async def test_away_is_as_the_home_zone_counts(home, place, attributes, fires):
    await home.set(DOOR, "off")
    await home.set("person.anna", "not_home")
    await home.set("person.ben", place, **attributes)
    await home.start([OPEN | {"when": "presence.away"}])
    await home.set(DOOR, "on")
    assert [one.get("warning") for one in home.payloads("trigger.fired")] == [
        None
    ] * fires


@pytest.mark.parametrize(
    ("test", "seconds"),
    [
        ({"when": "presence.away"}, 0),
        ({"conditions": [IS_AWAY]}, 0),
        ({"conditions": [TEMPLATE]}, 60),
    ],
)
async def test_an_open_door_is_reported_when_the_last_person_leaves(
    home, test, seconds
):
    await home.set(DOOR, "off")
    await home.set("person.anna", "home")
    await home.start([OPEN | test | {"for_seconds": 600}])
    await home.set(DOOR, "on")
    await home.advance(3600)
    await home.restart()
    assert home.fired() == []
    for place in ("not_home", "home", "not_home"):
        await home.set("person.anna", place)
        await home.advance(seconds)
        assert home.fired() == ["door"]
    assert len(home.events("trigger.skipped")) == 1


async def test_a_door_that_has_closed_meanwhile_is_not(home):
    await home.set(DOOR, "off")
    await home.set("person.anna", "home")
    await home.start([OPEN | {"when": "presence.away", "for_seconds": 600}])
    await home.set(DOOR, "on")
    await home.advance(700)
    await home.set(DOOR, "off")
    await home.set("person.anna", "not_home")
    await home.advance(700)
    assert home.fired() == []
