"""The recipes that need no automation beside them, played from first to last."""

import re

import pytest
from pytest_homeassistant_custom_component.common import async_mock_service
import yaml

from homeassistant.core import Context
from homeassistant.helpers.template import Template
from tests.family import ANNA, BEN
from tests.home import DOMAIN
from tests.incidents.test_alarms import PAIR, rings
from tests.test_cookbook import ROOT, cook

SINK = "binary_sensor.sink"
FRIDGE = "binary_sensor.fridge_door"
FAMILY = {"options": {"default_recipients": PAIR}}


def printed(first_key):
    """Return the cookbook's block that begins with this key."""
    text = (ROOT / "docs/cookbook.md").read_text()
    return yaml.safe_load(
        re.search(rf"```yaml\n({first_key}:.*?)```", text, re.DOTALL)[1]
    )


async def leak(home):
    await home.set(SINK, "off", device_class="moisture")
    await cook(home, "leak", **FAMILY)
    home.brain.default = "I am no JSON"
    await home.set(SINK, "on", device_class="moisture")


@pytest.mark.parametrize("is_stuck", [False, True])
async def test_leak(home, family, valve, is_stuck):
    valve.is_deaf = is_stuck
    await leak(home)
    await home.advance(31)
    result = "is NOT closed: it is open" if is_stuck else "is closed"
    assert family.sees(ANNA) == [f"sink is wet.\nMains {result}."]
    assert len(rings(family)) == 1 + is_stuck
    await family.tap(BEN, "Got it")
    await home.set(SINK, "off", device_class="moisture")
    dry = "sink is dry again. Check whether the water is on."
    assert family.sees(ANNA) == [f"{dry}\nMains {result}."]
    await family.tap(BEN, "Open the water")
    assert valve.asked == ["close", "open"]


async def test_garage(home, family, garage):
    garage.is_slow = True
    await cook(home, "garage", **FAMILY)
    garage.arrive("open")
    await home.settle()
    await home.advance(601)
    assert family.sees(ANNA) == ["The garage has been open since 12:00."]
    await family.tap(BEN, "Close it")
    garage.arrive("close")
    await home.settle()
    assert family.sees(ANNA) == ["The garage was closed at 12:10."]
    assert len({push["data"]["tag"] for push in family.relay.pushes[ANNA]}) == 1
    assert home.brain.requests == []


async def test_not_armed(hass, home, family):
    armed = async_mock_service(hass, "alarmo", "arm")
    await home.set("alarm_control_panel.alarmo", "disarmed", friendly_name="Alarmo")
    await home.set("binary_sensor.a", "on", friendly_name="Back door")
    await home.set("binary_sensor.b", "on", friendly_name="Skylight")
    await cook(home, "not_armed", **FAMILY)
    await home.fire(
        "alarmo_failed_to_arm", {"sensors": ["binary_sensor.a", "binary_sensor.b"]}
    )
    assert family.sees(BEN) == ["The alarm is not armed. Open: Back door, Skylight"]
    await family.tap(BEN, "Arm anyway")
    assert [call.data["force"] for call in armed] == [True]
    assert "Ben pressed “Arm anyway”.\nDone: alarmo.arm" in family.sees(ANNA)[0]


async def test_pills(home, family):
    await cook(home, "pills")
    await home.move_to("2026-01-15T08:00:01")
    assert (len(family.said(ANNA)), family.said(BEN)) == (1, [])
    await home.advance(1801)
    assert family.said(BEN) == ["It is time for Anna's pills."]
    await family.tap(BEN, "Got it")
    assert family.sees(ANNA)[0].startswith("Ben has got it.")
    await home.move_to("2026-01-16T08:00:01")
    await family.tap(ANNA, "Got it")
    await home.advance(1801)
    assert (len(family.said(BEN)), home.brain.requests) == (2, [])


async def test_backup_failed(home, family):
    await cook(home, "backup_failed", **FAMILY)
    await home.action("fire", **printed("action")["data"])
    assert family.said(BEN) == ["The backup of the photos failed: The disk is full."]


async def test_in_place_of_an_alert(home, family):
    await home.set(FRIDGE, "off")
    await cook(home, "fridge_door", **FAMILY)
    await home.set(FRIDGE, "on")
    for seconds in (121, 1801):
        await home.advance(seconds)
    assert family.said(BEN) == ["The fridge is open."] * 2
    await family.tap(BEN, "Got it")
    await home.advance(3601)
    await home.set(FRIDGE, "off")
    assert family.said(BEN)[2:] == [
        "Ben has got it.\nThe fridge is open.",
        "The fridge is closed again.",
    ]


async def test_dashboard(hass, home, family, valve):
    text, button = printed("type")["cards"]

    def shown():
        return Template(text["content"], hass).async_render()

    await leak(home)
    assert shown() == "- **Water leak**: nobody has answered"
    tap = button["tap_action"]
    name = tap["perform_action"].removeprefix(f"{DOMAIN}.")
    context = Context(user_id=family.users[BEN].id)
    await hass.services.async_call(DOMAIN, name, tap["data"], True, context)
    await home.settle()
    assert shown() == "- **Water leak**: Ben has got it"
    await home.set(SINK, "off", device_class="moisture")
    assert shown() == "All is well."
