"""The devices and entities, as they follow the file and the runs."""

import pytest

from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import device_registry as dr, entity_registry as er
from tests.acting import act, furnish, state
from tests.home import hook, notify

TICK = {"id": "tick", "prompt": "Look.", "cron": "0 * * * *", "timezone": "UTC"}
SWITCH, HUB = "switch.caesar_hook", "switch.caesar_proactive"


async def use(home, service, entity_id):
    await home.hass.services.async_call(
        entity_id.partition(".")[0], service, {"entity_id": entity_id}, blocking=True
    )
    await home.settle()


async def edit(home, triggers):
    home.write("triggers.yaml", triggers)
    await home.reload()
    await home.settle()


def registered(home):
    entry_id = home.entry.entry_id
    entries = er.async_entries_for_config_entry(er.async_get(home.hass), entry_id)
    assert {e.entity_id for e in entries} == set(home.hass.states.async_entity_ids())
    return {e.unique_id.removeprefix(f"{entry_id}:"): e.entity_id for e in entries}


def devices(home):
    registry = dr.async_get(home.hass)
    found = dr.async_entries_for_config_entry(registry, home.entry.entry_id)
    return sorted(device.name for device in found)


async def test_entities_follow_the_file_and_leave_no_orphan(home):
    await home.start([TICK])
    assert registered(home) == {
        "proactive:armed": HUB,
        "proactive:brain_problem": "binary_sensor.caesar_proactive_brain_problem",
        "proactive:delivery_problem": "binary_sensor.caesar_proactive_delivery_problem",
        "proactive:open_incidents": "sensor.caesar_proactive_open_incidents",
        "proactive:runs_today": "sensor.caesar_proactive_runs_today",
        "proactive:tokens_today": "sensor.caesar_proactive_tokens_today",
        "tick:armed": "switch.caesar_tick",
        "tick:run": "button.caesar_tick_run",
        "tick:last_outcome": "sensor.caesar_tick_last_outcome",
        "tick:next_run": "sensor.caesar_tick_next_run",
    }
    await edit(home, [hook("tick", name="Renamed"), hook()])
    assert "tick:next_run" not in registered(home)
    assert devices(home) == ["CAESAR Proactive", "Hook", "Renamed"]
    await edit(home, [TICK])
    assert len(registered(home)) == 10
    assert state(home, "sensor.caesar_tick_next_run") == "2026-01-14T21:00:00+00:00"
    await edit(home, [TICK, hook()])
    assert state(home, SWITCH) == "on"


async def test_a_typo_costs_a_trigger_neither_its_switch_nor_its_setting(home):
    await home.start([hook()])
    await use(home, "turn_off", SWITCH)
    await edit(home, [hook(typo=1)])
    assert state(home, SWITCH) == "unavailable"
    await home.restart()
    await edit(home, [hook()])
    assert state(home, SWITCH) == "off"


@pytest.mark.parametrize("switch", [SWITCH, HUB])
async def test_a_switch_disarms_across_a_restart(home, switch):
    await home.start([hook()])
    await use(home, "turn_off", switch)
    await home.restart()
    assert (state(home, switch), (await home.post()).status) == ("off", 404)
    await use(home, "turn_on", switch)
    assert (state(home, switch), (await home.post()).status) == ("on", 202)


async def test_a_trigger_that_the_file_disables_cannot_be_switched_on(home):
    await home.start([hook(enabled=False)])
    with pytest.raises(ServiceValidationError, match="enabled: false"):
        await use(home, "turn_on", SWITCH)
    assert state(home, SWITCH) == "off"


async def test_sensors_show_the_runs_and_start_again_at_midnight(home):
    def shown():
        return [
            state(home, entity_id)
            for entity_id in (
                "sensor.caesar_hook_last_outcome",
                "sensor.caesar_proactive_runs_today",
                "sensor.caesar_proactive_tokens_today",
                "binary_sensor.caesar_proactive_brain_problem",
            )
        ]

    await home.start([hook()])
    home.brain.say(400, notify())
    await home.post()
    assert shown() == ["error", "1", "0", "on"]
    await use(home, "press", "button.caesar_hook_run")
    assert shown() == ["notified", "2", "104", "off"]
    await home.restart()
    await home.move_to("2026-01-15T00:00:06")
    assert shown() == ["notified", "0", "0", "off"]


async def test_audit_events_name_a_renamed_switch(home, entity_registry):
    await home.start([hook()])
    entity_registry.async_update_entity(SWITCH, new_entity_id="switch.mine")
    await home.post()
    assert home.events("trigger.fired")[0]["entity_id"] == "switch.mine"


async def test_our_entities_fire_no_trigger(home):
    await home.start([hook(), {"id": "all", "prompt": "Look.", "entity_id": "*.*"}])
    await home.post()
    assert home.fired() == ["hook"]


async def test_the_brain_cannot_disarm_a_trigger_even_through_a_script(home):
    step = {"action": "switch.turn_off", "target": {"entity_id": HUB}}
    both = ["script.quiet", "switch.turn_off"]
    scripts = {"quiet": {"sequence": [step]}}
    policy = f"allowed_services: {both}"
    await furnish(home, policy, scripts=scripts, allowed_services=both)
    home.brain.say([act("script.quiet", {}), act("switch.turn_off", SWITCH)])
    await home.post()
    assert len(home.events("tool.called")) == 1
    assert (state(home, HUB), state(home, SWITCH)) == ("on", "on")
