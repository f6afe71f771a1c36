"""An edit, a typo or its mending loses nothing, at any moment."""

import json
import logging

import pytest

from tests.acting import ON, act, furnish, state
from tests.home import DOMAIN, QUIET, Held, call, hook
from tests.test_config_flow import set_options
from tests.test_entities import HUB, SWITCH, edit, use

SOUND = json.dumps({"triggers": [hook()]})
SLIPS = {
    "key": [hook(promt="Look.")],
    "id": [hook("hok")],
    "no id": [{"di": "hook", "prompt": "Look."}],
    "dash": "triggers:\n  id: hook\n  prompt: Look.",
    "cut": SOUND[:30],
}


async def hold_a_run(home, reply=QUIET):
    home.brain.say(held := Held(reply))
    await home.post(settle=False)
    await held.asked.wait()
    return held


async def edit_meanwhile(home, triggers):
    home.write("triggers.yaml", triggers)
    await home.reload()


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
async def test_entities_work_again_once_a_slip_is_mended(home, slip):
    await home.start([hook()])
    await edit(home, slip)
    await edit(home, [hook()])

    assert state(home, SWITCH) == "on"
    await use(home, "press", "button.caesar_hook_run")
    assert state(home, "sensor.caesar_hook_last_outcome") == "quiet"


@pytest.mark.parametrize("slip", [*SLIPS.values(), [], None])
async def test_a_switch_and_a_snooze_outlast_an_absence(home, slip):
    await home.start([hook()])
    await use(home, "turn_off", SWITCH)
    await home.action("snooze", trigger_id="hook", duration={"days": 40})
    if slip is None:
        await set_options(home, folder="mistyped")
    else:
        await edit(home, slip)
    await home.restart()
    await home.advance(29 * 86400)
    await set_options(home, folder=DOMAIN)
    await edit(home, [hook()])

    switch = home.hass.states.get(SWITCH)
    assert switch.state == "off"
    assert switch.attributes["snoozed_until"]


async def test_an_id_is_forgotten_after_thirty_days(home):
    await home.start([hook()])
    await use(home, "turn_off", SWITCH)
    await edit(home, [])
    await home.advance(20 * 86400)
    await home.restart()
    await home.advance(11 * 86400)
    await home.restart()
    await edit(home, [hook()])

    assert state(home, SWITCH) == "on"


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
async def test_a_waiting_webhook_runs_once_with_the_mended_trigger(home, slip):
    await home.start([hook()])
    held = await hold_a_run(home)
    await home.post(settle=False)
    await edit_meanwhile(home, slip)
    await edit_meanwhile(home, [hook(prompt="Look anew.")])
    await home.idle()
    assert len(home.brain.requests) == 1

    held.release()
    await home.settle()
    assert home.outcomes() == ["quiet", "quiet"]
    assert "Look anew." in home.told()


async def test_a_change_and_a_wait_outlast_a_typo(home):
    def watches(**more):
        both = {"prompt": "Look.", "entity_id": "sensor.a", "to": "on", **more}
        return [
            both | {"id": "now", "entity_id": "sensor.b"},
            both | {"id": "wait", "for_seconds": 60},
        ]

    for entity_id in ("sensor.a", "sensor.b"):
        await home.set(entity_id, "off")
    await home.start(watches())
    await home.set("sensor.a", "on")
    await edit(home, watches(typo=1))
    await home.set("sensor.b", "on")
    await home.advance(61)
    await edit(home, watches())
    await home.advance(1)

    assert home.fired() == ["now", "wait"]


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ([hook()], "trigger.allowed_services"),
        ([], "trigger_stopped"),
        ([hook(allowed_services=[ON], enabled=False)], "trigger_stopped"),
        ([hook(allowed_services=[ON], typo=1)], "trigger_stopped"),
        (SWITCH, "trigger_stopped"),
        (HUB, "trigger_stopped"),
    ],
)
async def test_no_action_starts_once_the_trigger_no_longer_allows_it(
    home, change, rule
):
    await furnish(home)
    held = await hold_a_run(home, act())
    if isinstance(change, str):
        await home.hass.services.async_call(
            "switch", "turn_off", {"entity_id": change}, True
        )
    else:
        await edit_meanwhile(home, change)
    held.release()
    await home.settle()

    assert state(home) == "off"
    assert [denial["rule"] for denial in home.payloads("tool.denied")] == [rule]


async def test_a_run_by_hand_may_act_during_a_pause(home):
    await furnish(home)
    await use(home, "turn_off", HUB)
    home.brain.say(act())
    await home.action("fire", trigger_id="hook")

    assert state(home) == "on"


async def test_a_dry_runs_count_and_the_last_skip_outlast_a_restart(home):
    await home.start([hook(when="false")])
    await home.action("fire", trigger_id="hook", dry_run=True)
    await home.post()
    await home.restart()

    assert state(home, "sensor.caesar_proactive_runs_today") == "1"
    assert (
        home.entry.runtime_data.triggers.runtimes["hook"].last_skip["reason"] == "when"
    )


async def test_the_debug_log_says_why_an_event_did_or_did_not_run(home, caplog):
    caplog.set_level(logging.DEBUG, f"custom_components.{DOMAIN}")
    watch = {"prompt": "Look.", "entity_id": "sensor.x", "to": "on"}
    late = {"time_window": "01:00-02:00"}
    await home.set("sensor.x", "off")
    await home.start(
        [
            watch | {"id": "plain", "cooldown_seconds": 60},
            watch | {"id": "slow", "for_seconds": 60},
            watch | {"id": "late", **late},
            watch | {"id": "idle", "enabled": False},
            {"id": "bell", "prompt": "Look.", "event_type": "bell", **late},
        ]
    )
    home.brain.say(call("state", entity_id="sensor.x"))
    for value in ("on", "unavailable", "off", "on"):
        await home.set("sensor.x", value)
    await home.fire("bell")

    for line in (
        "plain runs as proactive-plain-",
        "plain does not run: cooldown",
        "plain does not run: sensor.x is now off, which does not match",
        "plain does not run: sensor.x is now unavailable, which is no real value",
        "slow does not run: sensor.x is now on, which must last for a while",
        "late does not run: time_window",
        "bell does not run: time_window",
        "idle is disabled",
    ):
        assert line in caplog.text
