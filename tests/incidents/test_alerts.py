"""Fixed alerts reach the phone whatever the brain does."""

from tests.home import POLICY, Held, hook, notify
from tests.leaks import BATH, SINK, flap, leak, start_dry, texts

WET, CLEAR = "sink leak is wet", "message_clear"


def deny(when):
    return f"rules: [{{name: hush, actions: [notify], verdict: deny, when: '{when}'}}]"


async def test_alert_precedes_the_brain_which_replaces_it_at_its_priority(home, brain):
    brain.say(held := Held([notify("Shut it", priority=2), notify("PS", priority=2)]))
    await start_dry(home, leak())
    await home.set(SINK, "on", settle=False)
    await home.wait_for("notify.called")
    assert texts(await home.phone()) == [WET]
    held.release()
    await home.settle()
    alert, first, second = await home.phone()
    assert (first["message"], first["priority"], second["priority"]) == (
        "Shut it",
        5,
        2,
    )
    assert alert["sequence_id"] == first["sequence_id"] != second["sequence_id"]


async def test_alert_goes_once_with_the_brain_down_and_is_not_an_outcome(home, brain):
    await start_dry(home, leak())
    await home.set(SINK, "on")
    await brain.stop()
    await home.set(BATH, "on")
    assert texts(await home.phone()) == [WET, "bath leak is wet"]
    assert home.outcomes() == ["quiet", "error"]


async def test_alert_does_not_wait_for_a_busy_brain(home, brain):
    brain.say(held := Held())
    await start_dry(home, leak(), hook(), options={"max_concurrent_runs": 1})
    await home.post(settle=False)
    await held.asked.wait()
    await home.set(SINK, "on", settle=False)
    await home.wait_for("notify.called")
    assert (texts(await home.phone()), home.fired()) == ([WET], ["hook"])
    held.release()
    await home.settle()


async def test_on_failure_alerts_only_when_the_brain_had_no_say(home, brain):
    await start_dry(home, leak({"send": "on_failure"}, max_runs_per_day=3))
    brain.say({"tool": "none"}, notify("Words"), 500, 500, 500)
    await flap(home, 3)
    await home.set(BATH, "on")
    assert home.outcomes() == ["quiet", "notified", "error"]
    assert texts(await home.phone()) == ["Words", WET, "bath leak is wet"]


async def test_placeholders_are_filled_once_and_stay_text(home, hass):
    alert = {"title": "{name}", "message": "{name}|{area}|{state}|{time}"}
    await start_dry(home, leak(alert))
    name = r"{state} {{ 1 + 1 }} \1 %s"
    await home.set(SINK, "on", friendly_name=name)
    (sent,) = await home.phone()
    *words, time = sent["message"].split("|")
    assert (sent["title"], words) == (name, [name, hass.config.location_name, "On"])
    assert "12:00" in time


async def test_past_a_limit_each_entity_alerts_once_a_minute(home):
    await start_dry(home, leak(), hook(), options={"daily_run_limit": 1})
    await home.post()
    await flap(home, 3)
    await flap(home, 3, BATH)
    await home.set(BATH, "off")
    await home.advance(50)
    assert texts(await home.phone()) == [WET, "bath leak is wet"]
    await home.advance(11)
    assert texts(await home.phone())[2:] == [WET]
    assert home.fired() == ["hook"]


async def test_only_a_deny_rule_that_really_holds_blocks_an_alert(home):
    await start_dry(home, leak(), policy="rules: [")
    await flap(home, 1)
    assert len(await home.phone()) == 1
    for policy, sent in (
        ("allowed_tools: []", 1),
        (deny('is_state("sensor.missing", "on")'), 1),
        (deny("time.hour == 3"), 1),
        (deny("time.hour == 12").replace("deny", "require_confirm"), 1),
        (deny("time.hour == 12"), 0),
        ("rules: [", 0),  # The last good policy still governs.
        (POLICY, 1),
    ):
        before = len(await home.phone())
        home.write("policy.yaml", policy)
        await home.reload()
        await home.advance(61)
        await flap(home, 1)
        assert len(await home.phone()) - before == sent, policy
    assert [denial["rule"] for denial in home.payloads("tool.denied")] == ["hush"] * 2


async def test_clear_follows_recovery_but_not_unavailable(home):
    await start_dry(home, leak({"clear": True}))
    for state in ("on", "unavailable", "unknown", "on"):
        await home.set(SINK, state)
    assert texts(await home.phone()) == [WET]
    await home.restart()
    await home.set(SINK, "off")
    alert, clear = await home.phone()
    assert (clear["event"], clear["sequence_id"]) == (CLEAR, alert["sequence_id"])


async def test_recovery_while_unloaded_clears_at_start(home):
    await start_dry(home, leak({"clear": True}))
    await home.set(SINK, "on")
    await home.stop()
    await home.set(SINK, "off")
    assert texts(await home.phone()) == [WET]
    await home.restart()
    assert texts(await home.phone()) == [WET, CLEAR]


async def test_flapping_is_rationed_and_the_last_wet_state_alerts(home):
    await start_dry(home, leak({"clear": True}))
    await flap(home, 9)
    assert texts(await home.phone()) == [WET, CLEAR] * 5
    await home.advance(61)
    await home.advance(61)
    assert texts(await home.phone())[10:] == [WET]


async def test_alert_that_is_held_back_survives_a_restart(home):
    await start_dry(home, leak({"clear": True}))
    await flap(home, 6)
    await home.restart()
    await home.advance(61)
    late = (await home.phone())[10:]
    assert set(texts(late)) == {WET}
    await home.set(SINK, "off")
    last = (await home.phone())[-1]
    assert last["event"] == CLEAR
    assert {event["sequence_id"] for event in late} == {last["sequence_id"]}


async def test_late_alert_leaves_the_brains_words_on_the_phone(home, brain):
    await start_dry(home, leak())
    await flap(home, 5)
    brain.say(notify("Words"))
    await flap(home, 1)
    await home.advance(61)
    assert texts((await home.phone())[5:]) == ["Words"]
