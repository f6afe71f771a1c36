"""What holds for every trigger's news: default alerts, quiet hours and the record."""

import json

import pytest

from tests.acting import ASK, DOOR, ON, ON_IN_WORDS, act, asked, furnish, run, state
from tests.family import ANNA, BEN, CLEO
from tests.home import QUIET, Held, hook, notify
from tests.leaks import BATH, SINK, leak, start_dry, texts
from tests.records import logbook_lines
from tests.test_panel import ask

WET = "sink leak is wet"
MOISTURE = {"device_class": "moisture", "friendly_name": "Sink"}
OUTCOME = "sensor.caesar_{}_last_outcome"


def quiet(*triggers):
    return json.dumps({"quiet_hours": "12:00-13:00", "triggers": triggers})


def status(home, trigger_id):
    return home.hass.states.get(OUTCOME.format(trigger_id)).attributes["status"]


@pytest.mark.parametrize(
    ("alert", "reply", "sent"),
    [
        (None, QUIET, "Sink is wet."),
        (None, notify("Words"), "Words"),
        (False, QUIET, None),
    ],
)
async def test_a_hazard_is_told_unless_the_model_has(home, brain, alert, reply, sent):
    await home.set(SINK, "off", **MOISTURE)
    await home.start([leak() | {"alert": alert}])
    brain.say(reply)
    await home.set(SINK, "on", **MOISTURE)
    assert texts(await home.phone()) == ([sent] if sent else [])


async def test_what_the_model_could_not_judge_is_mentioned_hourly(home, brain):
    await start_dry(home, leak() | {"alert": None})
    brain.default = 500
    for sensor in (SINK, BATH):
        await home.set(sensor, "on")
    await home.advance(120)
    await home.set(SINK, "off")
    await home.set(SINK, "on")
    await home.restart()
    [first] = await home.phone()
    assert first["message"] == "12:00 sink leak is on. The model could not judge it."
    await home.advance(3500)
    second = (await home.phone())[-1]
    assert [line[:10] for line in second["message"].split("\n")][:2] == [
        "12:00 bath",
        "12:02 sink",
    ]
    assert (second["sequence_id"], second["priority"]) == (first["sequence_id"], 2)


async def test_an_alarm_that_the_model_could_not_judge_rings(home, brain):
    await home.start([hook(critical=True)])
    brain.default = 500
    await home.post()
    [sent] = await home.phone()
    assert sent["message"] == "Hook was set off. The model could not judge it."
    assert sent["priority"] == 5


async def test_a_default_alert_shows_no_password(home, brain):
    code = "input_text.code"
    await home.set(code, "1111", mode="password")
    await home.start([{"id": "code", "prompt": "Look.", "entity_id": code}])
    brain.default = 500
    await home.set(code, "4821", mode="password")
    [sent] = await home.phone()
    assert "4821" not in sent["message"]


async def test_recovered_is_sent_without_sound(home):
    await start_dry(home, leak({"recovered": "{name} is {state} again"}))
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    alert, over = await home.phone()
    assert (over["message"], over["priority"]) == ("sink leak is Off again", 2)
    assert over["sequence_id"] == alert["sequence_id"]


async def test_first_words_about_a_short_event_arrive_as_ordinary_news(home, brain):
    brain.say(held := Held(notify("Somebody moved", priority=5)))
    await start_dry(home, leak() | {"alert": None})
    for value in ("on", "off"):
        await home.set(SINK, value, settle=False)
    held.release()
    await home.settle()
    [sent] = await home.phone()
    assert (sent["message"], sent["priority"]) == ("Somebody moved", 3)


async def test_escalation_waits_its_turn_after_quiet_hours(home, family):
    steps = [{"after_seconds": 600, "recipients": "person.cleo"}]
    await home.set(SINK, "off")
    await home.start(quiet(leak(recipients="person.ben", escalate=steps)))
    await home.set(SINK, "on")
    assert status(home, "leak") == "held"
    await home.advance(3600)
    assert (family.said(BEN), family.said(CLEO)) == (
        [f"{WET}\nThis is from 12:00."],
        [],
    )
    assert status(home, "leak") == "handed_over"
    await home.advance(601)
    assert family.said(CLEO) == [WET]


async def test_news_that_clears_while_held_is_not_called_notified(home, brain):
    await home.set(SINK, "off")
    await home.start(quiet(leak({"clear": True})))
    brain.say(notify("Words"))
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    await home.advance(3600)
    assert await home.phone() == []
    assert status(home, "leak") == "withdrawn"
    assert home.hass.states.get(OUTCOME.format("leak")).state == "undelivered"


async def test_a_night_of_news_is_one_message_with_a_count_past_twenty(home):
    await home.start(quiet(hook(alert={"message": "A parcel"})))
    for _ in range(54):
        await home.post()
    await home.advance(3600)
    [said] = texts(await home.phone())
    lines = ["12:00 Hook: A parcel"] * 20 + ["12:00 Hook: 34 more alerts: Hook"]
    assert said.split("\n") == lines


async def test_a_questions_time_starts_when_it_is_asked(home):
    await furnish(home, ASK, triggers=quiet(hook(allowed_services=[ON])))
    await run(home, act())
    await home.advance(3600)
    [question] = (one for one in await home.phone() if "Approve" in one["title"])
    assert "until 13:10" in question["message"]
    await home.advance(590)
    assert not home.events("approval.expired")
    await home.advance(11)
    assert home.payloads("approval.expired")[0]["reason"] == "timeout"


@pytest.mark.parametrize("obstacle", ["mistake", "paused"])
async def test_an_approval_waits_for_its_trigger(
    home, family, hass_ws_client, obstacle
):
    async def hinder(on):
        if obstacle == "paused":
            verb, data = "turn_off" if on else "turn_on", {"entity_id": HUB}
            await home.hass.services.async_call("switch", verb, data, blocking=True)
        else:
            home.write("triggers.yaml", [trigger | ({"promt": 1} if on else {})])
            await home.reload()
        await home.settle()

    trigger = hook(allowed_services=[ON], recipients="person.anna")
    await furnish(home, ASK, triggers=[trigger])
    await run(home, act())
    await hinder(True)
    await family.tap(ANNA, "Approve")
    [card] = (await ask(await hass_ws_client(), "overview"))["approvals"]
    assert obstacle in card["obstacle"]
    assert obstacle in family.sees(ANNA)[0]
    assert state(home) == "off"

    await hinder(False)
    await family.tap(ANNA, "Approve")
    assert state(home) == "on"


HUB = "switch.caesar_proactive"


async def test_a_request_that_is_withdrawn_during_its_run_ends_so(logbook, home, brain):
    await home.set(SINK, "off")
    await furnish(home, ASK, triggers=[leak(allowed_services=[ON]) | {"alert": None}])
    brain.say(act(), held := Held())
    await home.set(SINK, "on", settle=False)
    await held.asked.wait()
    await home.set(SINK, "off", settle=False)
    held.release()
    await home.settle()
    assert status(home, "leak") == "expired"
    assert "Waiting" not in str(texts(await home.phone()))
    assert (await logbook_lines(home))[-1]["message"] == "finished; its request lapsed"


async def test_an_approved_action_that_fails_ends_so_everywhere(logbook, home):
    def fail(_call):
        raise OSError("jammed")

    await furnish(home, ASK)
    await run(home, act())
    home.hass.services.async_register(*ON.split("."), fail)
    await home.action("approve", approval_id=asked(home))
    await home.settle()
    shown = {one["sequence_id"]: one["message"] for one in await home.phone()}
    assert [one.partition(":")[0] for one in shown.values()] == ["Failed"] * 2
    assert status(home, "hook") == "failed"
    lines = [line["message"] for line in await logbook_lines(home)]
    assert f"tried to run {ON_IN_WORDS} on Door, which failed" in lines
    assert state(home, DOOR) == "off"
