"""Suggestions fit the home, load with no Repair, and are the cookbook's recipes."""

import pytest
import yaml

from tests.cameras import add_camera
from tests.devices import GARAGE, MAINS, Garage, Valve, install
from tests.family import ANNA
from tests.test_cookbook import RECIPES

HOME = {
    "binary_sensor.cellar": ("off", "moisture"),
    "binary_sensor.hall": ("off", "smoke"),
    "binary_sensor.front": ("off", "door"),
    "sensor.remote": ("80", "battery"),
    "binary_sensor.lock_battery": ("off", "battery"),
    "person.anna": ("home", None),
    "event.bell": ("unknown", "doorbell"),
    "camera.garden": ("idle", None),
    "camera.door": ("idle", None),
    "weather.home": ("sunny", None),
    "calendar.family": ("off", None),
    "todo.shopping": ("2", None),
}
NO_MODEL = {"brain": "none"}
TO_ANNA = {"default_recipients": ["person.anna"]}


@pytest.fixture
async def ask(home, admin):
    await home.start([])
    return await admin()


async def offered(ask, **more):
    return {
        one["trigger"]["id"]: one["trigger"]
        for one in (await ask("choices", **more))["suggestions"]
    }


async def furnish(home):
    for entity_id, (state, kind) in HOME.items():
        await home.set(entity_id, state, device_class=kind)
    await install(home.hass, "valve", Valve())
    await install(home.hass, "cover", Garage())


async def test_only_what_fits_is_offered(home, ask):
    assert await offered(ask) == {}
    await home.set("sensor.soil", "40", device_class="moisture")
    await home.set("cover.blind", "open", device_class="blind")
    assert await offered(ask) == {}
    await home.set("event.bell", "unknown", device_class="doorbell")
    assert "prompt" not in (await offered(ask))["doorbell"]
    await home.set("camera.door", "idle")
    assert "prompt" in (await offered(ask))["doorbell"]


@pytest.mark.parametrize("language", ["en", "de"])
async def test_each_saves_with_no_doubt_and_is_then_offered_no_more(
    home, ask, language
):
    await furnish(home)
    found = await offered(ask, language=language)
    assert len(found) == 9
    assert found["doorbell"]["cameras"] == "camera.door"
    for trigger in found.values():
        assert (await ask("check", trigger=trigger))["doubts"] == []
        await ask("save", trigger=trigger)
    # CAESAR takes no pictures, which the doorbell's owner should know.
    assert home.repairs().keys() == {"cannot_see"}
    assert await offered(ask) == {}


async def test_the_cookbook_prints_the_same_recipes(home, ask):
    await furnish(home)
    of_the_home = {"name", "entity_id", "cameras", "device_class"}
    found = await offered(ask)
    assert found.keys() - RECIPES.keys() == {
        "smoke",
        "battery_warnings",
        "garage_left_open",
    }
    for key in found.keys() & RECIPES.keys():
        for name in found[key].keys() - of_the_home:
            assert yaml.safe_load(RECIPES[key])[name] == found[key][name], (key, name)


async def test_a_prompt_is_shown_without_its_globs(hass, home, ask):
    hass.config.components.add("person")
    await furnish(home)
    trigger = (await offered(ask))["leak"]
    task = "A leak sensor is wet. Say where it is, and whether anyone (any “Person”)"
    assert (await ask("check", trigger=trigger))["task"].startswith(task)
    await ask("save", trigger=trigger)
    [card] = (await ask("overview"))["triggers"]
    assert (card["task"], card["prompt"]) == (f"{task} is home.", trigger["prompt"])


async def test_a_model_is_asked_only_where_it_adds_something(home, ask):
    await furnish(home)
    found = await offered(ask)
    asking = {key for key, trigger in found.items() if "prompt" in trigger}
    assert asking == {"leak", "smoke", "doorbell", "morning_brief"}
    for key in found.keys() - {"morning_brief"}:
        assert found[key]["alert"].get("send", "first") == "first"


async def test_with_no_model_none_has_a_prompt_or_gives_a_repair(home, admin):
    await home.start([], data=NO_MODEL)
    await furnish(home)
    ask = await admin()
    found = await offered(ask)
    assert len(found) == 8
    for trigger in found.values():
        assert "prompt" not in trigger
        await ask("save", trigger=trigger)
    assert home.repairs() == {}


async def test_only_a_valve_that_is_named_as_the_mains_is_chosen_beforehand(home, ask):
    async def options():
        leak = (await ask("choices"))["suggestions"][0]
        assert leak["trigger"] == leak["choice"]["options"][0]["trigger"]
        return {
            one["label"]: "actions" in one["trigger"]
            for one in leak["choice"]["options"]
        }

    await home.set("binary_sensor.cellar", "off", device_class="moisture")
    await home.set("valve.gas", "open", device_class="gas", supported_features=3)
    await home.set("valve.stuck", "open", device_class="water", supported_features=0)
    assert "choice" not in (await ask("choices"))["suggestions"][0]
    await home.set("valve.lawn", "open", device_class="water", supported_features=3)
    assert list((await options()).items()) == [("No valve", False), ("lawn", True)]
    await install(home.hass, "valve", Valve())
    assert list(await options()) == ["Mains", "No valve", "lawn"]


@pytest.mark.parametrize(
    ("name", "kind", "is_bell"),
    [
        ("front_door_ding", "occupancy", True),
        ("porch_doorbell", None, True),
        ("doorbell_visitor", None, True),
        ("haustuerklingel", None, True),
        ("doorbell_person", None, False),
        ("doorbell", "connectivity", False),
        ("building", "occupancy", False),
    ],
)
async def test_a_binary_sensor_is_a_doorbell_by_its_name(
    home, ask, name, kind, is_bell
):
    await home.set(f"binary_sensor.{name}", "off", device_class=kind)
    assert ("doorbell" in await offered(ask)) is is_bell


@pytest.fixture
async def take(home, family, admin):
    """Return a way to save a suggestion in a home that has no model."""
    await home.start([], data=NO_MODEL, options=TO_ANNA)
    ask = await admin()

    async def save(key):
        await ask("save", trigger=(await offered(ask))[key])

    return save


async def test_the_leak_closes_the_valve_and_then_offers_to_open_it(
    hass, home, family, take
):
    valve = await install(hass, "valve", Valve())
    await home.set("binary_sensor.sink", "off", device_class="moisture")
    await take("leak")
    await home.set("binary_sensor.sink", "on", device_class="moisture")
    assert family.sees(ANNA) == ["sink is wet.\nMains is closed."]
    await family.tap(ANNA, "Got it")
    await home.set("binary_sensor.sink", "off", device_class="moisture")
    await family.tap(ANNA, "Open the water")
    assert (valve.asked, hass.states.get(MAINS).state) == (["close", "open"], "open")


async def test_a_garage_is_one_notification_from_open_to_closed(
    hass, home, family, take
):
    garage = await install(hass, "cover", Garage())
    garage.is_slow = True
    await take("garage_left_open")
    garage.arrive("open")
    await home.settle()
    await home.advance(901)
    await family.tap(ANNA, "Close it")
    assert hass.states.get(GARAGE).state == "closing"
    assert "Garage is not closed yet." in family.sees(ANNA)[0]
    garage.arrive("close")
    await home.settle()
    [shown] = family.sees(ANNA)
    assert "Garage is closed again." in shown


@pytest.mark.parametrize(
    ("key", "entity_id", "good", "low"),
    [
        ("low_batteries", "sensor.remote", "80", "9"),
        ("battery_warnings", "binary_sensor.remote", "off", "on"),
    ],
)
async def test_a_low_battery_is_always_told(
    home, family, take, key, entity_id, good, low
):
    await home.set(entity_id, good, device_class="battery")
    await take(key)
    await home.set(entity_id, low, device_class="battery")
    await home.advance(3601)
    await home.advance(601)
    assert family.sees(ANNA) == ["Low battery: remote"]


async def test_a_doorbell_sends_its_picture_with_no_model(hass, home, family, admin):
    await add_camera(hass)
    await home.set("binary_sensor.doorbell", "off")
    await home.start([], data=NO_MODEL, options=TO_ANNA)
    ask = await admin()
    await ask("save", trigger=(await offered(ask))["doorbell"])
    await home.set("binary_sensor.doorbell", "on")
    [push] = family.relay.screen(ANNA)
    assert (push["message"], "image" in push["data"]) == (
        "Somebody is at the door.",
        True,
    )
