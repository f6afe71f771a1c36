"""A critical trigger rings whatever the model does, and follows the home."""

import json
from pathlib import Path

import pytest

from custom_components.caesar_proactive.panel.views import trigger_card
from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import entity_registry as er
from testbed.phones import buttons
from tests.family import ANNA, BEN, CLEO, NAMES
from tests.home import POLICY, QUIET, Held, hook, notify
from tests.leaks import BATH, SINK, flap, leak, start_dry, texts
from tests.test_panel import ask

WET = "sink leak is wet"
PAIR = ["person.anna", "person.ben"]
MOISTURE = {"device_class": "moisture", "friendly_name": "Sink"}


def alarm(alert=None, **fields):
    return leak(alert, **{"critical": True, "recipients": PAIR} | fields)


def rings(family, name=ANNA):
    """Return the messages that came with the iPhone's alarm sound."""
    pushes = family.relay.pushes[name]
    levels = (p["data"].get("push", {}).get("interruption-level") for p in pushes)
    return [
        p["message"]
        for p, level in zip(pushes, levels, strict=True)
        if level == "critical"
    ]


async def edit(home, *triggers):
    home.write("triggers.yaml", list(triggers))
    await home.reload()
    await home.advance(1)


async def switch(home, verb, entity_id, user=None):
    context = Context(user_id=user.id if user else None)
    data = {"entity_id": entity_id}
    await home.hass.services.async_call("switch", verb, data, True, context)
    await home.advance(1)


async def test_it_rings_at_priority_5_until_somebody_answers(home, family):
    trigger = alarm() | {"alert": {"message": "{name} is wet"}}
    await start_dry(home, trigger)
    await home.set(SINK, "on")
    counts = []
    for _ in range(24):
        await home.advance(301)
        counts.append(len(rings(family)))
    assert counts == [*range(2, 13), *[12] * 5, *[13] * 6, 14, 14]
    assert len(home.brain.requests) == 1

    await family.tap(BEN, "Got it")
    await home.advance(7200)
    assert len(rings(family)) == 14


async def test_the_rings_begin_after_the_last_step_and_reach_everybody(home, family):
    steps = [{"after_seconds": 900, "recipients": "person.cleo"}]
    await start_dry(home, alarm(escalate=steps, ring_seconds=60))
    await home.set(SINK, "on")
    for seconds, counts in ((890, [1, 1, 0]), (11, [1, 1, 1]), (61, [2, 2, 2])):
        await home.advance(seconds)
        assert [len(family.said(name)) for name in NAMES] == counts


async def test_a_hazard_needs_no_alert_and_no_word_of_the_model(home, family, brain):
    await home.set(SINK, "off", **MOISTURE)
    await home.start([alarm() | {"alert": None}])
    await home.set(SINK, "on", **MOISTURE)
    assert (rings(family), home.outcomes()) == (["Sink is wet."], ["quiet"])


@pytest.mark.parametrize("how", ["created", "enabled", "mended", "resumed", "snoozed"])
async def test_a_floor_that_is_wet_already_is_reported_once(home, family, how):
    first = {
        "created": hook(),
        "enabled": alarm(enabled=False),
        "mended": alarm(promt=1),
    }
    await start_dry(home, first.get(how, alarm()))
    if how == "resumed":
        await switch(home, "turn_off", "switch.caesar_proactive")
    elif how == "snoozed":
        await home.action("snooze", trigger_id="leak", duration=60, entity_id=SINK)
    await home.set(SINK, "on")
    assert rings(family) == []

    await switch(home, "turn_on", "switch.caesar_proactive")
    await edit(home, alarm())
    await home.advance(120)
    await home.restart()
    await home.advance(1)
    assert [one.partition("\n")[0] for one in rings(family)] == [WET]


async def test_a_new_sensor_and_an_opening_window_count_too(home, family):
    window = {"time_window": "13:00-14:00", "timezone": "US/Pacific"}
    await home.start([alarm(**window)])
    await home.set(SINK, "on")
    await home.advance(3500)
    assert rings(family) == []
    await home.advance(100)
    await home.set(BATH, "on")
    await home.advance(1)
    assert rings(family) == [WET, "bath leak is wet"]


async def test_the_models_words_go_beneath_the_fixed_ones(home, family, brain):
    await start_dry(home, alarm())
    brain.say(notify("Probably just humidity", title="Fine", priority=1))
    await home.set(SINK, "on")
    await home.advance(301)
    assert rings(family) == [WET, f"{WET}\nProbably just humidity"]
    assert family.relay.screen(ANNA)[0]["title"] == "Leak"


async def test_one_that_nobody_answered_leaves_a_quiet_trace(home, family):
    await start_dry(home, alarm({"clear": True}))
    await home.set(SINK, "on")
    await home.advance(240)
    await home.set(SINK, "off")
    [trace] = family.relay.screen(ANNA)
    assert trace["message"] == (
        f"sink leak was on from 12:00 to 12:04. Nobody answered.\nThe alarm said: {WET}"
    )
    assert buttons(trace) == []
    assert len(rings(family)) == 1


async def test_its_trace_arrives_though_the_alarm_never_did(home, away):
    trigger = leak({"clear": True}, critical=True)
    await start_dry(home, trigger, data={"ntfy_url": away.url})
    await home.set(SINK, "on")
    await home.advance(240)
    await home.set(SINK, "off")
    await home.advance(360)
    assert "was on from 12:00 to 12:04" in str(
        home.hass.data["persistent_notification"]
    )
    away.start()
    await home.advance(121)
    [sent] = await away.messages(home.topic)
    assert sent["message"].startswith("sink leak was on from 12:00 to 12:04.")
    assert sent["priority"] == 2


@pytest.mark.parametrize("wet_again", [False, True])
async def test_words_after_the_answer_and_the_recovery_make_no_sound(
    home, family, brain, wet_again
):
    brain.say(held := Held(notify("Shut the valve", priority=5)))
    await start_dry(home, alarm({"clear": True}))
    for state in ("on", "off", "on") if wet_again else ("on",):
        await home.set(SINK, state, settle=False)
        await home.idle()
    await family.press(BEN, family.button(BEN, "Got it"), settle=False)
    if not wet_again:
        await home.set(SINK, "off", settle=False)
    await home.idle()
    before = rings(family)
    held.release()
    await home.settle()
    await home.advance(1000)
    assert rings(family) == before
    assert "Shut the valve" in str(family.sees(ANNA))


async def test_a_second_sensor_rings_just_after_got_it(home, family):
    await start_dry(home, alarm(group_seconds=30, repeat_seconds=100))
    await home.set(SINK, "on")
    await home.advance(31)
    await home.advance(75)
    # The reminder has begun a group, which the second sensor joins.
    await family.tap(BEN, "Got it")
    await home.set(BATH, "on")
    await home.advance(31)
    assert rings(family) == [WET, "sink leak, bath leak is wet"]


@pytest.mark.parametrize("critical", [True, False])
@pytest.mark.parametrize("change", ["id", "entity", "pause", "rename", "typo", "state"])
async def test_it_goes_on_through_a_change(hass, home, family, change, critical):
    registry = er.async_get(hass)
    registry.async_get_or_create(
        "binary_sensor", "t", "1", suggested_object_id="sink_leak"
    )
    reminds = {} if critical else {"repeat_seconds": 300}
    trigger = alarm({"clear": True}, entity_id=SINK, critical=critical, **reminds)
    await start_dry(home, trigger)
    await home.set(sensor := SINK, "on")

    if change == "pause":
        for verb in ("turn_off", "turn_on"):
            await switch(home, verb, "switch.caesar_proactive")
    elif change == "rename":
        registry.async_update_entity(
            SINK, new_entity_id=(sensor := "binary_sensor.new")
        )
        hass.states.async_remove(SINK)
        await home.set(sensor, "on", friendly_name="sink leak")
    else:
        edits = {
            "id": {"id": "water"},
            "entity": {"entity_id": [SINK, BATH]},
            "typo": {"entity_id": "binary_sensor.sink_laek"},
            "state": {"to": "onn"},
        }
        await edit(home, trigger | edits[change])
        if change == "state":
            await edit(home, trigger)
    assert rings(family) == [WET]
    await home.advance(301)
    assert rings(family) == [WET, WET]

    await family.tap(BEN, "Got it")
    await home.set(sensor, "off")
    assert WET not in str(family.sees(ANNA))


async def test_a_floor_that_dries_during_a_typo_is_not_escalated(home, family):
    steps = [{"after_seconds": 300, "recipients": "person.cleo"}]
    await start_dry(home, alarm(escalate=steps))
    await home.set(SINK, "on")
    await edit(home, alarm(promt="x"))
    await home.restart()
    await home.set(SINK, "off")
    await home.advance(1000)
    assert (rings(family), family.said(CLEO)) == ([WET], [])


@pytest.mark.parametrize("critical", [True, False])
async def test_a_floor_that_is_wet_again_after_a_typo_is_reported(
    home, family, critical
):
    trigger = alarm({"clear": True}, critical=critical)
    await start_dry(home, trigger)
    await home.set(SINK, "on")
    await edit(home, alarm(promt="x"))
    await flap(home, 1)
    await edit(home, trigger)
    assert rings(family) == [WET, WET]


async def test_a_waiting_alarm_follows_a_change_of_id(home, family):
    await start_dry(home, alarm(group_seconds=30))
    await home.set(SINK, "on")
    for _ in range(2):
        await edit(home, alarm(group_seconds=30, id="water"))
    await home.advance(30)
    assert (rings(family), home.fired()) == ([WET], ["water"])


async def test_alerts_that_wait_for_a_hanging_model_wait_one_runtime(
    home, family, brain
):
    sensors = [f"binary_sensor.room{n}_leak" for n in range(4)]
    for sensor in sensors:
        await home.set(sensor, "off")
    brain.default = held = Held()
    await home.start([alarm({"send": "on_failure"}, max_runtime_seconds=100)])
    for sensor in sensors:
        await home.set(sensor, "on", settle=False)
    await home.advance(101, settle=False)
    await home.until(lambda: len(rings(family)) == 4)
    held.release()
    await home.settle()


@pytest.mark.parametrize("has_alert", [True, False])
async def test_the_models_words_obey_the_storm_limits(home, family, brain, has_alert):
    alert = {"alert": {"message": "Smoke!"} if has_alert else None}
    await start_dry(
        home, alarm() | alert, hook(critical=True, recipients=PAIR, **alert)
    )
    brain.default = notify("It is bad", priority=5)
    await flap(home, 20)
    assert len(rings(family)) == 5
    for _ in range(40):
        await home.post()
    assert len(rings(family)) == 15
    await home.advance(61)
    assert len(rings(family)) == 17
    assert sum(one.startswith("30 more alerts") for one in rings(family)) == 1
    [*_, last] = home.payloads("trigger.completed")
    assert last["status"] == "counted"


async def test_a_storm_is_counted_through_changes_of_its_triggers_id(home, family):
    smoke = {"critical": True, "recipients": PAIR, "alert": {"message": "Smoke!"}}
    await start_dry(home, hook("smoke_0", **smoke))
    for number in range(15):
        await home.post(f"smoke_{number}")
        await edit(home, hook(f"smoke_{number + 1}", **smoke))
    await home.advance(61)
    assert rings(family) == [*["Smoke!"] * 10, "5 more alerts: Smoke!"]


async def test_words_go_out_only_at_a_priority_that_the_gate_allows(home, brain):
    rule = {"name": "calm", "actions": ["notify"], "verdict": "deny"}
    rules = [rule | {"when": "action.input.priority > 3"}]
    await start_dry(home, leak(), policy=f"{POLICY}\nrules: {json.dumps(rules)}")
    brain.say(notify("Words", priority=3))
    await home.set(SINK, "on")
    assert [(one["message"], one["priority"]) for one in await home.phone()] == [
        ("Words", 3)
    ]


async def test_got_it_on_one_card_answers_that_one(home, family, hass_ws_client):
    await home.start(
        [hook(critical=True, recipients=PAIR, alert={"message": "Smoke!"})]
    )
    for _ in range(2):
        await home.post()
    first, _ = (await ask(await hass_ws_client(), "overview"))["incidents"]
    await home.action("acknowledge", incident_id=first["id"])
    await home.advance(301)
    assert family.sees(ANNA) == ["Somebody has got it.\nSmoke!", "Smoke!"]
    assert len(rings(family)) == 3
    with pytest.raises(ServiceValidationError, match="No such incident"):
        await home.action("acknowledge", incident_id=first["id"])


@pytest.mark.parametrize(
    "target", ["all", "switch.caesar_leak", "switch.caesar_proactive"]
)
async def test_a_housemate_cannot_switch_it_off(home, family, target):
    await start_dry(home, alarm())
    with pytest.raises(ServiceValidationError, match="administrator"):
        await switch(home, "turn_off", target, family.users[BEN])
    await home.set(SINK, "on")
    assert rings(family) == [WET]


async def test_a_housemate_can_still_switch_off_other_triggers(hass, home, family):
    await start_dry(home, alarm(), hook())
    await switch(home, "turn_off", "switch.caesar_hook", family.users[BEN])
    assert (hass.states.get("switch.caesar_hook").state, family.said(ANNA)) == (
        "off",
        [],
    )


@pytest.mark.parametrize(("user", "who"), [(ANNA, "Anna"), (None, "An automation")])
async def test_switching_off_is_told_once_and_is_a_repair_after_a_day(
    home, family, user, who
):
    await start_dry(home, alarm(), alarm(id="smoke"), alarm(id="old", enabled=False))
    await switch(home, "turn_off", "all", family.users.get(user))
    await home.restart()
    await home.advance(86_000)
    lines = [f"{who} switched off the alarm {name}." for name in ("Leak", "Smoke")]
    assert [sorted(one.split("\n")) for one in family.said(BEN)] == [lines]
    assert home.repairs() == {}
    await home.advance(500)
    assert sorted(home.repairs()) == [
        f"alarm_stopped:trigger {n}" for n in ("leak", "smoke")
    ]
    for name in ("proactive", "leak", "smoke"):
        await switch(home, "turn_on", f"switch.caesar_{name}")
    [shown] = family.sees(BEN)
    assert (home.repairs(), shown.count("It has been on again since")) == ({}, 2)


@pytest.mark.parametrize("gone", [False, True])
async def test_it_says_once_when_it_is_blind(hass, home, family, gone):
    await start_dry(home, alarm())
    await home.set(BATH, "unavailable")
    await home.advance(60)
    await home.set(SINK, "unknown")
    if gone:
        hass.states.async_remove(BATH)
    await home.advance(1800)
    await home.restart()
    await home.advance(1700)
    assert family.said(BEN) == []
    for _ in range(3):
        await home.advance(600)
    [told] = family.said(BEN)
    assert "leak since 12:00, sink leak since 12:01" in told
    assert rings(family) == []

    for sensor in (SINK, BATH):
        await home.set(sensor, "off")
    await home.advance(6)
    assert family.sees(BEN) == []


async def test_its_card_warns_while_it_is_blind(home, family):
    await start_dry(home, alarm())
    hub = home.entry.runtime_data
    for state, count in (("unavailable", 1), ("off", 0)):
        await home.set(SINK, state)
        await home.advance(3601)
        assert len(trigger_card(hub, hub.triggers.find("leak"))["warnings"]) == count


async def test_an_alarm_that_may_not_notify_is_a_repair(home):
    await start_dry(
        home, alarm(recipients="ntfy") | {"alert": None}, policy="rules: []"
    )
    assert "Leak" in home.repairs()["alarm_cannot_notify"]
    home.write("policy.yaml", POLICY)
    await home.reload()
    assert home.repairs() == {}


async def test_an_alarm_that_returns_in_its_cooldown_rings_when_that_ends(home, family):
    await start_dry(home, alarm(cooldown_seconds=600))
    await flap(home, 2)
    await home.advance(601)
    assert rings(family) == [WET, f"{WET}\nThis is from 12:00."]


async def test_unless_told_waits_for_the_model_and_not_for_its_silence(home, brain):
    await start_dry(home, leak({"send": "unless_told"}))
    brain.say(notify("Words"), QUIET)
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    await home.advance(400)
    assert texts(await home.phone()) == ["Words", "bath leak is wet"]


async def test_a_wet_floor_is_reported_again_if_damage_took_its_incident(home, family):
    await start_dry(home, alarm())
    await home.set(SINK, "on")
    await home.stop()
    state = Path(home.hass.config.path(".storage/caesar_proactive/state"))
    state.write_bytes(state.read_bytes().replace(b"is wet", b"is wXt"))
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.advance(1)
    assert rings(family) == [WET, WET]


async def test_snoozing_one_sensor_is_told_and_so_is_its_end(home, family):
    await start_dry(home, alarm())
    await home.action("snooze", trigger_id="leak", duration=600, entity_id=SINK)
    await home.advance(1)
    line = "An automation snoozed the alarm Leak for sink leak until 12:10."
    assert family.sees(BEN) == [line]
    await home.advance(610)
    assert family.sees(BEN) == [f"{line} It has been on again since 12:10."]


async def test_the_next_ring_has_the_words_and_priority_of_an_edit(home, family):
    await start_dry(home, alarm({"priority": 3}, ring_seconds=60))
    await home.set(SINK, "on")
    await edit(home, alarm({"message": "Water at {name}"}, ring_seconds=60))
    await home.advance(60)
    assert rings(family) == ["Water at sink leak"]


async def test_each_ring_names_what_is_wet_by_then(home, family):
    await start_dry(home, alarm(group_seconds=10))
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    await home.advance(11)
    await home.set(SINK, "off")
    await home.advance(301)
    assert rings(family)[-1] == "bath leak is wet"


async def test_a_sensor_that_went_silent_while_wet_is_still_named(home, family):
    await start_dry(home, alarm(group_seconds=10))
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    await home.advance(11)
    await home.set(BATH, "unavailable")
    await home.advance(301)
    assert rings(family)[-1] == "sink leak, bath leak is wet"


async def test_a_number_is_not_frozen_at_its_first_value(home, family):
    freezer = {"entity_id": "sensor.freezer", "to": None, "above": -12}
    await home.set("sensor.freezer", "-20")
    await home.start([alarm({"message": "It is {state}"}, **freezer)])
    for value in ("-10", "5"):
        await home.set("sensor.freezer", value)
    await home.advance(301)
    await home.set("sensor.freezer", "-20")
    assert rings(family) == ["It is -10", "It is 5"]
    assert family.sees(ANNA)[0].startswith("It lasted from 12:00 to 12:05.")


async def test_a_model_that_names_no_priority_rings_an_alarm(home, family, brain):
    await home.start([hook(critical=True, recipients=PAIR)])
    brain.say(notify("The freezer is warm"))
    await home.post()
    assert rings(family) == ["The freezer is warm"]


async def test_a_wet_floor_is_reported_when_its_test_comes_true(home, family):
    await start_dry(home, alarm(when="presence.away"))
    await home.set(SINK, "on")
    for name in NAMES:
        assert rings(family) == []
        await family.go(name, "not_home")
    assert rings(family) == [WET]


async def test_a_leak_within_a_cooldown_leaves_its_trace(home, family):
    await start_dry(home, alarm({"clear": True}, cooldown_seconds=3600))
    await home.set(SINK, "on")
    await family.tap(ANNA, "Got it")
    await flap(home, 1)
    await home.advance(1800)
    await home.set(SINK, "off")
    await home.advance(1801)
    assert "was on from 12:00 to 12:30" in family.sees(BEN)[0]
    assert rings(family) == [WET]


async def test_a_deleted_alarm_ends_though_a_schedule_came_with_the_edit(home, family):
    await start_dry(home, alarm())
    await home.set(SINK, "on")
    await edit(home, {"id": "brief", "cron": "0 7 * * *", "prompt": "Look."})
    await home.advance(301)
    assert rings(family) == [WET]


async def test_each_silent_sensor_has_its_own_time(home, family):
    await start_dry(home, alarm())
    for sensor in (SINK, BATH):
        await home.set(sensor, "unavailable")
        await home.advance(4200)
    assert "sink leak since 12:00, bath leak since 13:10" in family.sees(BEN)[0]
    await home.set(SINK, "off")
    await home.advance(10)
    assert "from bath leak since 13:10," in family.sees(BEN)[0]


async def test_a_typo_that_keeps_it_off_is_told_to_its_recipients(home, family):
    good = alarm(name="Wet floor", recipients="person.ben")
    await start_dry(home, good)
    home.write("triggers.yaml", [good | {"critcal": True}])
    # Without its copy, it has no stand-in.
    (home.folder / ".last_good/alarms/triggers.yaml").unlink()
    await home.restart()
    await home.advance(30)
    assert family.sees(BEN) == []
    for _ in range(2):
        await home.advance(31)
    [notice] = family.said(BEN)
    assert notice.startswith("The alarm Wet floor is off, since its trigger has a mis")
    assert family.said(ANNA) == []

    home.write("triggers.yaml", [good])
    await home.reload()
    await home.settle()
    [mended] = family.sees(BEN)
    assert mended.startswith(f"{notice} ")


@pytest.mark.parametrize(
    "slip",
    [
        {"to": "wet"},
        {"entity_id": "binary_sensor.sink_laek"},
        {"actions": [{"action": "valve.close_vlave"}]},
        {"recipients": "person.benn"},
    ],
    ids=str,
)
async def test_an_edit_that_gives_it_a_wrong_name_is_told(home, family, slip):
    good = alarm(name="Wet floor", recipients="person.ben")
    await start_dry(home, good)
    await home.advance(6)
    await edit(home, good | slip)
    for _ in range(2):
        await home.advance(20)
    assert family.said(BEN) == []
    await home.advance(61)
    [notice] = family.said(BEN)
    assert notice.startswith("The alarm Wet floor may not work: since an edit")
    await home.restart()
    await home.advance(61)
    assert family.said(BEN) == [notice]

    await edit(home, good)
    await home.advance(6)
    [mended] = family.sees(BEN)
    assert mended.startswith(f"{notice} It has been on again")


@pytest.mark.parametrize("is_mended", [True, False])
async def test_a_misspelt_recipient_is_no_problem_once_mended(home, family, is_mended):
    await start_dry(home, alarm(recipients="notify.mobile_app_adda"))
    await home.set(SINK, "on")
    if is_mended:
        await edit(home, alarm())
    for state in ("on", "off"):
        await home.set(SINK, state)
        for _ in range(4):
            await home.advance(110)
        has_repair = any(key.startswith("delivery_problem") for key in home.repairs())
        assert (has_repair, bool(rings(family))) == (not is_mended, is_mended)
    # Each ring is tried for all whom the alarm has named, so this waits for its end.
    assert bool(home.entry.runtime_data.outbox.pending) != is_mended
    assert bool(home.hass.data.get("persistent_notification")) != is_mended


async def test_a_wrong_name_under_a_new_id_is_told_too(home, family):
    await start_dry(home, alarm())
    await edit(home, alarm(id="water", to="wet"))
    await home.advance(61)
    [notice] = family.said(BEN)
    assert "may not work" in notice


async def test_a_sensor_that_is_late_or_gone_is_no_wrong_name(home, family):
    late = alarm(id="cellar", entity_id="binary_sensor.cellar")
    await start_dry(home, alarm(entity_id=SINK), late)
    await home.advance(6)
    home.hass.states.async_remove(SINK)
    for _ in range(4):
        await home.advance(61)
    assert family.said(BEN) == []


async def test_quiet_hours_take_only_the_sound_from_the_news_that_it_is_off(
    home, family
):
    top = {"timezone": "US/Pacific", "quiet_hours": "11:00-13:00"}
    await home.start(json.dumps(top | {"triggers": [alarm(recipients="person.ben")]}))
    await home.action("snooze", trigger_id="leak", duration=7200)
    await home.settle()
    [push] = family.relay.pushes[BEN]
    assert "snoozed the alarm" in push["message"]
    assert push["data"]["channel"] == "CAESAR quiet"
