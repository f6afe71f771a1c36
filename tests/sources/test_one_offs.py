"""Triggers that fire once: at a date and time, or the first time that they match."""

import json

import pytest

from homeassistant.helpers import device_registry as dr
from tests.acting import ON, OPEN, furnish, state
from tests.editing import RefusedError
from tests.home import DOMAIN, hook
from tests.leaks import BATH, SINK, flap, leak, start_dry, texts

OVEN = {"id": "oven", "at": "2026-01-14 15:00", "alert": {"message": "Oven on"}}


def status(home, trigger_id):
    return home.entry.runtime_data.triggers.runtimes[trigger_id].status


async def test_it_fires_at_its_time_in_the_homes_zone_and_never_again(home):
    await home.start(json.dumps({"quiet_hours": "14:00-16:00", "triggers": [OVEN]}))
    await home.move_to("2026-01-14T14:59:55")
    assert await home.phone() == []
    await home.advance(6)
    await home.restart()
    await home.advance(24 * 3600)

    assert texts(await home.phone()) == ["Oven on"]
    assert status(home, "oven") == "done"
    devices = dr.async_entries_for_config_entry(
        dr.async_get(home.hass), home.entry.entry_id
    )
    assert [device.identifiers for device in devices] == [{(DOMAIN, "proactive")}]


async def test_its_files_zone_counts(home):
    await home.start(json.dumps({"timezone": "America/Chicago", "triggers": [OVEN]}))
    await home.move_to("2026-01-14T13:00:01")
    assert texts(await home.phone()) == ["Oven on"]


async def test_one_that_was_missed_fires_late_and_says_so(home):
    await home.start([OVEN])
    await home.stop()
    await home.move_to("2026-01-14T19:00")
    assert await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.advance(1)

    assert texts(await home.phone()) == [
        "Oven on\nThis comes late. It was due at 15:00."
    ]


async def test_with_another_time_it_waits_anew(home):
    await home.start([OVEN])
    await home.move_to("2026-01-14T15:00:01")
    home.write("triggers.yaml", [OVEN | {"at": "2026-01-14T16:00:00"}])
    await home.reload()
    await home.move_to("2026-01-14T16:00:01")

    assert texts(await home.phone()) == ["Oven on"] * 2


async def test_once_ends_it_across_restarts_and_its_alarm_rings_on(home):
    await start_dry(home, leak(once=True, critical=True))
    await home.set(SINK, "on")
    await home.restart()
    await flap(home, 2, BATH)
    await home.advance(301)

    said = [one["message"] for one in await home.phone() if "message" in one]
    assert said == ["sink leak is wet"] * 2
    assert home.repairs() == {}


async def test_its_one_run_may_still_act(home):
    action = {"action": ON, "entity_id": "input_boolean.door"}
    await furnish(home, OPEN, triggers=[hook(once=True, actions=[action])])
    assert (await home.post()).status == 202
    assert (await home.post()).status == 404
    assert (state(home), home.outcomes()) == ("on", ["acted"])


async def test_a_test_does_not_use_it_up(home):
    await home.start([OVEN])
    await home.action("fire", trigger_id="oven", test=True)
    assert status(home, "oven") == "armed"


async def test_the_panels_is_deleted_afterwards_and_can_be_made_again(home, admin):
    await start_dry(home)
    ask = await admin()
    for _ in range(2):
        trigger = {"name": "Wet", "entity_id": SINK, "to": "on", "once": True}
        assert (await ask("save", trigger=trigger))["trigger_id"] == "wet"
        await flap(home, 2)
        await home.advance(6)
        assert list(home.folder.glob("triggers.d/*")) == []

    assert len(await home.phone()) == 2


async def test_the_panel_lists_and_cancels_one(home, admin):
    await home.start([hook()])
    ask = await admin()
    await ask("save", trigger=OVEN)
    card = (await ask("overview"))["triggers"][-1]
    assert card["once"]
    assert card["summary"]["starts"] == "Once, on Wednesday, 2026-01-14 at 15:00"

    with pytest.raises(RefusedError, match="by_hand"):
        await ask("delete", trigger_id="hook")
    await ask("delete", trigger_id="oven")
    await home.move_to("2026-01-14T15:00:01")
    assert await home.phone() == []


async def test_after_ninety_days_it_says_that_it_gives_up(home):
    await start_dry(home, leak(once=True))
    await home.advance(90 * 24 * 3600 + 10)
    await home.set(SINK, "on")

    [said] = texts(await home.phone())
    assert "has waited for 90 days" in said
    assert status(home, "leak") == "lapsed"


@pytest.mark.parametrize(
    ("at", "said"),
    [
        ("07:30", "use cron"),
        ("2026-01-15", "a date and a time"),
        ("2026-02-30 10:00", "a date and a time"),
        ("2026-06-01 10:00", "more than 90 days ahead"),
        ("2026-01-14 11:00", "has passed"),
    ],
)
async def test_a_bad_time_is_named(home, admin, at, said):
    await home.start([hook()])
    ask = await admin()
    error = (await ask("save", trigger=OVEN | {"at": at}))["error"]
    assert (error["path"], said in error["message"]) == (["at"], True)


async def test_at_most_fifty_wait(home, admin):
    await home.start([OVEN | {"id": f"oven_{number}"} for number in range(51)])
    ask = await admin()

    [error] = (await home.reload())["errors"]
    assert "oven_50: There are 50 one-off triggers" in error
    assert "50 one-off" in (await ask("save", trigger=OVEN))["error"]["message"]


async def test_a_newcomer_takes_no_place_and_one_that_is_done_needs_none(home):
    home.write(
        "triggers.d/z.yaml", [OVEN, OVEN | {"id": "past", "at": "2026-01-14 12:01"}]
    )
    await home.start([])
    await home.advance(60)
    home.write("triggers.yaml", [OVEN | {"id": f"oven_{n}"} for n in range(50)])

    [error] = (await home.reload())["errors"]
    assert "oven_49" in error
    assert (status(home, "oven"), status(home, "past")) == ("armed", "done")
