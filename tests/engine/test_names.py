"""A name that fits nothing in the home gives a Repair, with its place and its fix."""

import json
from random import Random
import re
from string import ascii_lowercase

import pytest

from homeassistant.helpers import area_registry as ar, entity_registry as er
from tests.acting import DOOR, LAMP, ON, OPEN, furnish, rule
from tests.home import hook
from tests.test_panel import ask

LEAK = "binary_sensor.leak"


@pytest.fixture
async def house(home):
    await home.set(LEAK, "off", device_class="moisture")
    await home.set("sensor.power", "5", unit_of_measurement="W")
    await home.set("sensor.washer", "idle", options=["idle", "washing"])
    await home.set("device_tracker.phone", "unavailable")
    await furnish(home)

    async def save(name, text):
        home.write(name, text)
        await home.reload()
        return " ".join(home.repairs().values())

    return save


def denial(when):
    return f"rules:\n{rule('deny', when=when)}"


async def test_the_policy_is_checked(house):
    for text, fix in {
        denial('"input_boolean.dor" in action.entities'): f"Did you mean {DOOR}?",
        denial('"input_boolean.Door" in action.entities'): f"Did you mean {DOOR}?",
        denial('"input_boolean.d*" in action.entities'): "letter by letter",
        denial(f'action.entities == "{DOOR}"'): "is a list",
        denial('action.entities[0] == "input_boolean.dor"'): DOOR,
        denial('action.entities | select("in", ["a.b"]) | list != []'): "a.b",
        denial('action.name == "input_boolean.trun_on"'): ON,
        denial('trigger.id in ["hok"]'): "Did you mean hook?",
        denial(f'is_state("{LEAK}", "wet")'): "Did you mean on?",
        denial(f'states("{LEAK}") == "On"'): "Did you mean on?",
        f"rules:\n{rule('deny', actions=DOOR)}": "is an entity",
        f"rules:\n{rule('deny', actions='input_bolean.*')}": "input_boolean.*?",
        "hidden_entities:\n- device_traker.*": "Did you mean device_tracker.*?",
        "allowed_services:\n- input_boolean.turn_of": "input_boolean.turn_off?",
        f"allowed_services:\n- {{service: {ON}, target: {{entity_id: a.b}}}}": "a.b",
        f"allowed_services:\n- {{service: {ON}, target: {{area_id: hal}}}}": "no area",
    }.items():
        found = await house("policy.d/more.yaml", text)
        assert "policy.d/more.yaml, line 2: " in found, text
        assert fix in found.replace("\\", ""), text


async def test_the_triggers_are_checked(house, home):
    for keys, fix in {
        "device_class: leak": "Did you mean moisture?",
        "alert: {message: Hi, clear: true}\n  event_type: a": "clear does nothing",
        f"to: Detected\n  entity_id: {LEAK}": "Did you mean on?",
        "to: true\n  device_class: moisture": "Did you mean on?",
        "from: washng\n  entity_id: sensor.washer": "Did you mean washing?",
        "to: high\n  entity_id: sensor.power": "it can be a number",
        f"above: 1\n  entity_id: {LEAK}": "never a number",
        "entity_id: binary_sensor.*_laek": "Nothing matches",
        "device_class: moisture\n  entity_id: sensor.*": "No entity has both",
        "allowed_services: input_boolean.toggel\n  event_type: a": "toggle?",
        "when: event.new_state.state > 5000\n  entity_id: sensor.power": "| float",
        f"when: event.new_stat.state == 'on'\n  entity_id: {LEAK}": "new_state?",
        f"when: event.new_state.state == 'wet'\n  entity_id: {LEAK}": "mean on?",
        "name: Sensor #3\n  event_type: a": "ends at the #",
        "above: 1.000\n  entity_id: sensor.power": "Write 1000 for thousands",
    }.items():
        text = f"triggers:\n- {keys}\n  id: a\n  prompt: b"
        found = await house("triggers.yaml", text)
        assert "triggers.yaml, line 2: " in found, keys
        assert fix in found.replace("\\", ""), keys
        assert (await home.reload())["armed"] == ["a"]
    assert "sensor.power?" in await house(
        "triggers.yaml", [hook(prompt="Is sensor.powr up?")]
    )


async def test_what_is_sound_gives_none(house):
    text = f"""
    triggers:
    - {{id: a, entity_id: device_tracker.*, to: [home, unknown], prompt: a.txt}}
    - id: b
      entity_id: [sensor.power, sensor.washer]
      to: [5, Washing]
      above: 1.0000
      when: event.new_state.state | float > 1 and "pow" in event.entity_id
      prompt: Use {ON}  # a comment
      alert: {{message: "Sensor #3"}}
    """
    assert await house("triggers.yaml", text) == ""


@pytest.mark.parametrize(
    "name", ["policy.yml", "policy.d/old/a.yaml", "triggers.yaml.txt"]
)
async def test_a_file_that_is_not_read_is_named(home, name):
    await home.start([hook()])
    home.write(name, "rules: []")
    await home.advance(5)
    assert list(home.repairs()) == [f"unread_file:{name}"]

    (home.folder / name).unlink()
    await home.advance(5)
    assert home.repairs() == {}


async def test_a_file_with_only_a_zone_keeps_the_last_triggers(house, home):
    assert "triggers: key" in await house("triggers.yaml", "timezone: UTC")
    assert (await home.post()).status == 202


async def test_one_wrong_letter_or_one_rename_always_gives_a_repair(hass, house, home):
    rng, registry = Random(13), er.async_get(hass)
    ar.async_get(hass).async_create("hall")
    for round_ in range(40):
        made = [
            registry.async_get_or_create(
                "binary_sensor", "test", f"{round_}{n}"
            ).entity_id
            for n in "abcd"
        ]
        kind = rng.choice(["door", "smoke", "moisture"])
        for entity_id in made:
            hass.states.async_set(entity_id, "off", {"device_class": kind})
        hidden, denied, watched, read = made
        when = f"'<{denied}>' in action.entities and trigger.id == '<mine>'"
        files = {
            "policy.yaml": {
                "hidden_entities": [f"<{hidden}>", "<device_tracker>.*"],
                "allowed_services": [
                    {
                        "service": f"<{ON}>",
                        "target": {"entity_id": f"<{LAMP}>", "area_id": "<hall>"},
                    }
                ],
                "rules": [
                    {
                        "name": "r",
                        "actions": ["<input_boolean>.*"],
                        "verdict": "deny",
                        "when": when,
                    }
                ],
            },
            "triggers.yaml": {
                "triggers": [
                    {
                        "id": "mine",
                        "prompt": "Look.",
                        "entity_id": f"<{watched}>",
                        "device_class": f"<{kind}>",
                        "to": "<off>",
                        "when": f"is_state('<{read}>', '<off>')",
                        "allowed_services": [f"<{ON}>"],
                    }
                ]
            },
        }
        texts = {name: json.dumps(content) for name, content in files.items()}
        for name, text in texts.items():
            found = await house(name, re.sub("[<>]", "", text))
        assert found == ""
        if round_ % 4:
            name, text = rng.choice(list(texts.items()))
            mark = rng.choice(list(re.finditer("<[^>]*>", text)))
            at = rng.randrange(mark.start() + 1, mark.end() - 1)
            # The entities of one round differ only in their last letter, a to d.
            letter = rng.choice(ascii_lowercase[4:].replace(text[at], ""))
            wrong = text[:at] + letter + text[at + 1 :]
            assert await house(name, re.sub("[<>]", "", wrong)), wrong
        else:
            old = rng.choice(made)
            registry.async_update_entity(old, new_entity_id=f"{old}_new")
            hass.states.async_remove(old)
            await home.advance(5)
            assert old in " ".join(home.repairs().values())


async def test_a_warning_shows_on_the_card(home, hass_ws_client):
    await furnish(home, OPEN, when="is_state('input_boolean.dor', 'on')")
    [card] = (await ask(await hass_ws_client(), "overview"))["triggers"]

    assert DOOR in card["warnings"][0]
