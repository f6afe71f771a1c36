"""A trigger that spells out a sensor's id goes on watching it under a new one."""

import pytest

from homeassistant.helpers import entity_registry as er
from tests.family import BEN
from tests.incidents.test_alarms import WET, alarm, edit, rings
from tests.leaks import BATH, SINK, start_dry

NEW = "binary_sensor.under_the_sink"


@pytest.fixture(autouse=True)
def registered(hass):
    for name in ("sink_leak", "bath_leak"):
        er.async_get(hass).async_get_or_create(
            "binary_sensor", "test", name, suggested_object_id=name
        )


async def rename(home, old, new):
    state = home.hass.states.get(old)
    er.async_get(home.hass).async_update_entity(old, new_entity_id=new)
    home.hass.states.async_remove(old)
    await home.set(new, state.state, friendly_name=state.name)
    await home.advance(5)


async def wet(home, sensor):
    await home.set(sensor, "on", friendly_name=home.hass.states.get(sensor).name)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("critical", [False, True])
async def test_it_still_fires_and_a_repair_has_the_new_id(
    home, family, critical, restarts
):
    await start_dry(home, alarm(entity_id=SINK, critical=critical))
    await rename(home, SINK, NEW)
    if restarts:
        await home.restart()
    await wet(home, NEW)

    assert family.sees(BEN)[0].startswith(WET)
    [repair] = home.repairs().values()
    assert f"{SINK} is now called {NEW}" in repair.replace("\\", "")


async def test_it_follows_a_second_rename(home, family):
    await start_dry(home, alarm(entity_id=[SINK, "binary_sensor.bath_*"]))
    await rename(home, SINK, "binary_sensor.between")
    await rename(home, "binary_sensor.between", NEW)
    await wet(home, NEW)
    assert rings(family) == [WET]


async def test_writing_the_new_id_does_not_ring_again(home, family):
    await start_dry(home, alarm(entity_id=SINK))
    await wet(home, SINK)
    await family.tap(BEN, "Got it")
    await rename(home, SINK, NEW)
    await edit(home, alarm(entity_id=NEW))
    await home.advance(600)
    assert (rings(family), home.repairs()) == ([WET], {})


async def test_a_replacement_that_takes_the_old_id_is_watched_instead(home, family):
    await start_dry(home, alarm(entity_id=SINK))
    await rename(home, SINK, NEW)
    await rename(home, BATH, SINK)
    await wet(home, NEW)
    assert (rings(family), home.repairs()) == ([], {})
    await wet(home, SINK)
    assert rings(family) == ["bath leak is wet"]


async def test_a_rename_that_is_taken_back_leaves_nothing(home, family):
    await start_dry(home, alarm(entity_id=SINK))
    await rename(home, SINK, NEW)
    await rename(home, NEW, SINK)
    await wet(home, SINK)
    assert (rings(family), home.repairs()) == ([WET], {})
