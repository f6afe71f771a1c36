"""Each recipe runs as it is printed, and its request holds what a model needs."""

from datetime import timedelta
import json
import re
from textwrap import indent

import pytest
from pytest_homeassistant_custom_component.common import (
    async_fire_mqtt_message,
    async_mock_service,
)
import yaml

from homeassistant.components import tts
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from tests.acting import act
from tests.cameras import add_camera
from tests.family import ANNA
from tests.home import POLICY, call, notify
from tests.leaks import texts
from tests.test_manual import ROOT
from tests.tools.world import (
    add_calendar,
    add_list,
    add_meter,
    add_weather,
    offered,
    record,
)

BLOCKS = re.findall(
    r"```yaml\n(id: (\w+).*?)```", (ROOT / "docs/cookbook.md").read_text(), re.DOTALL
)
RECIPES = {key: text for text, key in BLOCKS}


async def cook(home, key, policy=POLICY, **more):
    text = f"timezone: US/Pacific\ntriggers:\n- {indent(RECIPES[key], '  ')[2:]}"
    await home.start(text, policy, **more)
    assert home.repairs() == {}


async def test_doorbell(hass, home, family):
    await add_camera(hass)
    await home.set("event.doorbell", "unknown")
    data = {"brain": "openai", "brain_url": f"{home.brain.url}/v1"}
    await cook(
        home, "doorbell", data=data, options={"default_recipients": ["person.anna"]}
    )
    home.brain.say(notify("A courier with a box"))
    await home.set("event.doorbell", dt_util.utcnow().isoformat())
    assert [part["type"] for part in home.told()] == ["image_url", "text"]
    [push] = family.relay.screen(ANNA)
    assert (push["message"], "image" in push["data"]) == ("A courier with a box", True)


@pytest.mark.parametrize(
    ("key", "kind", "states", "waits", "fact"),
    [
        (
            "door_left_open",
            "door",
            ("off", "on"),
            [901],
            "it has been open since 12:00.",
        ),
        ("low_batteries", "battery", ("50", "9"), [3601, 601], "Low battery: it"),
    ],
)
async def test_a_state_that_lasts(home, key, kind, states, waits, fact):
    await home.set("binary_sensor.garage", "off", device_class="garage_door")
    entity_id = "sensor.it" if kind == "battery" else "binary_sensor.it"
    await home.set(entity_id, states[0], device_class=kind, unit_of_measurement=None)
    await home.set("sensor.full", "90", device_class="battery", unit_of_measurement="%")
    await cook(home, key)
    await home.set(entity_id, states[1], device_class=kind)
    for seconds in waits:
        await home.advance(seconds)
    assert (texts(await home.phone()), home.brain.requests) == ([fact], [])


async def test_offline(home):
    lamps = [f"light.lamp_{n}" for n in range(40)]
    for entity_id in (*lamps, "switch.pump", "binary_sensor.door"):
        await home.set(entity_id, "off")
    await cook(home, "offline")
    for entity_id in lamps:
        await home.set(entity_id, "unavailable")
    await home.advance(901)
    await home.advance(121)
    [message] = texts(await home.phone())
    assert re.fullmatch(r"Offline: lamp 0, .* and \d+ more", message)


async def test_offline_daily(home):
    for n in range(300):
        home.hass.states.async_set(f"sensor.s{n:03}", "unavailable" if n > 297 else "1")
    await cook(home, "offline_daily")
    home.brain.say(call("state", state="unavailable"))
    await home.move_to("2026-01-15T09:00:01")
    assert "Unavailable devices: 2\n- sensor.s299: unavailable" in home.told(0)
    assert re.findall(r"sensor.s(\d+)", home.told()) == ["298", "299"]


async def test_morning_brief(hass, home):
    await add_calendar(
        hass, "Family", ("Dentist", "2026-01-15T15:30", "2026-01-15T16:00")
    )
    await add_weather(
        hass, "Town", daily=[{"datetime": "2026-01-15T20:00:00Z", "condition": "snowy"}]
    )
    await add_list(hass, "Chores", "Descale")
    await cook(home, "morning_brief")
    home.brain.say(notify("Snow, dentist, descale."))
    await home.move_to("2026-01-15T07:00:01")
    assert len(home.brain.requests) == 1
    for fact in ("15:30-16:00: Dentist", "Thu 2026-01-15: snowy", "- Descale"):
        assert fact in home.told()


async def test_anything_odd(home):
    await home.set("lock.shed", "unlocked", friendly_name="Shed")
    await home.set("sensor.remote", "5", device_class="battery")
    await home.set("sensor.phone", "80", device_class="battery")
    await home.set("update.hub", "on")
    await cook(home, "anything_odd")
    home.brain.say(notify("The shed is unlocked."))
    await home.move_to("2026-01-14T13:00:01")
    await home.set("cover.garage", "open", device_class="garage")
    await home.move_to("2026-01-14T14:00:01")
    told = home.told()
    assert "lock.shed (Shed): unlocked since 12:00 (already told)" in told
    assert "cover.garage: open since 13:00\n" in told
    assert "Is any of it new? Yes." in told
    assert ("sensor.remote" in told, "update.hub" in told, "phone" in told) == (
        True,
        True,
        False,
    )


async def test_windows_in_rain(home):
    for n in range(14):
        await home.set(
            f"binary_sensor.window_{n:02}",
            "on" if n == 13 else "off",
            device_class="window",
        )
    await home.set("weather.home", "sunny")
    await cook(home, "windows_in_rain")
    await home.set("weather.home", "rainy")
    assert "States (data):\nbinary_sensor.window_13: on (Open)" in home.told()
    assert "more match (2 off)" in home.told()


async def test_appointment(hass, home):
    where = {"location": "12 Mill Lane"}
    await add_calendar(
        hass, "Family", ("Dentist", "2026-01-14T12:55", "2026-01-14T13:30", where)
    )
    await cook(home, "appointment")
    await home.move_to("2026-01-14T12:10:01")
    for fact in (
        '"summary": "Dentist"',
        '"location": "12 Mill Lane"',
        '"start": "12:55"',
    ):
        assert fact in home.told()


async def test_hens(home):
    await home.set("binary_sensor.coop", "on")
    await cook(home, "hens")
    await home.move_to("2026-01-14T16:45:00")
    assert 'Event (data): "sun event sunset" at 16:45' in home.told()
    assert '"offset": "-0:30:00"' in home.told()


@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_frigate(hass, home, mqtt_mock):
    await cook(home, "frigate")
    for label in ("cat", "person"):
        after = {"label": label, "camera": "drive", "current_zones": ["porch"]}
        async_fire_mqtt_message(
            hass, "frigate/events", json.dumps({"type": "new", "after": after})
        )
        await home.settle()
    assert len(home.brain.requests) == 1
    assert (home.told().count("porch"), '"camera": "drive"' in home.told()) == (1, True)


async def test_washer(home):
    async def draw(*steps):
        for watts, seconds in steps:
            await home.set("sensor.washer_power", str(watts), unit_of_measurement="W")
            await home.advance(seconds)

    await draw((0, 1))
    await cook(home, "washer")
    await draw((1, 900), (300, 5), (0, 900), (500, 590), (0, 200), (500, 20), (0, 200))
    assert home.fired() == []
    await draw((2000, 500), (2, 100))
    await home.restart()
    await draw((400, 200), (1, 181), (0, 900))
    assert home.fired() == ["washer"]
    assert "sensor.washer_power is 1 W" in home.told()


async def test_freezer_warm(home):
    await home.set("binary_sensor.freezer_door", "on", device_class="door")
    await home.set("sensor.freezer_temperature", "-9", unit_of_measurement="°C")
    await cook(home, "freezer_warm")
    await home.advance(1801)
    assert "is -9 °C" in home.told()
    assert "binary_sensor.freezer_door: on (Open)" in home.told()


async def test_cheap_hours(home):
    midnight = dt_util.as_utc(dt_util.start_of_local_day() + timedelta(days=1))
    prices = [
        {
            "start": midnight + timedelta(minutes=15 * n),
            "value": 0.01 if n == 90 else 0.3 + n / 1000,
        }
        for n in range(96)
    ]
    await home.set(
        "sensor.electricity_price",
        "0.3",
        raw_today=prices,
        raw_tomorrow=prices,
        currency="EUR",
    )
    await cook(home, "cheap_hours")
    await home.move_to("2026-01-14T18:00:01")
    assert 'Lowest first: {"start":"Thu 2026-01-15 22:30","value":0.01}' in home.told()
    assert '"Thu 2026-01-15 23:45"' in home.told()
    assert '"currency":"EUR"' in home.told()


async def test_energy_week(recorder_mock, home):
    meter = {"unit_of_measurement": "kWh", "state_class": "total_increasing"}
    await record(home, "sensor.energy", ["100", "104", "111", "2"], 24 * 60, **meter)
    await cook(home, "energy_week")
    home.brain.say(call("history", entity_id="sensor.energy", hours=168, period="day"))
    await home.move_to("2026-01-18T19:00:01")
    assert re.findall(r"(\w+) \S+ change (\d+) kWh", home.told()) == [
        *[("Wed", "0"), ("Thu", "4"), ("Fri", "7"), ("Sat", "2")]
    ]


async def test_at_the_shop(hass, home, family):
    await add_list(hass, "Shopping", "Milk", "Leeks")
    await home.set(
        "zone.shop", "0", latitude=1, longitude=1, radius=100, friendly_name="Shop"
    )
    anna = {"user_id": family.users[ANNA].id}
    await home.set(
        "person.anna", "not_home", latitude=5, longitude=5, in_zones=[], **anna
    )
    await cook(home, "at_the_shop")
    home.brain.say(notify("Milk and leeks"))
    await home.set(
        "person.anna", "Shop", latitude=1, longitude=1, in_zones=["zone.shop"], **anna
    )
    assert "open items: 2\n- Milk\n- Leeks" in home.told()
    assert "latitude" not in home.told()
    assert (family.said(ANNA), home.outcomes()) == (["Milk and leeks"], ["notified"])


async def test_announce(hass, home, admin):
    class Voice(tts.TextToSpeechEntity):
        _attr_name, _attr_default_language, _attr_supported_languages = (
            "Home",
            "en",
            ["en"],
        )

        async def async_speak(self, media_player_entity_id, message, **_):
            spoken.append((media_player_entity_id, message))

    spoken = []
    assert await async_setup_component(hass, "tts", {})
    await hass.data[tts.DATA_COMPONENT].async_add_entities([Voice()])
    await home.set("binary_sensor.mailbox", "off")
    await home.set("media_player.kitchen", "idle")
    await cook(home, "announce", f"{POLICY}\nallowed_services: [tts.speak]")
    home.brain.say(
        act(
            "tts.speak",
            "tts.home",
            media_player_entity_id="media_player.kitchen",
            message="Post!",
        )
    )
    await home.set("binary_sensor.mailbox", "on")
    assert (
        '"media_player_entity_id":"entity (required)","message":"text (required)"'
        in offered(home)
    )
    assert "no such entity" not in home.told(0)
    assert spoken == [(["media_player.kitchen"], "Post!")]

    ask, trigger = await admin(), {"id": "say", "prompt": "Say.", "event_type": "say"}
    grant = {"service": "tts.speak", "entity_id": ["tts.home"]}
    refused = await ask("save", trigger=trigger, grants=[grant], ask=False)
    assert "media_player" in refused["error"]["message"]
    grant["entity_id"].append("media_player.kitchen")
    await ask("save", trigger=trigger, grants=[grant], ask=False)
    data = {"media_player_entity_id": "media_player.kitchen", "message": "Hi"}
    home.brain.say(
        act("tts.speak", "media_player.kitchen", message="Hi"),
        act("tts.speak", "tts.home", **data),
    )
    await home.fire("say")
    assert "Its target can be: tts.home" in str(home.brain.requests[-1])
    assert spoken[1:] == [(["media_player.kitchen"], "Hi")]


async def test_the_model_is_told_the_homes_language(hass, home):
    hass.config.language = "de"
    await cook(home, "anything_odd")
    await home.move_to("2026-01-14T13:00:01")
    assert "Write titles and messages in German" in offered(home)


async def test_one_message_at_six(home):
    await home.set("sensor.door_battery", "9", device_class="battery")
    await home.set("update.router", "on")
    await home.set("light.porch", "unavailable")
    await home.set("switch.pump", "unavailable")
    blocks = (text for key, text in RECIPES.items() if key.startswith("digest_"))
    entries = "".join(f"- {indent(text, '  ')[2:]}" for text in blocks)
    await home.start(f"timezone: US/Pacific\ntriggers:\n{entries}")
    await home.advance(3601)
    await home.set("switch.pump", "off")
    await home.move_to("2026-01-14T18:00:01")

    [message] = await home.phone()
    assert sorted(line[6:] for line in message["message"].split("\n")) == [
        "Devices offline: porch is unavailable.",
        "Low batteries: door battery is 9.",
        "Updates: router can be updated.",
    ]
    assert (home.repairs(), home.brain.requests) == ({}, [])


async def test_water_week(recorder_mock, home):
    await add_meter(home, "sensor.water_meter", lambda start: 10 + 5 * (start.day > 6))
    await cook(home, "water_week")
    read = call("history", entity_id="sensor.water_meter", hours=168)
    home.brain.say(read, notify("You have used more water than usual."))
    await home.action("fire", trigger_id="water_week")

    assert "Usual for the same hours" in home.told()
    assert texts(await home.phone()) == ["You have used more water than usual."]


async def test_an_automation_speaks_the_answer_to_its_question(hass, home):
    page = (ROOT / "docs/talking-back.md").read_text()
    [text] = re.findall(r"```yaml\n(- alias.*?)```", page, re.DOTALL)
    spoken = async_mock_service(hass, "tts", "speak")
    await home.start([])
    config = {"automation": yaml.safe_load(text)}
    assert await async_setup_component(hass, "automation", config)
    home.brain.say("All is shut.")
    await home.move_to("2026-01-14T22:30:01")

    assert [one.data["message"] for one in spoken] == ["All is shut."]
    assert await home.phone() == []
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, True)
