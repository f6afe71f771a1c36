"""Suggestions fit the home, load with no Repair, and are the cookbook's recipes."""

import pytest
import yaml

from tests.test_cookbook import RECIPES

HOME = {
    "binary_sensor.cellar": ("off", "moisture"),
    "binary_sensor.hall": ("off", "smoke"),
    "binary_sensor.front": ("off", "door"),
    "sensor.remote": ("80", "battery"),
    "event.bell": ("unknown", "doorbell"),
    "camera.garden": ("idle", None),
    "camera.door": ("idle", None),
    "weather.home": ("sunny", None),
    "calendar.family": ("off", None),
    "todo.shopping": ("2", None),
}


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


async def test_only_what_fits_is_offered(home, ask):
    assert await offered(ask) == {}
    await home.set("event.bell", "unknown", device_class="doorbell")
    await home.set("sensor.soil", "40", device_class="moisture")
    assert await offered(ask) == {}
    await home.set("camera.door", "idle")
    assert list(await offered(ask)) == ["doorbell"]


@pytest.mark.parametrize("language", ["en", "de"])
async def test_each_saves_with_no_doubt_and_is_then_offered_no_more(
    home, ask, language
):
    await furnish(home)
    found = await offered(ask, language=language)
    assert len(found) == 7
    assert found["doorbell"]["cameras"] == "camera.door"
    for trigger in found.values():
        assert (await ask("check", trigger=trigger))["doubts"] == []
        await ask("save", trigger=trigger)
    # CAESAR takes no pictures, which the doorbell's owner should know.
    assert home.repairs().keys() == {"cannot_see"}
    assert await offered(ask) == {}


async def test_the_cookbook_prints_the_same_recipes(home, ask):
    await furnish(home)
    of_the_home = ("name", "entity_id", "cameras", "device_class")
    for key, trigger in (await offered(ask)).items():
        for name in trigger.keys() - of_the_home:
            assert (
                key == "smoke" or yaml.safe_load(RECIPES[key])[name] == trigger[name]
            ), (key, name)
