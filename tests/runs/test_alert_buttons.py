"""An alert's own buttons: any recipient can press one, once."""

import pytest

from custom_components.caesar_proactive.incidents import loop
from testbed.phones import buttons
from tests.devices import GARAGE, MAINS
from tests.family import ANNA, BEN
from tests.home import hook
from tests.incidents.test_alarms import PAIR, edit, rings
from tests.leaks import BATH, SINK, flap, start_dry
from tests.runs.test_fixed_actions import CLOSE, shutting

CLOSE_IT = {"title": "Close it", "action": "cover.close_cover", "entity_id": GARAGE}
OPEN = {"title": "Open the water", "action": "valve.open_valve", "entity_id": MAINS}
STALE = "That button did nothing: it has been used, or its message is out of date."


def left_open(button=CLOSE_IT):
    return {
        "id": "garage",
        "entity_id": GARAGE,
        "from": "closed",
        "recipients": PAIR,
        "click": "/lovelace/garage",
        "alert": {"message": "The garage is open", "buttons": [button]},
    }


def titles(family, name):
    [push] = family.relay.screen(name)
    return buttons(push)


async def open_garage(home, garage, **more):
    await home.start([left_open()], **more)
    garage.arrive("open")
    await home.settle()


async def test_one_notification_goes_from_open_to_closed(home, family, garage):
    garage.is_slow = True
    await open_garage(home, garage)
    assert titles(family, BEN) == ["Got it", "Close it", "Snooze 1 h"]
    assert family.relay.screen(BEN)[0]["data"]["clickAction"] == "/lovelace/garage"
    await family.tap(BEN, "Close it")
    lines = "Ben has got it.\nThe garage is open\nBen pressed “Close it”.\nGarage is"
    assert family.sees(ANNA) == [f"{lines} not closed yet."]
    garage.arrive("close")
    await home.settle()
    assert (family.sees(ANNA), titles(family, ANNA)) == ([f"{lines} closed."], [])


async def test_a_door_that_does_not_move_sounds_again(home, family, garage):
    garage.is_deaf = True
    await open_garage(home, garage)
    await family.tap(BEN, "Close it")
    await home.advance(31)
    assert family.sees(BEN)[0].endswith("Garage is NOT closed: it is open.")
    assert family.relay.screen(BEN)[0]["data"]["alert_once"] is False


@pytest.mark.parametrize("how", ["replayed", "over", "edited", "borrowed", "forged"])
async def test_a_stale_button_does_nothing_and_says_so(home, family, garage, how):
    garage.is_deaf = True
    await open_garage(home, garage)
    action = family.button(BEN, "Close it")
    if how == "replayed":
        await family.press(ANNA, action)
        await home.restart()
        garage.asked.clear()
    elif how == "edited":
        await edit(home, left_open(CLOSE_IT | {"action": "cover.open_cover"}))
    elif how == "forged":
        action = f"{action[:-4]}abcd"
    else:
        garage.arrive("close")
        await home.settle()
    if how == "borrowed":
        garage.arrive("open")
        await home.settle()
        place = family.button(BEN, "Close it").rpartition("/")[0]
        action = f"{place}/{action.rpartition('/')[2]}"
    await family.press(BEN, action)
    assert (garage.asked, family.said(BEN)[-1]) == ([], STALE)
    assert STALE not in family.said(ANNA)


@pytest.mark.parametrize("name", [ANNA, BEN])
async def test_only_an_admins_press_is_the_confirmation(home, family, garage, name):
    policy = """
        allowed_tools: [notify]
        rules: [{name: doors, actions: [cover.*], verdict: require_confirm}]
    """
    await open_garage(home, garage, policy=policy)
    await family.tap(name, "Close it")
    if name == BEN:
        assert garage.asked == []
        await family.tap(ANNA, "Approve")
    assert garage.asked == ["close"]


async def test_it_is_judged_as_it_is_pressed(home, family, garage):
    await open_garage(home, garage)
    home.write("policy.yaml", "rules: [{name: no, actions: [cover.*], verdict: deny}]")
    await home.reload()
    await family.tap(ANNA, "Close it")
    assert garage.asked == []
    assert "Not allowed: “Close cover”" in family.sees(ANNA)[0]


async def test_it_outlasts_got_it_and_its_result_replaces_the_valves(
    home, family, valve
):
    await start_dry(home, shutting({"buttons": OPEN}))
    await home.set(SINK, "on")
    await family.tap(ANNA, "Got it")
    assert titles(family, BEN) == ["Open the water"]
    await family.tap(BEN, "Open the water")
    [shown] = family.sees(ANNA)
    assert ("Mains is open." in shown, "closed" in shown) == (True, False)
    await home.set(BATH, "on")
    assert valve.asked == ["close", "open", "close"]


async def dry_again(home, family, trigger, *, is_answered=True):
    await start_dry(home, trigger)
    await home.set(SINK, "on")
    if is_answered:
        await family.tap(ANNA, "Got it")
    await home.set(SINK, "off")


@pytest.mark.parametrize("is_answered", [True, False])
@pytest.mark.parametrize("critical", [True, False])
@pytest.mark.parametrize("more", [{}, {"recovered": "{name} is dry."}])
async def test_the_water_can_be_opened_once_the_floor_is_dry(
    home, family, valve, more, critical, is_answered
):
    trigger = shutting({"buttons": OPEN, "clear": False} | more, critical=critical)
    await dry_again(home, family, trigger, is_answered=is_answered)
    await home.restart()
    await home.advance(23 * 3600)
    sounded = len(rings(family))
    assert titles(family, BEN) == ["Open the water"]
    assert "Mains is closed." in family.sees(BEN)[0]
    assert home.hass.states.get("sensor.caesar_proactive_open_incidents").state == "0"

    await family.tap(BEN, "Open the water")
    [shown] = family.sees(ANNA)
    assert "Ben pressed “Open the water”." in shown
    assert ("Mains is open." in shown, "closed" in shown) == (True, False)
    assert (valve.asked, titles(family, ANNA)) == (["close", "open"], [])
    assert len(rings(family)) == sounded
    await home.advance(200)
    assert not home.entry.runtime_data.incidents.register.incidents


@pytest.mark.parametrize("sensor", [SINK, BATH])
async def test_an_old_leaks_button_opens_no_water_on_a_new_one(
    home, family, valve, sensor
):
    await dry_again(home, family, shutting({"buttons": OPEN, "clear": False}))
    old = family.button(BEN, "Open the water")
    await home.set(sensor, "on")
    await family.press(BEN, old)
    assert "open" not in valve.asked
    assert "its problem is over, but another is not" in family.said(BEN)[-1]
    await home.set(sensor, "off")
    await family.press(BEN, old)
    assert valve.asked[-1] == "open"


@pytest.mark.parametrize("how", ["its own alarm", "a cooldown", "a snooze"])
async def test_nor_on_a_floor_that_this_trigger_has_not_reported(
    home, family, valve, how
):
    alert = {"buttons": OPEN, "clear": False}
    triggers = {
        "its own alarm": [
            shutting(alert, entity_id=SINK),
            shutting(id="bath", entity_id=BATH),
        ],
        "a cooldown": [shutting(alert, cooldown_seconds=300)],
        "a snooze": [shutting(alert)],
    }
    await start_dry(home, *triggers[how])
    await flap(home, 1)
    await home.set(SINK, "off")
    old = family.button(BEN, "Open the water")
    if how == "a snooze":
        await home.action("snooze", trigger_id="leak", duration=600, entity_id=BATH)
    await home.set(SINK if how == "a cooldown" else BATH, "on")
    await family.press(BEN, old)
    assert "open" not in valve.asked
    assert family.said(BEN)[-1].endswith(" leak.")


async def test_it_outlasts_the_got_it_that_closes_a_webhooks_incident(
    home, family, valve
):
    alert = {"message": "A leak", "buttons": OPEN}
    await home.start([hook(prompt=None, actions=[CLOSE], alert=alert, recipients=PAIR)])
    await home.post()
    await family.tap(ANNA, "Got it")
    await family.tap(BEN, "Open the water")
    assert valve.asked == ["close", "open"]
    assert "Mains is open." in family.sees(ANNA)[0]


async def test_a_valve_that_does_not_open_then_is_heard_of(home, family, valve):
    await dry_again(home, family, shutting({"buttons": OPEN, "clear": False}))
    valve.is_deaf = True
    await family.tap(BEN, "Open the water")
    await home.advance(31)
    assert "Mains is NOT open" in rings(family)[-1]


@pytest.mark.parametrize("how", ["a day later", "cleared", "crowded out"])
async def test_such_a_button_does_not_last_for_ever(
    home, family, valve, monkeypatch, how
):
    monkeypatch.setattr(loop, "MAX_WITH_BUTTONS", 1)
    await start_dry(home, shutting({"buttons": OPEN, "clear": how == "cleared"}))
    await home.set(SINK, "on")
    await family.tap(ANNA, "Got it")
    action = family.button(BEN, "Open the water")
    await home.set(SINK, "off")
    if how == "crowded out":
        await flap(home, 2)
        await home.set(SINK, "off")
    pushes = len(family.relay.pushes[ANNA])
    await home.advance(24 * 3600 + 1 if how == "a day later" else 6)
    await family.press(BEN, action)
    assert ("open" in valve.asked, family.said(BEN)[-1]) == (False, STALE)
    assert len(family.relay.pushes[ANNA]) == pushes
    kept = home.entry.runtime_data.incidents.register.incidents
    assert len(kept) == (1 if how == "crowded out" else 0)
