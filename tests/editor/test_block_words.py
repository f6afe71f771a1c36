"""Home Assistant's own triggers and conditions are said with all that they hold."""

from itertools import product
import re

import pytest

from custom_components.caesar_proactive.config.naming import Naming
from custom_components.caesar_proactive.panel import views
from custom_components.caesar_proactive.sources import conditions
from custom_components.caesar_proactive.sources.block_words import condition_words
from homeassistant.helpers import condition, translation
from homeassistant.setup import async_setup_component

DOOR = "binary_sensor.door"
HEAT = "sensor.heat"
IS_OPEN = {"condition": "state", "entity_id": DOOR, "state": "on"}


@pytest.fixture
async def summary(home, admin):
    assert await async_setup_component(home.hass, "binary_sensor", {})
    await translation.async_load_integrations(home.hass, {"sun"})
    await home.set(DOOR, "off", friendly_name="Door", device_class="door")
    await home.set(HEAT, "20", friendly_name="Heat", unit_of_measurement="°C")
    await home.start([])
    ask = await admin()

    async def summarize(**trigger):
        found = await ask("check", trigger={"name": "T", **trigger})
        return found.get("summary") or pytest.fail(str(found["error"]))

    return summarize


TRIGGERS = {
    "At sunset, 30 minutes ahead": {
        "trigger": "sun",
        "event": "sunset",
        "offset": "-00:30:00",
    },
    "On “Sunset”, 1 hour ahead": {
        "trigger": "sun.sunset",
        "options": {"offset": {"hours": 1}},
    },
    "At 07:00 and 19:30:15, on Monday": {
        "trigger": "time",
        "at": ["07:00:00", "19:30:15"],
        "weekday": "mon",
    },
    "When Door becomes Open, and stays so for 5 minutes": {
        "platform": "state",
        "entity_id": DOOR,
        "to": "on",
        "for": {"minutes": 5},
    },
    "When Door changes (not to: unavailable)": {
        "trigger": "state",
        "entity_id": DOOR,
        "not_to": "unavailable",
    },
    "When Heat goes below 3 °C": {
        "trigger": "numeric_state",
        "entity_id": HEAT,
        "below": 3,
    },
    "On “time pattern” (minutes: /45)": {"trigger": "time_pattern", "minutes": "/45"},
    "On “webhook”": {"trigger": "webhook", "webhook_id": "a-secret-of-some-length"},
    "On “temperature.crossed threshold” on Heat (threshold: above 25 °C)": {
        "trigger": "temperature.crossed_threshold",
        "target": {"entity_id": HEAT},
        "options": {
            "threshold": {
                "type": "above",
                "value": {"number": 25, "unit_of_measurement": "°C"},
            }
        },
    },
    "When an event in calendar.bins ends, 2 hours later": {
        "trigger": "calendar",
        "entity_id": "calendar.bins",
        "event": "end",
        "offset": "02:00:00",
    },
    "When person.ben leaves zone.work": {
        "triggers": [
            {
                "trigger": "zone",
                "entity_id": "person.ben",
                "zone": "zone.work",
                "event": "leave",
            }
        ]
    },
    "When this becomes true: {{ now().day == 1 }}, and stays so for 1 hour": {
        "trigger": "template",
        "value_template": "{{ now().day == 1 }}",
        "for": "01:00:00",
    },
    "At Heat, 10 minutes ahead": {
        "trigger": "time",
        "at": {"entity_id": HEAT, "offset": "-00:10:00"},
    },
    "When Door goes above Heat (attribute: angle)": {
        "trigger": "numeric_state",
        "entity_id": DOOR,
        "attribute": "angle",
        "above": HEAT,
    },
    "On the event ring (event data: button 2)": {
        "trigger": "event",
        "event_type": "ring",
        "event_data": {"button": 2},
    },
}
CONDITIONS = {
    "Door is Open, and has been for 1 minute": IS_OPEN | {"for": 60},
    "it is not so that (Door is Open)": {"not": [IS_OPEN]},
    "(Door is Open or Heat is above 25 °C)": {
        "condition": "or",
        "conditions": [
            IS_OPEN,
            IS_OPEN | {"enabled": False},
            {"condition": "numeric_state", "entity_id": HEAT, "above": 25},
        ],
    },
    "it is between 22:00 and 06:00 and the day is Saturday or Sunday": {
        "condition": "time",
        "after": "22:00:00",
        "before": "06:00:00",
        "weekday": ["sat", "sun"],
    },
    "(it is after sunset, 1 hour ahead or it is before sunrise)": {
        "condition": "sun",
        "after": "sunset",
        "after_offset": "-01:00:00",
        "before": "sunrise",
    },
    "person.ben is in zone.work": {
        "condition": "zone",
        "entity_id": "person.ben",
        "zone": "zone.work",
    },
    "(Door is Open and it is before 06:00)": {
        "condition": [IS_OPEN, {"condition": "time", "before": "06:00:00"}]
    },
    "the number of people in zone.home is below 1": {
        "condition": "numeric_state",
        "entity_id": "zone.home",
        "below": 1,
    },
    "{{ now().day == 1 }}": "{{ now().day == 1 }}",
}


async def test_each_trigger_has_its_time_offset_limit_or_state(summary):
    starts = (await summary(triggers=list(TRIGGERS.values())))["starts"]
    assert starts.split("\n") == list(TRIGGERS)


async def test_each_condition_says_what_must_hold(summary):
    for words, block in CONDITIONS.items():
        assert (await summary(manual=True, conditions=[block]))["only_if"] == words


async def test_a_triggers_id_is_asked_only_of_home_assistants_own(summary, admin):
    asks = {"conditions": [{"condition": "trigger", "id": "dusk"}]}
    dusk = {"trigger": "sun", "event": "sunset", "id": "dusk"}
    assert (await summary(triggers=[dusk], **asks))["only_if"].endswith("by dusk")
    found = await (await admin())("check", trigger={"entity_id": DOOR, **asks})
    assert "Write them under triggers" in found["error"]["message"]


def as_python(words):
    """Read the words as a reader would, in a home whose states are `a` and `b`."""
    for said, meant in {
        "it is not so that": "not",
        "is above": ">",
        "is below": "<",
        " is ": " == ",
    }.items():
        words = words.replace(said, meant)
    return re.sub(r"== (\d) or (\d)", r"in (\1, \2)", words)


async def test_the_words_of_nested_conditions_hold_exactly_when_they_do(hass):
    both = ["sensor.a", "sensor.b"]
    leaves = [
        {"condition": "state", "entity_id": "sensor.a", "state": ["0", "2"]},
        {"condition": "state", "entity_id": both, "state": "1"},
        {"condition": "state", "entity_id": both, "state": "1", "match": "any"},
        {"condition": "numeric_state", "entity_id": "sensor.b", "above": 0, "below": 2},
    ]
    for joiner, left, right in product(["and", "or", "not"], leaves, leaves):
        [block] = await conditions.validated(hass, [{joiner: [left, right]}])
        checker = await condition.async_from_config(hass, block)
        for a, b in product(range(3), repeat=2):
            hass.states.async_set("sensor.a", a)
            hass.states.async_set("sensor.b", b)
            [words] = condition_words([{joiner: [left, right]}], Naming(hass, {}))
            said = eval(as_python(words), {"a": a, "b": b})
            assert said == checker.async_check(), (words, a, b)
        checker.async_unload()


async def test_a_trigger_that_has_no_words_spoils_only_its_card(
    home, admin, monkeypatch
):
    def summary(trigger, *_args, **_kwargs):
        return {"starts": {"plain": "Now"}[trigger.id]}

    monkeypatch.setattr(views, "summary", summary)
    await home.start([{"id": key, "manual": True} for key in ("odd", "plain")])
    odd, plain = (await (await admin())("overview"))["triggers"]
    assert "cannot put this trigger into words" in odd["warnings"][0]
    assert (plain["summary"], plain["warnings"]) == ({"starts": "Now"}, [])
