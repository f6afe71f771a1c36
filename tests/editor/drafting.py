"""A small home, and the answers that a model gives about sentences."""

from homeassistant.setup import async_setup_component
from tests.home import POLICY

FREEZER = "sensor.freezer"
DOOR = "binary_sensor.front_door"
WINDOW = "binary_sensor.office_window"
HOME = {
    FREEZER: ("-19", "temperature", "°C"),
    "sensor.house_power": ("300", "power", "W"),
    DOOR: ("off", "door", None),
    WINDOW: ("off", "window", None),
    "binary_sensor.attic_window": ("off", "window", None),
    "alarm_control_panel.alarm": ("disarmed", None, None),
    "switch.heater": ("off", None, None),
    "person.anna": ("home", None, None),
    "sensor.secret_freezer": ("-19", "temperature", "°C"),
}
COLD = "Tell me if the freezer is warmer than -12 for 30 minutes"


async def furnish(home):
    for domain in ("binary_sensor", "switch", "alarm_control_panel"):
        assert await async_setup_component(home.hass, domain, {})
    for entity_id, (state, kind, unit) in HOME.items():
        await home.set(entity_id, state, device_class=kind, unit_of_measurement=unit)
    old = {"id": "old", "prompt": COLD, "entity_id": FREEZER}
    await home.start([old], f"{POLICY}\nhidden_entities: [sensor.secret_*]")


def part(words, **keys):
    """Return a part. A key that is a word of Python's has an underscore after it."""
    return {key.rstrip("_"): value for key, value in keys.items()} | {"words": words}


def limit(words, device, is_, value, unit):
    return part(words, if_=device, is_=is_, value=value, unit=unit)


OPENS = part("the front door opens", if_="front door", becomes="open")
WARM = limit("Tell me if the freezer is warmer than -12", "freezer", "above", -12, "°C")
LASTS = part("for 30 minutes", for_=30, unit="minutes")


async def draft(home, *parts, text=None, again=None, **more):
    """Draft the sentence that the parts make up, unless `text` is another."""
    text = text or " ".join(one.get("words") or one["note"] for one in parts)
    home.brain.say({"parts": parts}, {"parts": again or parts})
    found = await home.action("draft", text=text, **more)
    home.brain.forget()
    assert found["trigger"]["prompt"] == (COLD if "trigger_id" in more else text)
    own = ("id", "name", "prompt", "alert")
    found["keys"] = {k: v for k, v in found["trigger"].items() if k not in own}
    return found
