"""Restoring a backup repeats nothing."""

import pytest

from homeassistant.components.backup.const import DATA_MANAGER
from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component
from tests.acting import ASK, DOOR, ON, act, asked, furnish, run, state
from tests.engine.test_edits import hold_a_run
from tests.engine.test_restarts import Disk
from tests.family import ANNA
from tests.home import DOMAIN, hook
from tests.leaks import SINK, start_dry
from tests.runs.test_fixed_actions import shutting
from tests.test_entities import use


@pytest.fixture
async def back_up(hass, home):
    """Copy the stores between the two hooks of Home Assistant's backup manager."""
    assert await async_setup_component(hass, "backup", {})

    async def back_up():
        await home.advance(6, settle=False)
        await home.idle()
        assert DOMAIN in hass.data[DATA_MANAGER].platforms
        await hass.data[DATA_MANAGER].async_pre_backup_actions()
        (disk := Disk(home)).crash()
        await hass.data[DATA_MANAGER].async_post_backup_actions()
        return disk

    return back_up


async def test_a_job_of_the_backup_does_not_act_again(home, back_up):
    await furnish(home)
    held = await hold_a_run(home, act())
    await home.post(settle=False)
    disk = await back_up()
    held.release()
    await home.settle()
    await use(home, "turn_off", DOOR)
    home.brain.default = act()
    await disk.boot()

    assert state(home) == "off"
    assert [p["error"] for p in home.payloads("trigger.error")] == ["interrupted"]
    assert [p["reason"] for p in home.payloads("trigger.skipped")] == ["restored"]


async def test_a_used_approval_cannot_be_used_again(home, back_up):
    await furnish(home, ASK)
    await run(home, act())
    disk, first = await back_up(), asked(home)
    await home.action("approve", approval_id=first)
    await disk.boot()

    with pytest.raises(ServiceValidationError):
        await home.action("approve", approval_id=first)
    await run(home, act())
    await home.restart()
    assert (await home.action("approve", approval_id=asked(home)))["status"] == "done"


async def test_a_schedule_does_not_run_again(home, back_up):
    await home.start([{"id": "tick", "prompt": "Look.", "cron": "5 * * * *"}])
    disk = await back_up()
    await home.advance(300)
    assert home.fired() == ["tick"]
    await disk.boot()

    assert home.fired() == []


@pytest.mark.parametrize("wait", [0, 60])
async def test_a_change_since_the_backup_is_told_but_not_acted_on(home, back_up, wait):
    async def flood():
        home.brain.say(act())
        await home.set("sensor.leak", "wet")
        await home.advance(wait + 1)

    leak = {"id": "leak", "prompt": "Look.", "entity_id": "sensor.leak", "to": "wet"}
    await home.set("sensor.leak", "dry")
    await furnish(
        home, triggers=[leak | {"allowed_services": [ON], "for_seconds": wait}]
    )
    disk = await back_up()
    await flood()
    await use(home, "turn_off", DOOR)
    home.brain.say(act())
    await disk.boot()
    await home.advance(wait + 1)
    assert (home.fired(), state(home)) == (["leak"], "off")
    assert "before a backup was restored" in (await home.phone())[-1]["message"]

    await home.set("sensor.leak", "dry")
    await flood()
    assert state(home) == "on"


async def test_a_restart_during_a_backup_is_no_restore(hass, home, back_up):
    await home.start([hook()])
    await hold_a_run(home)
    await hass.data[DATA_MANAGER].async_pre_backup_actions()
    await home.restart()

    assert home.outcomes() == ["quiet"]


@pytest.mark.parametrize("critical", [True, False])
async def test_only_an_alarm_closes_its_valve_for_a_leak_since_the_backup(
    home, family, valve, back_up, critical
):
    await start_dry(home, shutting(critical=critical))
    disk = await back_up()
    await home.stop()
    await home.set(SINK, "on")
    await disk.boot()
    await home.advance(1)
    assert valve.asked == ["close"] * critical
    assert family.sees(ANNA)
