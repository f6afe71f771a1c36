"""A trigger's own actions run at once, with no model, and are read back."""

import asyncio
import json

import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.caesar_proactive.util.journal import Journal
from homeassistant.exceptions import HomeAssistantError
from testbed.phones import buttons
from tests.devices import MAINS
from tests.family import ANNA, BEN
from tests.home import POLICY, Held, call, hook, notify
from tests.incidents.test_alarms import WET, alarm, edit, rings
from tests.leaks import BATH, SINK, flap, start_dry

CLOSE = {"action": "valve.close_valve", "target": {"entity_id": MAINS}}
CLOSED = f"{WET}\nMains is closed."


def shutting(alert=None, **fields):
    return alarm(alert, **{"prompt": None, "actions": [CLOSE]} | fields)


def rule(verdict):
    return f"""
        allowed_tools: [notify]
        rules:
          - {{name: valves, actions: [valve.close_valve], verdict: {verdict}}}
    """


async def test_the_valve_closes_with_no_model_and_the_alarm_says_so(
    home, family, valve
):
    valve.is_slow = True
    await start_dry(home, shutting())
    await home.set(SINK, "on")
    assert family.sees(ANNA) == [f"{WET}\nMains is not closed yet."]
    await home.advance(60)
    valve.arrive("close")
    await home.settle()
    assert (family.sees(ANNA), rings(family)) == ([CLOSED], [WET])
    assert (valve.asked, home.brain.requests) == (["close"], [])
    last = home.hass.states.get("sensor.caesar_leak_last_outcome")
    assert (last.state, last.attributes["status"]) == ("acted", "acted")
    assert home.hass.states.get("sensor.caesar_proactive_runs_today").state == "0"


async def test_a_valve_that_stays_open_rings_even_after_got_it(home, family, valve):
    valve.is_deaf = True
    await start_dry(home, shutting())
    await home.set(SINK, "on")
    await family.tap(BEN, "Got it")
    await home.restart()
    await home.advance(31)
    assert rings(family) == [WET, f"{WET}\nMains is NOT closed: it is open."]
    valve.arrive("close")
    await home.settle()
    assert (family.sees(ANNA), len(rings(family))) == ([CLOSED], 2)


async def test_a_later_ring_says_how_the_valve_is_by_then(home, family, valve):
    await start_dry(home, shutting())
    await home.set(SINK, "on")
    valve.arrive("open")
    await home.advance(301)
    assert rings(family)[-1] == f"{WET}\nMains is open."


async def test_one_that_fails_stops_no_other_and_rings(hass, home, family, valve):
    valve.error = HomeAssistantError("No answer")
    after = async_mock_service(hass, "siren", "wail")
    await start_dry(home, shutting(actions=[CLOSE, {"action": "siren.wail"}]))
    await home.set(SINK, "on")
    assert (len(after), len(rings(family))) == (1, 2)
    assert "Failed: “Close valve” on Mains." in family.sees(ANNA)[0]
    assert "Done: siren.wail." in family.sees(ANNA)[0]


async def test_one_that_hangs_holds_the_next_for_ten_seconds(hass, home, family, valve):
    release = asyncio.Event()

    async def hang(_call):
        await release.wait()

    hass.services.async_register("slow", "work", hang)
    await start_dry(home, shutting(actions=[{"action": "slow.work"}, CLOSE]))
    hass.states.async_set(SINK, "on")
    await home.until(lambda: home.events("tool.called")[1:])
    assert valve.asked == []
    home._clock.tick(11)
    await home.until(lambda: valve.asked)
    release.set()
    await home.settle()
    assert family.sees(ANNA) == [f"{CLOSED}\nDone: slow.work."]


async def test_a_failure_is_heard_of_though_there_is_no_alert(home, family, valve):
    valve.is_deaf = True
    await home.start([hook(prompt=None, alert=False, actions=CLOSE, recipients="home")])
    await home.post()
    assert family.said(BEN) == []
    await home.advance(31)
    assert family.said(BEN) == [
        "An action did not work.\nMains is NOT closed: it is open."
    ]


async def test_they_wait_for_no_model_group_or_quiet_hours(home, family, valve, brain):
    slow = shutting(prompt="Look.", critical=False, group_seconds=60)
    top = {"quiet_hours": "11:00-13:00", "timezone": "US/Pacific"}
    await home.set(SINK, "off")
    await home.start(json.dumps(top | {"triggers": [slow]}))
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    assert (valve.asked, brain.requests, family.said(BEN)) == (["close"], [], [])


async def test_the_model_is_told_and_its_words_go_beneath(home, family, valve, brain):
    await start_dry(home, shutting(prompt="Look."))
    brain.say(held := Held(notify("I closed the valve")))
    await home.set(SINK, "on", settle=False)
    await held.asked.wait()
    assert valve.asked == ["close"]
    held.release()
    await home.settle()
    assert "valve.close_valve: done\nvalve.mains (Mains): closed" in home.told(0)
    assert family.sees(ANNA) == [f"{CLOSED}\nI closed the valve"]


async def test_a_hidden_valve_closes_and_stays_hidden(home, family, valve, brain):
    policy = f"{POLICY}\nhidden_entities: [valve.*]"
    await start_dry(home, shutting(prompt="Look."), policy=policy)
    await home.set(SINK, "on")
    assert family.sees(ANNA) == [CLOSED]
    assert "mains" not in home.told(0).lower()
    assert home.repairs() == {}


async def test_the_model_cannot_borrow_one(home, family, valve, brain):
    await start_dry(home, shutting(prompt="Look."))
    again = {"service": "valve.close_valve", "target": MAINS}
    brain.say(call("call_service", **again), call("call_service", **again, is_fixed=1))
    await home.set(SINK, "on")
    assert valve.asked == ["close"]


async def test_they_run_once_for_an_incident(home, family, valve):
    await start_dry(home, shutting(repeat_seconds=600))
    await home.set(SINK, "on")
    await home.restart()
    await home.advance(1300)
    assert valve.asked == ["close"]
    await flap(home, 1)
    assert valve.asked == ["close"] * 2


@pytest.mark.parametrize("limit", [{"max_runs_per_day": 1}, {"cooldown_seconds": 900}])
async def test_no_limit_keeps_an_alarms_valve_open(home, family, valve, brain, limit):
    await start_dry(home, shutting(prompt="Look.", **limit))
    await flap(home, 2)
    assert (valve.asked, len(brain.requests)) == (["close"] * 2, 1)


@pytest.mark.parametrize("is_still_wet", [True, False])
async def test_an_ordinary_triggers_wait_with_its_alert_for_the_cooldown(
    home, family, valve, is_still_wet
):
    await start_dry(
        home, shutting({"clear": True}, critical=False, cooldown_seconds=900)
    )
    await flap(home, 3)
    await home.set(SINK, "on" if is_still_wet else "off")
    await home.restart()
    assert valve.asked == ["close"]
    await home.advance(901)
    assert valve.asked == ["close"] * (1 + is_still_wet)


async def test_a_deny_rule_stops_one_and_is_a_repair(home, family, valve):
    await start_dry(home, shutting(), policy=rule("deny"))
    assert "the rule valves denies it" in home.repairs()["missing_entity:trigger leak"]
    await home.set(SINK, "on")
    assert valve.asked == []
    assert "Not allowed: “Close valve” on Mains" in rings(family)[1]


async def test_a_rule_can_have_one_confirmed(home, family, valve):
    await start_dry(home, shutting(), policy=rule("require_confirm"))
    await home.set(SINK, "on")
    await home.restart()
    [question] = home.payloads("approval.requested")
    assert valve.asked == []
    await home.action("approve", approval_id=question["approval_id"])
    assert valve.asked == ["close"]


@pytest.mark.parametrize("then", ["reload", "restart"])
@pytest.mark.parametrize("was_good", [True, False])
async def test_a_broken_policy_leaves_them_to_the_last_good_one(
    home, family, valve, was_good, then
):
    await start_dry(home, shutting(), policy=POLICY if was_good else "rulez: []")
    home.write("policy.yaml", "rulez: []")
    await getattr(home, then)()
    await home.set(SINK, "on")
    assert valve.asked == ["close"] * was_good


async def test_a_deny_rule_outlasts_a_typo_and_a_restart(home, family, valve):
    await start_dry(home, shutting(), policy=rule("deny"))
    home.write("policy.yaml", "rulez: []")
    await home.restart()
    await home.set(SINK, "on")
    assert valve.asked == []
    assert "your rule “valves”" in family.sees(ANNA)[0]


@pytest.mark.parametrize("critical", [True, False])
async def test_only_an_alarms_run_when_the_disk_refuses(
    home, family, valve, monkeypatch, critical
):
    def refuse(*_):
        raise OSError

    await start_dry(home, shutting(critical=critical))
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "write", refuse)
        await home.set(SINK, "on")
    assert valve.asked == ["close"] * critical
    assert ("Not done" in family.sees(BEN)[0]) != critical


async def test_a_restart_repeats_none_and_finishes_the_rest(hass, home, family, valve):
    calls = []
    release = asyncio.Event()

    async def hang(call):
        calls.append(call)
        await release.wait()

    hass.services.async_register("slow", "work", hang)
    await start_dry(home, shutting(actions=[{"action": "slow.work"}, CLOSE]))
    hass.states.async_set(SINK, "on")
    await home.until(lambda: calls)
    await hass.config_entries.async_reload(home.entry.entry_id)
    release.set()
    await home.settle()
    assert (len(calls), valve.asked) == (1, ["close"])
    assert "perhaps not done: slow.work" in family.sees(BEN)[0]


async def test_a_dry_run_and_explain_list_them_and_run_none(home, family, valve):
    await start_dry(home, shutting())
    ran = await home.action("fire", trigger_id="leak", dry_run=True, state="on")
    assert [step["words"] for step in ran["steps"]] == [
        "Would run: “Close valve” on Mains."
    ]
    assert ran["alert"]["message"] == WET
    [listed] = (await home.action("explain", trigger_id="leak"))["fixed"]
    assert (listed["entity_ids"], listed["verdict"]) == ([MAINS], "allow")
    assert (valve.asked, family.said(BEN)) == ([], [])


async def test_the_run_button_sends_a_plain_test(hass, home, family, valve):
    await start_dry(home, shutting({"buttons": CLOSE | {"title": "Close"}}))
    press = {"entity_id": "button.caesar_leak_run"}
    await hass.services.async_call("button", "press", press, blocking=True)
    await home.settle()
    await home.advance(3600)
    [push] = family.relay.pushes[ANNA]
    assert (push["title"], push["message"]) == ("Test: Leak", WET)
    assert (valve.asked, buttons(push)) == ([], [])


@pytest.mark.parametrize(
    ("written", "line", "cure"),
    [
        ('data: {x: "{{ 1 }}"}', 6, "put the action into a script"),
        ("device_id: abc\n        domain: valve", 6, "This is a device action"),
        ("delay: 5", 6, "Put it into a script"),
        ("target: {entity_id: valve.main}", 6, "Did you mean valve.mains?"),
        ("target: {entity_id: binary_sensor.sink_leak}", 5, "reaches nothing"),
        ("alias: No target", 5, "reaches nothing"),
        ("entity_id: valve.mains\n        data: {fast: true}", 5, "refuse its data"),
        (
            "entity_id: valve.mains\n      - action: valve.close",
            7,
            "valve.close_valve?",
        ),
    ],
)
async def test_a_mistake_is_a_repair_with_its_line(home, valve, written, line, cure):
    await home.set(SINK, "off")
    await home.start(
        "triggers:\n  - id: leak\n    manual: true\n    actions:\n"
        f"      - action: valve.close_valve\n        {written}\n"
    )
    [text] = (one.replace("\\", "") for one in home.repairs().values())
    assert f"line {line}" in text
    assert cure in text


@pytest.mark.parametrize(
    "slip", [{"action": "valve.close"}, {"target": {"entity_id": "valve.mians"}}]
)
@pytest.mark.parametrize("is_wet", [True, False])
async def test_an_action_that_is_mended_during_the_leak_runs(
    home, family, valve, slip, is_wet
):
    await start_dry(home, shutting(actions=[CLOSE | slip]))
    await home.set(SINK, "on")
    await home.set(SINK, "on" if is_wet else "off")
    assert valve.asked == []
    for name in ("Leak", "Wet floor"):
        await edit(home, shutting(name=name))
    assert valve.asked == (["close"] if is_wet else [])
    assert any("Mains is closed." in one for one in family.sees(ANNA)) == is_wet


async def test_a_change_of_actions_that_worked_waits_for_the_next_leak(
    home, family, valve
):
    await start_dry(home, shutting())
    await home.set(SINK, "on")
    await edit(home, shutting(actions=[CLOSE | {"action": "valve.open_valve"}]))
    assert valve.asked == ["close"]


@pytest.mark.parametrize("how", ["disabled", "new id", "restart"])
async def test_it_runs_once_however_it_was_mended(home, family, valve, how):
    await start_dry(home, shutting(actions=[CLOSE | {"action": "valve.close"}]))
    await home.set(SINK, "on")
    mended = shutting(id="water" if how == "new id" else "leak")
    if how == "disabled":
        await edit(home, mended | {"enabled": False})
        assert valve.asked == []
    if how == "restart":
        home.write("triggers.yaml", [mended])
        await home.restart()
    await edit(home, mended)
    assert valve.asked == ["close"]
    await edit(home, mended | {"actions": None})
    await edit(home, mended)
    assert valve.asked == ["close"]
