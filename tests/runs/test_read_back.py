"""What the phones say of a device stays true, whatever became of its call."""

import pytest

from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from tests.devices import MAINS
from tests.family import ANNA, BEN
from tests.incidents.test_alarms import WET, edit, rings
from tests.leaks import BATH, SINK, flap, start_dry
from tests.runs.test_alert_buttons import OPEN
from tests.runs.test_fixed_actions import CLOSE, CLOSED, rule, shutting

STUCK = "Mains is NOT closed: it is open."


async def test_a_valve_that_is_gone_keeps_no_other_open(home, family, valve):
    both = CLOSE | {"target": {"entity_id": [MAINS, "valve.garden"]}}
    await start_dry(home, shutting(actions=both))
    await home.set(SINK, "on")
    assert (valve.asked, len(home.repairs())) == (["close"], 1)
    assert "“Close valve” did NOT reach valve.garden." in rings(family)[-1]
    assert family.sees(ANNA)[0].endswith("Mains is closed.")


async def test_a_renamed_valve_still_closes(hass, home, family, valve):
    await start_dry(home, shutting())
    er.async_get(hass).async_update_entity(MAINS, new_entity_id="valve.water")
    await home.settle()
    await home.restart()
    await home.set(SINK, "on")
    assert (valve.asked, family.sees(ANNA)) == (["close"], [CLOSED])
    [repair] = home.repairs().values()
    assert "is now called valve.water" in repair.replace("\\", "")


async def test_a_valve_that_was_unavailable_is_asked_when_it_is_back(
    home, family, valve
):
    await start_dry(home, shutting())
    valve.set_available(False)
    await home.set(SINK, "on")
    assert rings(family)[-1].endswith("NOT closed: it is unavailable.")
    valve.set_available(True)
    for _ in range(3):
        await home.advance(6)
    assert (valve.asked, family.sees(ANNA)) == (["close"], [CLOSED])


async def test_it_is_not_asked_if_its_action_has_been_removed(home, family, valve):
    await start_dry(home, shutting())
    valve.set_available(False)
    await home.set(SINK, "on")
    await edit(home, shutting(actions=None))
    valve.set_available(True)
    await home.advance(6)
    assert valve.asked == []


async def test_a_new_leak_within_a_group_that_had_dried_acts(home, family, valve):
    await start_dry(home, shutting(group_seconds=120))
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    await home.set(BATH, "on")
    assert valve.asked == ["close"] * 2


async def test_a_problem_said_to_be_over_comes_back_after_the_cooldown(
    home, family, valve
):
    trigger = shutting({"recovered": "Dry"}, critical=False, cooldown_seconds=900)
    await start_dry(home, trigger)
    await flap(home, 2)
    await home.advance(901)
    assert (valve.asked, family.sees(BEN)[-1][: len(WET)]) == (["close"] * 2, WET)


@pytest.mark.parametrize(
    ("answer", "line", "sounds"),
    [
        ("approve", STUCK, 2),
        ("reject", f"Rejected: “Close valve” on Mains. {STUCK}", 1),
        (None, f"Nobody approved: “Close valve” on Mains. {STUCK}", 2),
    ],
)
async def test_what_an_admin_answers_joins_the_alarm(
    home, family, valve, answer, line, sounds
):
    valve.is_deaf = True
    await start_dry(home, shutting(ring_seconds=0), policy=rule("require_confirm"))
    await home.set(SINK, "on")
    [question] = home.payloads("approval.requested")
    if answer:
        await home.action(answer, approval_id=question["approval_id"])
    for seconds in (3601, 6, 31):
        await home.advance(seconds)
    assert any(one.startswith(f"{WET}\n{line}") for one in family.sees(ANNA))
    assert len(rings(family)) == sounds


async def test_a_failure_gives_way_once_somebody_has_closed_it(home, family, valve):
    valve.error = HomeAssistantError("No answer")
    await start_dry(home, shutting())
    await home.set(SINK, "on")
    valve.arrive("close")
    await home.settle()
    assert family.sees(ANNA) == [CLOSED]


async def test_a_failure_after_the_recovery_rings_once_and_stays_true(
    home, family, valve
):
    valve.is_deaf = True
    await start_dry(home, shutting())
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    for seconds in (31, 900):
        await home.advance(seconds)
    assert rings(family) == [WET, f"An action did not work.\n{STUCK}"]
    valve.arrive("close")
    await home.settle()
    assert family.sees(ANNA)[-1].endswith("Mains is closed.")


@pytest.mark.parametrize("alert", [{"clear": True}, {"recovered": "Dry"}])
async def test_a_recovery_does_not_clear_a_failure(home, family, valve, alert):
    valve.is_deaf = True
    await start_dry(home, shutting(alert))
    await home.set(SINK, "on")
    await home.advance(31)
    await family.tap(BEN, "Got it")
    await home.set(SINK, "off")
    assert family.sees(ANNA)[0].endswith(STUCK)


async def test_a_button_works_on_a_phone_that_has_not_seen_got_it(home, family, valve):
    await start_dry(home, shutting({"buttons": OPEN}))
    await home.set(SINK, "on")
    action = family.button(ANNA, "Open the water")
    await family.tap(BEN, "Got it")
    for _ in range(2):
        await family.press(ANNA, action)
    assert valve.asked == ["close", "open"]
