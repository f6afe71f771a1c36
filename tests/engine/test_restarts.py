"""What a restart keeps, and how it ends what it cut off."""

import asyncio
from pathlib import Path
import shutil

from homeassistant.core import CoreState
from tests.acting import DOOR, ON, ON_IN_WORDS, act, furnish, state
from tests.home import DOMAIN, QUIET, Held, call, hook, notify


class Disk:
    """The stores as a crash would leave them."""

    def __init__(self, home):
        self._home = home
        self._stores = Path(home.hass.config.path(".storage", DOMAIN))
        self._copy = self._stores.with_name("at-the-crash")

    def crash(self):
        shutil.copytree(self._stores, self._copy)

    async def boot(self, *names):
        """Start from the crash, or with only the named stores as old as that."""
        await self._home.stop()
        if not names:
            shutil.rmtree(self._stores)
            self._copy.rename(self._stores)
        for name in names:
            shutil.copy(self._copy / name, self._stores)
        self._home.audit.clear()
        await self._home.restart()


async def test_an_accepted_webhook_is_on_disk_with_its_body(home):
    await home.start([hook()])
    home.brain.say(Held())
    accepted = await (await home.post(body={"n": 7}, settle=False)).json()
    disk = Disk(home)
    disk.crash()
    home.brain.say(QUIET)
    await disk.boot()
    [ending] = home.events("trigger.completed")
    assert ending["decision_id"] == accepted["decision_id"]
    assert '"n": 7' in home.told()


async def test_a_run_that_had_ended_before_a_crash_does_not_end_again(home):
    await home.start([hook()])
    home.brain.say(held := Held())
    await home.post(settle=False)
    await held.asked.wait()
    disk = Disk(home)
    disk.crash()
    held.release()
    await home.settle()
    await disk.boot("state")
    assert (home.fired(), home.outcomes()) == ([], [])


async def test_a_crash_inside_a_service_call_never_repeats_it(home):
    await furnish(home)
    disk, calls = Disk(home), []

    async def crash(service_call):
        calls.append(service_call)
        disk.crash()

    home.hass.services.async_register(*ON.split("."), crash)
    home.brain.say(act())
    await home.post()
    home.brain.say(act())
    await disk.boot()
    assert len(calls) == 1
    assert [p["error"] for p in home.payloads("trigger.error")] == ["interrupted"]
    assert f"perhaps done: {ON_IN_WORDS} on Door" in (await home.phone())[-1]["message"]


async def test_a_run_that_only_looked_runs_again(home):
    await furnish(home)
    home.brain.say(call("state", entity_id=DOOR), held := Held(), act())
    await home.post(settle=False)
    await held.asked.wait()
    await home.restart()
    assert (home.fired(), home.outcomes(), state(home)) == (["hook"], ["acted"], "on")


async def test_a_run_that_had_notified_is_closed(home):
    await furnish(home)
    home.brain.say(notify(), held := Held())
    await home.post(settle=False)
    await held.asked.wait()
    await home.restart()
    assert [p["error"] for p in home.payloads("trigger.error")] == ["interrupted"]
    assert (len(home.brain.requests), len(await home.phone())) == (2, 1)


async def test_events_that_waited_an_hour_are_skipped(home):
    await home.start([hook(alert={"message": "Missed.", "send": "on_failure"})])
    home.brain.say(held := Held())
    for _ in range(2):
        await home.post(settle=False)
    await held.asked.wait()
    await home.stop()
    await home.advance(3600)
    await home.restart()
    assert home.outcomes() == ["error"]
    assert [p["reason"] for p in home.payloads("trigger.skipped")] == ["stale"]
    assert [sent["message"] for sent in await home.phone()] == [
        "Missed.\nThis is from 12:00."
    ] * 2


async def test_waiting_events_outlast_a_file_that_is_broken_at_the_restart(home):
    await home.start([hook()])
    home.brain.say(held := Held())
    await home.post(settle=False)
    await held.asked.wait()
    home.write("triggers.yaml", "triggers: [")
    await home.restart()
    home.write("triggers.yaml", [hook()])
    await home.reload()
    await home.settle()
    assert home.outcomes() == ["quiet"]


async def test_runs_wait_until_home_assistant_has_started(home, hass):
    hass.set_state(CoreState.not_running)
    await home.start([hook()])
    assert (await home.post()).status == 202
    await asyncio.sleep(0)
    assert home.fired() == []
    await hass.async_start()
    await home.settle()
    assert home.outcomes() == ["quiet"]


async def test_removing_the_entry_ends_what_waits_and_deletes_the_stores(home, hass):
    await home.start([hook()])
    home.brain.say(held := Held())
    for _ in range(2):
        await home.post(settle=False)
    await held.asked.wait()
    await hass.config_entries.async_remove(home.entry.entry_id)
    await home.settle()
    assert home.outcomes() == ["error"]
    assert [p["reason"] for p in home.payloads("trigger.skipped")] == ["removed"]
    assert not Path(hass.config.path(".storage", DOMAIN)).exists()
