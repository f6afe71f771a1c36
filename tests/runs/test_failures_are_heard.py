"""Neither an early answer nor another call's success hides that a call failed."""

import asyncio

from homeassistant.exceptions import HomeAssistantError
from tests.family import ANNA, BEN
from tests.incidents.test_alarms import PAIR, rings


def sirens(*rooms):
    actions = [{"action": "siren.wail", "data": {"room": room}} for room in rooms]
    return {
        "id": "intruder",
        "event_type": "intruder",
        "critical": True,
        "recipients": PAIR,
        "alert": {"message": "Intruder"},
        "actions": actions,
    }


async def test_got_it_does_not_end_an_alarm_whose_failure_waits(hass, home, family):
    is_due = asyncio.Event()

    async def wail(_call):
        await is_due.wait()
        raise HomeAssistantError("No answer")

    hass.services.async_register("siren", "wail", wail)
    await home.start([sirens("hall")])
    # Ten alarms use up the minute's sounds, so their failures have to wait.
    for _ in range(10):
        hass.bus.async_fire("intruder")
    await home.until(lambda: len(rings(family, ANNA)) == 10)
    is_due.set()
    await home.settle()
    await family.tap(BEN, "Got it")
    await home.restart()
    await home.advance(61)

    assert len(home.payloads("incident.acknowledged")) == 1
    assert len([words for words in rings(family) if "siren.wail" in words]) == 10


async def test_the_same_action_with_other_data_has_its_own_line(hass, home, family):
    async def wail(call):
        if call.data["room"] == "hall":
            raise HomeAssistantError("No answer")

    hass.services.async_register("siren", "wail", wail)
    await home.start([sirens("hall", "loft")])
    await home.fire("intruder")

    assert family.sees(ANNA) == ["Intruder\nFailed: siren.wail.\nDone: siren.wail."]


async def test_a_later_call_does_not_replace_one_that_was_cut_off(hass, home, family):
    rooms = []
    release = asyncio.Event()

    async def wail(call):
        rooms.append(call.data["room"])
        await release.wait()

    hass.services.async_register("siren", "wail", wail)
    trigger = sirens("hall")
    trigger["alert"]["buttons"] = [{"title": "Again"} | trigger["actions"][0]]
    await home.start([trigger])
    hass.bus.async_fire("intruder")
    await home.until(lambda: rooms)
    await hass.config_entries.async_reload(home.entry.entry_id)
    release.set()
    await home.settle()
    await family.tap(BEN, "Again")

    assert rooms == ["hall", "hall"]
    assert "perhaps not done: siren.wail" in family.sees(ANNA)[0]
