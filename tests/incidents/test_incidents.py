"""News that stays open until somebody answers."""

from urllib.parse import urlsplit

import pytest

from homeassistant.setup import async_setup_component
from testbed.phones import buttons
from tests.acting import (
    ASK,
    DOOR,
    ON,
    ON_IN_WORDS,
    OPEN,
    act,
    asked,
    furnish,
    run,
    state,
)
from tests.family import ANNA, BEN, CLEO, EVERYBODY, NAMES
from tests.home import POLICY, Held, hook, notify
from tests.leaks import BATH, SINK, flap, leak, start_dry, texts

WET, CLEAR = "sink leak is wet", "message_clear"
STEPS = [{"after_seconds": 900, "recipients": "person.cleo"}, {"after_seconds": 300}]
PAIR = ["person.anna", "person.ben"]


def kinds(home):
    return [e["type"][9:] for e in home.events() if e["type"].startswith("incident.")]


async def start_leak(home, alert=None, **more):
    await start_dry(home, leak(alert, **{"recipients": PAIR, "escalate": STEPS} | more))
    await home.set(SINK, "on")


async def test_it_escalates_across_restarts_and_clears_for_everybody(home, family):
    await start_leak(home, {"clear": True})
    for seconds, counts in ((290, [1, 1, 0]), (20, [2, 2, 0]), (600, [2, 2, 1])):
        await home.restart()
        await home.advance(seconds)
        assert [len(family.said(name)) for name in NAMES] == counts
    assert [family.sees(name) for name in NAMES] == [[WET]] * 3
    assert [p["data"]["alert_once"] for p in family.relay.pushes[BEN]] == [True, False]
    assert len(home.brain.requests) == 1

    await home.set(SINK, "off")
    assert [family.sees(name) for name in NAMES] == [[]] * 3
    assert kinds(home) == ["opened", "escalated", "escalated", "closed"]


async def test_got_it_stops_escalation_and_reminders_until_recovery(home, family):
    await start_leak(home, repeat_seconds=120)
    await family.tap(BEN, "Got it")
    await home.restart()
    for _ in range(4):
        await home.advance(300)
    [shown] = family.relay.screen(ANNA)
    assert shown["message"] == f"Ben has got it.\n{WET}"
    assert buttons(shown) == []
    assert (len(family.said(ANNA)), family.said(CLEO)) == (2, [])
    assert home.payloads("incident.acknowledged")[0]["by"] == "Ben"

    await flap(home, 1)
    assert family.sees(ANNA)[1:] == [WET]


async def test_words_that_come_after_the_answer_do_not_ring(home, family, brain):
    brain.say(held := Held(notify("Shut the valve", priority=5)))
    await start_dry(home, leak(recipients=PAIR, critical=True))
    await home.set(SINK, "on", settle=False)
    await home.until(lambda: family.said(BEN))
    await home.action("acknowledge", trigger_id="leak")
    held.release()
    await home.settle()
    [shown] = family.relay.screen(ANNA)
    assert shown["message"] == f"Somebody has got it.\n{WET}\nShut the valve"
    assert shown["data"]["push"] == {"interruption-level": "passive", "sound": "none"}


async def test_an_answer_replaces_an_escalation_that_is_still_waiting(home, family):
    family.relay.status[CLEO] = 503
    await start_leak(home)
    await home.advance(901)
    await family.tap(ANNA, "Got it")
    family.relay.status.clear()
    await home.advance(121)
    assert family.said(CLEO) == [f"Anna has got it.\n{WET}"]


async def test_a_token_works_once_and_for_its_own_incident(home, family):
    await start_leak(home)
    await home.set(BATH, "on")
    sink, bath = (family.button(BEN, "Snooze 1 h", n).split("/") for n in (0, 1))
    for wrong in ([*sink[:-1], bath[-1]], [*sink[:-1], ""], sink[:-1]):
        await family.press(BEN, "/".join(wrong))
    await home.fire("mobile_app_notification_action", {"action": "/".join(sink)})
    assert len(family.said(ANNA)) == 2

    for answer in ("snooze", "snooze", "acknowledge"):
        await family.press(BEN, "/".join(sink).replace("snooze", answer))
    assert family.said(ANNA)[2:] == [f"Ben snoozed it until 13:00.\n{WET}"]


async def test_a_snoozed_incident_rings_again_and_goes_on(home, family):
    await start_leak(home)
    await family.tap(BEN, "Snooze 1 h")
    await home.advance(3590)
    assert [len(family.said(name)) for name in NAMES] == [2, 2, 0]
    await home.advance(20)
    assert [family.sees(name) for name in NAMES] == [[WET]] * 3
    await family.tap(CLEO, "Got it")
    assert kinds(home)[-1] == "acknowledged"


@pytest.mark.parametrize("scope", [{}, {"entity_id": SINK}])
async def test_reminders_take_one_place_and_resume_after_a_snooze(home, family, scope):
    alert = {"message": "Wet since {time}"}
    await start_leak(home, alert, repeat_seconds=300, escalate=[])
    await home.advance(301)
    await home.action("snooze", trigger_id="leak", duration=600, **scope)
    await home.advance(301)
    await home.restart()
    assert family.said(BEN).count("Wet since 12:00") == 2
    for _ in range(2):
        await home.advance(301)
    assert family.said(BEN).count("Wet since 12:00") >= 4
    assert family.sees(BEN) == ["Wet since 12:00"]


async def test_snoozing_one_entity_leaves_the_others(home):
    await start_dry(home, leak())
    await home.action("snooze", trigger_id="leak", duration=600, entity_id=SINK)
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    assert texts(await home.phone()) == ["bath leak is wet"]


async def test_a_webhooks_incident_closes_when_answered_or_a_day_old(home, family):
    await home.start(
        [hook(recipients=PAIR, critical=True, alert={"message": "A bell"})]
    )
    for _ in range(2):
        await home.post()
    await family.tap(BEN, "Got it")
    await home.advance(24 * 3600 + 1)
    reasons = [one["reason"] for one in home.payloads("incident.closed")]
    assert (reasons, len(family.sees(ANNA))) == (["acknowledged", "timeout"], 2)


async def test_escalation_outlives_a_typo_but_not_a_removal(home, family):
    await start_leak(home, {"clear": True})
    home.write("triggers.yaml", [leak(promt="x")])
    await home.reload()
    await home.advance(301)
    assert len(family.said(BEN)) == 2
    home.write("triggers.yaml", [])
    await home.reload()
    await home.advance(900)
    assert [family.sees(name) for name in NAMES] == [[]] * 3


async def test_ntfy_has_buttons_only_by_choice_and_rings_for_a_reminder(home):
    trigger = leak(repeat_seconds=60)
    await start_dry(home, trigger, options={"one_tap_approvals": True})
    await home.set(SINK, "on")
    await home.advance(61)
    first, _, second = sent = await home.phone()
    assert texts(sent) == [WET, CLEAR, WET]
    assert first["sequence_id"] == second["sequence_id"]
    got_it, client = first["actions"][0], await home.client()
    path = urlsplit(got_it["url"]).path
    for status in (200, 404):
        assert (await client.post(path, headers=got_it["headers"])).status == status
    assert kinds(home) == ["opened", "acknowledged"]


async def test_words_that_raise_the_priority_ring_on_ntfy(home, brain):
    await start_dry(home, leak({"priority": 3}))
    brain.say(notify("Worse", priority=5))
    await home.set(SINK, "on")
    assert texts(await home.phone()) == [WET, CLEAR, "Worse"]


async def test_only_an_admins_phone_can_approve(home, family):
    await furnish(home, ASK, recipients=EVERYBODY)
    await run(home, act())
    assert not any("actions" in push["data"] for push in family.relay.pushes[BEN])
    await family.press(BEN, approve := family.button(ANNA, "Approve"))
    assert state(home) == "off"

    for _ in range(2):
        await family.press(ANNA, approve)
    assert (state(home), len(home.events("tool.called"))) == ("on", 1)
    done = f"Done: {ON_IN_WORDS} on Door. Now Door is on."
    assert family.sees(BEN) == [f"{done}\nAnswered by Anna.", done]
    assert "/caesar-proactive/run/" in family.relay.screen(ANNA)[1]["data"]["url"]


async def test_a_question_is_open_while_either_sensor_is_wet(home, brain):
    for sensor in (SINK, BATH):
        await home.set(sensor, "off")
    await furnish(home, ASK, triggers=[leak(allowed_services=[ON])])
    for sensor in (SINK, BATH):
        brain.say(act(), {"tool": "none"})
        await home.set(sensor, "on")
    await home.set(SINK, "off")
    await home.restart()
    assert not home.events("approval.expired")
    await home.set(BATH, "off")
    [end] = home.payloads("approval.expired")
    assert (end["approval_id"], end["reason"]) == (asked(home), "recovered")


async def test_a_refused_message_cancels_no_action(home, brain, private_ntfy):
    assert await async_setup_component(
        home.hass, "input_boolean", {"input_boolean": {"door": {}}}
    )
    triggers = [hook(allowed_services=[ON])]
    await home.start(triggers, OPEN, data={"ntfy_url": private_ntfy.url})
    await run(home, notify("Closing it"), act())
    assert state(home, DOOR) == "on"


async def test_a_storm_is_ten_alerts_and_a_count(home, brain):
    plugs = [f"switch.plug_{n}" for n in range(200)]
    offline = {"id": "offline", "entity_id": "switch.plug_*", "to": "unavailable"}
    offline |= {"prompt": "Look.", "alert": {"message": "{name} is off", "clear": True}}
    await start_dry(home, offline, leak())
    brain.default = notify("It is offline")
    for value in ("on", "unavailable", "on", "unavailable"):
        for plug in plugs:
            home.hass.states.async_set(plug, value)
        await home.settle()
        await home.restart()
        await home.advance(61)
    sent = texts(await home.phone())
    names = ", ".join(f"plug {n}" for n in range(10, 18))
    assert sent.count(f"190 more alerts: {names} and 182 more") == 2
    assert (len(sent), sent.count(CLEAR)) == (53, 11)


async def test_a_group_shares_one_run_and_one_alert(home, family):
    trigger = leak({"clear": True}, group_seconds=30, recipients=PAIR)
    await start_dry(home, trigger)
    await home.set(SINK, "on")
    await home.advance(20)
    await home.set(BATH, "on")
    await home.restart()
    assert family.said(BEN) == []
    await home.advance(11)
    assert (home.fired(), family.said(BEN)) == (
        ["leak"],
        ["sink leak, bath leak is wet"],
    )
    assert SINK in home.told()
    assert BATH in home.told()
    for sensor, left in ((SINK, 1), (BATH, 0)):
        await home.set(sensor, "off")
        assert len(family.sees(BEN)) == left


async def test_grouped_webhooks_keep_every_body(home):
    await home.start([hook(group_seconds=30)])
    answers = [await (await home.post(body={"n": n})).json() for n in (17, 23)]
    await home.restart()
    await home.advance(31)
    assert answers[0] == answers[1]
    assert '"n": 17' in home.told()
    assert '"n": 23' in home.told()


@pytest.mark.parametrize("send", ["first", "on_failure"])
async def test_a_match_that_returns_in_the_cooldown_is_told_again(home, brain, send):
    await start_dry(home, leak({"clear": True, "send": send}, cooldown_seconds=600))
    brain.say(notify("Words"))
    await flap(home, 3)
    await home.restart()
    assert texts(await home.phone())[-2:] == ["Words", CLEAR]
    await home.advance(601)
    await home.set(SINK, "off")
    assert texts(await home.phone())[-3:] == [
        CLEAR,
        f"{WET}\nThis is from 12:00.",
        CLEAR,
    ]


@pytest.mark.parametrize(
    ("policy", "reply"), [("allowed_tools: []", notify()), (POLICY, notify(priority=9))]
)
async def test_on_failure_alerts_when_the_message_was_stopped(home, policy, reply):
    await start_dry(home, leak({"send": "on_failure"}), policy=policy)
    home.brain.say(reply)
    await home.set(SINK, "on")
    assert texts(await home.phone()) == [WET]


async def test_on_failure_alerts_when_a_reload_cuts_off_a_run_that_acted(home, brain):
    await home.set(SINK, "off")
    await furnish(home, triggers=[leak({"send": "on_failure"}, allowed_services=[ON])])
    brain.say(act(), held := Held())
    await home.set(SINK, "on", settle=False)
    await held.asked.wait()
    await home.restart()
    assert WET in texts(await home.phone())


@pytest.mark.parametrize(
    ("more", "warns", "arrives"),
    [
        ("", True, False),
        (', when: \'time.between("22:00", "06:00")\'', True, True),
        (", when: action.input.priority < 4", False, True),
        (", when: 'trigger.id == \"hook\" and time.hour > 1'", False, True),
        (", stops_critical_alerts: true", False, False),
        (", stops_critical_alerts: false", False, True),
    ],
)
async def test_a_rule_that_could_stop_a_critical_alert_must_say(
    home, more, warns, arrives
):
    policy = f"rules: [{{name: night, actions: ['*'], verdict: deny{more}}}]"
    await start_dry(home, leak(critical=True), hook(), policy=policy)
    await home.set(SINK, "on")
    assert list(home.repairs()) == ["rule_stops_alerts:night"] * warns
    assert texts(await home.phone()) == [WET] * arrives


@pytest.mark.parametrize(
    ("entity_id", "value", "shown"),
    [
        ("binary_sensor.door", "on", "Open"),
        ("sensor.freezer", "-9.30000019073486", "-9.3"),
        ("sensor.freezer", "21.0", "21.0"),
    ],
)
async def test_a_state_reads_as_home_assistant_shows_it(home, entity_id, value, shown):
    assert await async_setup_component(home.hass, "binary_sensor", {})
    await home.set(entity_id, "off", device_class="door")
    await home.start([leak({"message": "{state}"}, entity_id=entity_id, to=value)])
    await home.set(entity_id, value, device_class="door")
    assert texts(await home.phone()) == [shown]


async def test_late_words_do_not_reopen_an_answered_webhook(home, family):
    alert = {"message": "Smoke!", "priority": 5}
    await home.start([hook(alert=alert, recipients=PAIR, escalate=STEPS)])
    home.brain.say(held := Held(notify("It is in the kitchen.", priority=5)))
    await home.post(settle=False)
    await home.until(lambda: family.said(BEN))
    await family.press(BEN, family.button(BEN, "Got it"), settle=False)
    await home.wait_for("incident.closed")
    held.release()
    await home.settle()
    await home.advance(1000)

    assert family.sees(ANNA) == ["Ben has got it.\nIt is in the kitchen."]
    assert (
        family.relay.pushes[ANNA][-1]["data"]["push"]["interruption-level"] == "passive"
    )
    assert (family.said(CLEO), kinds(home).count("opened")) == ([], 1)
