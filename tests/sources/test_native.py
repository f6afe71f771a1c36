"""Home Assistant's own triggers and conditions, each beside an automation."""

from collections import Counter
import json
from textwrap import indent

import pytest
from pytest_homeassistant_custom_component.common import (
    async_capture_events,
    async_fire_mqtt_message,
)
import yaml

from homeassistant.core import CoreState
from homeassistant.setup import async_setup_component
from tests.acting import DOOR, ON, act, furnish
from tests.home import POLICY, hook
from tests.tools.world import add_calendar

TRIGGERS = [
    "{trigger: state, entity_id: light.hall, to: 'on'}",
    "{trigger: state, entity_id: light.hall, to: 'on', for: {minutes: 2}}",
    "{platform: state, entity_id: light.hall, not_to: ['on']}",
    "{trigger: state, entity_id: light.hall, attribute: brightness, to: 200}",
    "{trigger: numeric_state, entity_id: sensor.heat, above: 25.5}",
    "{trigger: numeric_state, entity_id: sensor.heat, below: sensor.low, for: 0:01:00}",
    "{trigger: template, value_template: \"{{ states('sensor.heat') | float > 28 }}\"}",
    "{trigger: time, at: '12:30:00'}",
    "{trigger: time_pattern, hours: /3}",
    "{trigger: sun, event: sunset, offset: '-01:00:00'}",
    "{trigger: event, event_type: knock, event_data: {times: 2, loud: yes}}",
    "{trigger: zone, entity_id: person.ada, zone: zone.shop, event: enter}",
    "{trigger: calendar, entity_id: calendar.bins, event: start, offset: '-00:30:00'}",
    "{trigger: mqtt, topic: frigate/+, payload: person}",
    "{trigger: tag, tag_id: abc}",
    "{trigger: persistent_notification, update_type: added}",
    "{trigger: light.turned_on, target: {entity_id: light.hall}}",
    "{trigger: door.opened, target: {entity_id: binary_sensor.door}}",
    "{trigger: calendar.event_ended, target: {entity_id: calendar.bins}}",
    "[{trigger: event, event_type: knock}, {trigger: tag, enabled: no, tag_id: abc}]",
]
CONDITIONS = [
    "{condition: state, entity_id: light.hall, state: 'on'}",
    "{condition: state, entity_id: light.hall, state: 'on', for: 60}",
    "{condition: numeric_state, entity_id: sensor.heat, above: 25}",
    "{condition: time, after: '13:00:00', weekday: [wed]}",
    "{condition: sun, after: sunset}",
    "{condition: zone, entity_id: person.ada, zone: zone.shop}",
    "'{{ trigger.event.data.times == 2 }}'",
    "{condition: trigger, id: second}",
    "{or: [{condition: light.is_on, target: {entity_id: light.hall}}, '{{ false }}']}",
    "{not: [{condition: state, entity_id: binary_sensor.door, state: 'on'}]}",
]
TWO = "[{trigger: event, event_type: knock}, {trigger: tag, tag_id: abc, id: second}]"
BLOCKS = [f"triggers: {one}" for one in TRIGGERS] + [
    f"trigger: {TWO}\ncondition: {one}" for one in CONDITIONS
]


def file_of(blocks):
    entries = (
        indent(f"id: t{n}\nprompt: Look.\n{one}", "  ") for n, one in enumerate(blocks)
    )
    return "triggers:\n" + "\n".join(f"- {one[2:]}" for one in entries)


async def calm(home):
    await home.set("light.hall", "off")
    await home.set("sensor.heat", "22")
    await home.set("binary_sensor.door", "off", device_class="door")
    await home.set("person.ada", "not_home", latitude=5, longitude=5, in_zones=[])


async def stir(home):
    await home.fire("knock", {"times": 1})
    await home.set("light.hall", "on", brightness=200)
    await home.set("sensor.heat", "30")
    await home.set("binary_sensor.door", "on", device_class="door")
    await home.set(
        "person.ada", "Shop", latitude=1, longitude=1, in_zones=["zone.shop"]
    )
    await home.fire("tag_scanned", {"tag_id": "abc"})
    async_fire_mqtt_message(home.hass, "frigate/door", "person")
    await home.hass.services.async_call(
        "persistent_notification", "create", {"message": "Hi"}
    )
    await home.set("sensor.heat", "10")
    await home.advance(130)
    await home.set("sensor.heat", "26")
    await home.fire("knock", {"times": 2, "loud": True})
    await calm(home)


@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_each_fires_as_an_automation_does_across_a_reload(hass, home, mqtt_mock):
    for domain in ("persistent_notification", "sun"):
        assert await async_setup_component(hass, domain, {})
    await add_calendar(hass, "Bins", ("Paper", "2026-01-14T14:00", "2026-01-14T14:20"))
    await home.set(
        "zone.shop", "0", latitude=1, longitude=1, radius=100, friendly_name="Shop"
    )
    await home.set("sensor.low", "15")
    await calm(home)
    automations = [
        yaml.safe_load(one)
        | {"mode": "queued", "actions": {"event": "ran", "event_data": {"id": f"t{n}"}}}
        for n, one in enumerate(BLOCKS)
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})
    ran = async_capture_events(hass, "ran")
    await home.start(file_of(BLOCKS))
    assert home.repairs() == {}

    await stir(home)
    await home.restart()
    for _ in range(32):
        await home.advance(600)
    await home.set("light.hall", "on")
    home.write("triggers.yaml", file_of([*BLOCKS, "event_type: other"]))
    await home.reload()
    await stir(home)

    assert Counter(home.fired()) == Counter(event.data["id"] for event in ran)
    assert {*home.fired()} == {f"t{n}" for n in range(len(BLOCKS))}
    skipped = {
        e["trigger_id"]
        for e in home.events("trigger.skipped")
        if e["payload"]["reason"] == "condition"
    }
    assert len(skipped) == len(CONDITIONS)


@pytest.mark.parametrize(
    ("block", "line", "words"),
    [
        ("triggers:\n- trigger: sunn", 5, "Invalid trigger 'sunn'"),
        (
            "triggers:\n- trigger: state\n  entity_id: light.hall\n  to: on",
            7,
            "number 1, that Home Assistant does not accept",
        ),
        ("triggers: {trigger: event, event_type: '*'}", 4, "without end"),
        ("cron: 0 7 * * *\ncondition:\n- condition: state", 6, "lacks “entity"),
        ("trigger: state", 4, "under triggers:"),
        ("triggers: [{trigger: time, at: !secret no}]", 4, "names a secret"),
        ("triggers: [{trigger: state, entity_id: light.hal}]", 4, "mean light.hall?"),
        (
            "triggers: [{trigger: state, entity_id: light.hall, to: 'On'}]",
            4,
            "never On",
        ),
        (
            "event_type: x\nconditions: \"{{ is_state('light.hal', 'on') }}\"",
            5,
            "mean light.hall?",
        ),
        ("triggers: [{trigger: time, at: '7:00', enabled: false}]", None, "disabled"),
        ("triggers: [{trigger: mqtt, topic: a}]", None, "MQTT"),
    ],
)
async def test_a_block_that_would_do_nothing_gives_a_repair(home, block, line, words):
    await home.set("light.hall", "off")
    await home.start(file_of([block]))
    [text] = home.repairs().values()
    assert words.lower() in text.replace("\\", "").lower()
    assert not line or f"line {line}" in text

    home.write("triggers.yaml", file_of(["triggers: {trigger: event, event_type: x}"]))
    await home.reload()
    await home.fire("x")
    assert (home.repairs(), home.fired()) == ({}, ["t0"])


@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_it_attaches_once_its_integration_is_there(home, mqtt_mock_entry):
    await home.start(file_of(["triggers: {trigger: mqtt, topic: a}"]))
    assert "not_listening:trigger t0" in home.repairs()
    home.write("../configuration.yaml", "")
    await mqtt_mock_entry()
    await home.settle()
    async_fire_mqtt_message(home.hass, "a", "b")
    await home.settle()
    assert (home.repairs(), home.fired()) == ({}, ["t0"])


async def test_it_hears_the_start_and_not_the_states_before_it(hass, home):
    hass.set_state(CoreState.not_running)
    await home.start(
        file_of(
            [
                "triggers: {trigger: homeassistant, event: start}",
                f"triggers: {TRIGGERS[0]}",
            ]
        )
    )
    await home.set("light.hall", "on")
    await hass.async_start()
    await home.settle()
    assert home.fired() == ["t0"]


async def test_a_condition_that_fails_lets_a_webhook_pass_and_says_so(home):
    await home.set("sensor.heat", "warm")
    hot = {"condition": "numeric_state", "entity_id": "sensor.heat", "above": 25}
    await home.start([hook(conditions=[hot])])
    await home.post()
    assert "condition could not be evaluated" in home.told()
    await home.set("sensor.heat", "20")
    assert await (await home.post()).json() == {"skipped": "condition"}


async def test_it_does_not_fire_on_its_own_change(home):
    block = {"trigger": "state", "entity_id": DOOR}
    await furnish(
        home,
        triggers=[
            {"id": "t", "prompt": "Go.", "triggers": block, "allowed_services": ON}
        ],
    )
    home.brain.say(act())
    await home.action("fire", trigger_id="t")
    assert [one["reason"] for one in home.payloads("trigger.skipped")] == ["own_change"]


async def test_its_data_shows_no_hidden_entity_or_secret(hass, home):
    await add_calendar(
        hass, "Diary_zq", ("Tryst_zq", "2026-01-14T12:05", "2026-01-14T12:10")
    )
    await home.set("sensor.safe_zq", "1")
    blocks = [
        "{trigger: state, entity_id: sensor.safe_zq}",
        "{trigger: event, event_type: state_changed, "
        "event_data: {entity_id: sensor.safe_zq}}",
        "{trigger: template, value_template: \"{{ states('sensor.safe_zq') > '1' }}\"}",
        "{trigger: calendar, entity_id: calendar.diary_zq}",
        "{trigger: webhook, webhook_id: key_zq, local_only: false}",
    ]
    policy = f"{POLICY}\nhidden_entities: ['*.*_zq']"
    await home.start(file_of(f"triggers: {one}" for one in blocks), policy)
    await home.set("sensor.safe_zq", "ajar_zq", friendly_name="Safe_zq")
    await home.post("key_zq", {"door": "open"}, route="/api/webhook/{}")
    await home.advance(300)
    assert len({*home.fired()}) == len(blocks)
    assert "_zq" not in str(home.brain.requests)
    assert '\\"door\\": \\"open\\"' in json.dumps(home.brain.requests)
