"""The `state` tool's filters, in small homes and large."""

import json

from homeassistant.helpers import area_registry as ar, entity_registry as er
from tests.acting import rule
from tests.home import hook
from tests.tools.world import use

BATTERY = {"device_class": "battery", "unit_of_measurement": "%"}
HOUSE = {
    "sensor.phone": ("12", BATTERY),
    "sensor.remote": ("80", BATTERY),
    "sensor.smoke": ("unavailable", BATTERY),
    "sensor.oven": ("5", {"friendly_name": "Große Röhre"}),
    "binary_sensor.bell": ("on", {"device_class": "battery"}),
    "binary_sensor.mouse": ("off", {"device_class": "battery"}),
    "light.hall": ("on", {}),
}


async def furnish(home, policy="{}"):
    area = ar.async_get(home.hass).async_create("Living Room", aliases={"Lounge"})
    registry = er.async_get(home.hass)
    for domain, name in (("sensor", "remote"), ("light", "hall")):
        entry = registry.async_get_or_create(
            domain, "test", name, suggested_object_id=name
        )
        registry.async_update_entity(entry.entity_id, area_id=area.id)
    for entity_id, (state, attributes) in HOUSE.items():
        await home.set(entity_id, state, **attributes)
    await home.start([hook()], policy)


def fill(hass, start, stop):
    """Add entities; every 25th is a battery."""
    for number in range(start, stop):
        name = f"Upstairs guest bedroom window contact {number} battery level"
        entity_id = f"sensor.{name.lower().replace(' ', '_')}"
        kind = {} if number % 25 else BATTERY
        hass.states.async_set(entity_id, number % 19, {"friendly_name": name, **kind})


async def test_filters_narrow_each_other(home):
    await furnish(home)
    for given, found in [
        ({"area": "living room"}, "hall remote"),
        ({"area": "living_room"}, "hall remote"),
        ({"area": "LOUNGE", "domain": "light"}, "hall"),
        ({"domain": ["light", "binary_sensor"]}, "bell mouse hall"),
        ({"query": "GROSSE röhre"}, "oven"),
        ({"query": "living battery"}, "remote"),
        ({"entity_id": "sensor.*", "above": "5", "below": 80}, "phone"),
        ({"domain": "sensor", "above": 0}, "remote phone oven"),
        ({"device_class": "battery", "below": 20}, "phone bell smoke"),
    ]:
        lines = await use(home, "state", **given)
        names = [line.split()[0].rstrip(":").split(".")[1] for line in lines]
        assert names == found.split(), given
    assert await use(home, "state", query="attic") == ["No entity matches."]


async def test_bad_filters_say_what_to_do(home):
    await furnish(home)
    for given, advice in [
        ({}, "Give entity_id"),
        ({"area": "livin room"}, "Did you mean living_room?"),
        ({"domain": "sensor", "below": "nan"}, "expected a number"),
    ]:
        assert advice in (await use(home, "state", "invalid", **given))[0]


async def test_a_rule_judges_what_the_filters_find(home):
    when = "'sensor.phone' in action.entities"
    await furnish(home, f"rules:\n{rule('deny', actions='state', when=when)}")
    await use(home, "state", "denied", device_class="battery")
    await use(home, "state", device_class="battery", above=50)


async def test_the_low_battery_list_is_complete_among_5000_entities(home):
    fill(home.hass, 0, 5000)
    await home.start([hook()], options={"context_tokens": 32_000})

    head, *lines = await use(home, "state", device_class="battery", below=20)

    assert head == "200 entities:"
    assert {line.split("_")[5] for line in lines} == set(map(str, range(0, 5000, 25)))
    assert lines[0].endswith(": 0 %")

    head, *lines, last = await use(home, "state", query="upstairs")

    assert head == "5000 entities:"
    rest = 5000 - len(lines)
    assert (
        last
        == f"The list was cut: {rest} more. They are: {rest} numbers. Add a filter."
    )


async def test_the_opening_request_does_not_grow_with_the_home(home, brain):
    fill(home.hass, 1000, 1050)
    await home.start([hook(prompt="Check sensor.upstairs_* and sensor.*.")])
    await home.post()
    fill(home.hass, 1050, 6000)
    await home.post()

    small, large = (json.dumps(one, ensure_ascii=False) for one in brain.requests)
    assert "contact_1000" in small
    assert len(large) <= len(small) + len("0000")
