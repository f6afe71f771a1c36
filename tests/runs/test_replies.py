"""Replying to a message on a phone, and asking a question from an automation."""

import pytest

from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from testbed.phones import buttons
from tests.devices import GARAGE
from tests.family import ANNA, BEN, CLEO
from tests.home import POLICY, QUIET, Held, call, hook, notify
from tests.leaks import BATH, SINK, leak, start_dry
from tests.runs.test_alert_buttons import OPEN
from tests.runs.test_fixed_actions import shutting

PAIR = ["person.anna", "person.ben"]
UNCHANGED = "No device was changed."
CLOSE = call("call_service", service="cover.close_cover", target=GARAGE)
MAY_CLOSE = f"{POLICY}\nallowed_services: [cover.close_cover, cover.open_cover]"


async def leaking(home, policy=POLICY, options=None, **more):
    await start_dry(home, leak(recipients=PAIR, **more), policy=policy, options=options)
    await home.set(SINK, "on")


async def left_open(home, garage):
    trigger = {
        "id": "garage",
        "entity_id": GARAGE,
        "to": "open",
        "recipients": ["person.ben", "person.cleo", "person.anna"],
        "alert": {"message": "The garage is open"},
        "allowed_services": ["cover.close_cover"],
    }
    await home.start([trigger], MAY_CLOSE)
    assert home.repairs() == {}
    garage.arrive("open")
    await home.settle()


def latest(home):
    return next(home.entry.runtime_data.history.newest())


async def test_since_when_is_answered_on_that_phone_alone(home, family):
    await leaking(home, critical=True)
    await home.advance(120)
    home.brain.say("Since 12:00.")
    await family.reply(BEN, "since when?")

    told = home.told()
    assert told.endswith("Task: since when?")
    for fact in ('"Leak: sink leak is wet"', "This began at 12:00", "person.cleo"):
        assert fact in told
    answer = family.relay.pushes[BEN][-1]
    assert answer["message"] == f"Since 12:00.\n{UNCHANGED}"
    assert "since when?" in answer["title"]
    assert "Since 12:00" not in str([family.said(ANNA), await home.phone()])
    assert (latest(home).status, latest(home).request["by"]) == ("answered", "Ben")
    assert home.hass.states.get("sensor.caesar_leak_last_outcome").state == "quiet"

    # A reply is no acknowledgement.
    await home.advance(200)
    assert family.said(ANNA) == ["sink leak is wet"] * 2


async def test_a_reply_to_an_answer_knows_both(home, family):
    await leaking(home, POLICY)
    home.brain.say(notify("At noon."), "Yes.")
    await family.reply(ANNA, "since when?")
    await home.set(SINK, "off")
    await home.restart()
    await family.reply(ANNA, "is it over?")

    for fact in ("sink leak is wet", "since when?", "At noon.", ": off since"):
        assert fact in home.told()
    assert family.said(ANNA)[-1] == f"Yes.\n{UNCHANGED}"


async def test_the_field_is_there_where_there_is_room(home, family, valve):
    alert = {"message": "Wet", "buttons": [OPEN]}
    await start_dry(home, shutting(alert=alert, recipients=PAIR))
    await home.set(SINK, "on")

    android, iphone = (family.relay.pushes[one][0]["data"] for one in (BEN, ANNA))
    assert len(android["actions"]) == len(buttons({"data": android})) == 3
    assert iphone["actions"][-1]["behavior"] == "textInput"
    assert iphone["actions"][-1]["authenticationRequired"]


async def test_with_no_model_there_is_no_field_and_no_answer(home, family):
    await start_dry(home, leak(recipients=PAIR), data={"brain": "none"})
    await home.set(SINK, "on")

    assert "actions" not in family.relay.pushes[ANNA][0]["data"]
    with pytest.raises(ServiceValidationError, match="No model is set up"):
        await home.action("ask", text="Is it wet?")


async def test_an_admins_close_it_closes(home, family, garage):
    await left_open(home, garage)
    home.brain.say(CLOSE, "It is closing.")
    await family.reply(ANNA, "close it")

    assert garage.asked == ["close"]
    assert family.said(ANNA)[-1].startswith("It is closing.\nDone: ")
    assert family.said(BEN) == ["The garage is open"]
    assert latest(home).status == "acted"


async def test_a_housemates_close_it_waits_for_an_admin(home, family, garage):
    await left_open(home, garage)
    home.brain.say(CLOSE, "I have closed it.")
    await family.reply(BEN, "close it")

    assert garage.asked == []
    assert "Waiting for an administrator's approval" in family.said(BEN)[-1]
    assert family.relay.pushes[ANNA][-1]["title"] == "Approve? Ben asks, about Garage"
    assert family.said(CLEO) == ["The garage is open"]
    await home.restart()
    await family.tap(ANNA, "Approve")
    assert garage.asked == ["close"]
    assert family.said(BEN)[-1].startswith("Done: ")


async def test_it_has_the_triggers_grants_and_no_more(home, family, garage):
    await left_open(home, garage)
    home.brain.say(
        call("call_service", service="cover.open_cover", target=GARAGE), "Ok"
    )
    await family.reply(ANNA, "open it wide")

    assert garage.asked == []
    assert "Not allowed: " in family.said(ANNA)[-1]


async def test_a_user_who_was_not_sent_it_gets_nothing(home, family):
    await leaking(home)
    annas = family.button(ANNA, "Reply")
    asked = len(home.brain.requests)
    for name in (BEN, CLEO):
        await family.reply(name, "since when?", action=annas)
    assert family.said(CLEO) == []

    await family.reply(CLEO, "well?", action=annas.replace("_anna", "_cleo"))
    assert len(home.brain.requests) == asked
    assert "no longer kept" in family.said(CLEO)[0]


async def test_a_housemate_learns_only_of_what_was_sent_to_them(home, family):
    secret = hook(id="gift", recipients="person.anna")
    await start_dry(home, leak(recipients=PAIR), secret)
    home.brain.say(notify("The ring has come"))
    await home.post("gift")
    await home.set(SINK, "on")

    for name, knows in ((BEN, False), (ANNA, True)):
        home.brain.say(call("memory_recall"), f"Answer for {name}")
        await family.reply(name, "what else is new?")
        assert "sink leak is wet" in home.told()
        assert ("ring" in str(home.brain.requests[-1]["messages"][-3:])) == knows
    assert "Answer for ben" not in str(home.brain.requests[-1])


async def test_a_message_about_a_hidden_entity_is_not_shown(home, family):
    await leaking(home, f"{POLICY}\nhidden_entities: [{SINK}]")
    home.brain.say(call("memory_recall"), "I cannot see that.", "Nothing.")
    await family.reply(ANNA, "which one?")
    await home.action("ask", text="What was sent?")

    assert "sink" not in str(home.brain.requests)


@pytest.mark.parametrize("replies", [[500] * 3, [QUIET] * 2, ["Oskiv is wet."] * 2])
async def test_with_no_usable_answer_code_says_so(home, family, replies):
    await leaking(home)
    home.brain.say(*replies)
    await family.reply(BEN, "since when?")

    assert family.said(BEN)[-1].startswith("The model could not answer just now.")
    assert (latest(home).status, len(family.said(ANNA))) == ("error", 1)


@pytest.mark.parametrize("verdict", ["deny", "require_confirm"])
async def test_a_rule_on_notify_holds_for_the_answer(home, family, verdict):
    rule = (
        f"{{name: r, actions: [notify], verdict: {verdict},"
        " when: \"'code' in action.input.message\"}"
    )
    await leaking(home, f"{POLICY}\nrules: [{rule}]")
    home.brain.say("The code is 1234.")
    await family.reply(BEN, "and?")

    assert "the policy does not allow" in family.said(BEN)[-1]
    assert "1234" not in str(family.relay.pushes)


async def test_an_answer_comes_in_quiet_hours(home, family):
    await leaking(home, critical=True)
    home.write(
        "triggers.d/ben.yaml", "people: {person.ben: {quiet_hours: 11:00-13:00}}"
    )
    await home.reload()
    home.brain.say("At noon.")
    await family.reply(BEN, "since when?")

    assert family.said(BEN)[-1].startswith("At noon.")


async def test_a_restart_is_told_and_repeats_nothing(home, family):
    await leaking(home)
    home.brain.say(held := Held("Too late."))
    await family.reply(BEN, "since when?", settle=False)
    await held.asked.wait()
    held.release()
    await home.restart()

    assert family.said(BEN)[-1].startswith("Home Assistant restarted")
    assert home.outcomes() == ["quiet", "error"]


async def test_a_slow_answer_holds_up_no_run_of_its_trigger(home, family):
    await leaking(home)
    home.brain.say(held := Held("At noon."), notify("The bath too"))
    await family.reply(BEN, "since when?", settle=False)
    await held.asked.wait()
    await home.set(BATH, "on", settle=False)
    await home.until(lambda: "The bath too" in family.said(ANNA))
    held.release()
    await home.settle()

    assert family.said(BEN)[-1].startswith("At noon.")


@pytest.mark.parametrize(
    ("texts", "options", "said"),
    [
        (["x" * 1001], {}, "longer than 1,000 characters"),
        ([" "], {}, "It was empty"),
        (["and?"] * 11, {}, "ten in the last minute"),
        (["and?"] * 2, {"daily_run_limit": 2}, "used up its runs"),
    ],
)
async def test_a_limit_gets_a_clear_refusal(home, family, texts, options, said):
    await leaking(home, options=options)
    home.brain.default = "Fine."
    for text in texts:
        await family.reply(BEN, text, push=0)

    assert said in family.said(BEN)[-1]
    assert len(home.brain.requests) == len(texts)
    assert len(home.events("request.refused")) == 1


async def test_only_three_wait_for_an_answer(home, family):
    await leaking(home)
    home.brain.default = held = Held("Fine.")
    for _ in range(4):
        await family.reply(BEN, "hello?", push=0, settle=False)
    await home.until(lambda: "Three others" in family.said(BEN)[-1])
    held.release()
    await home.settle()

    assert family.said(BEN).count(f"Fine.\n{UNCHANGED}") == 3


async def test_a_reply_to_a_digest_knows_its_items_and_cannot_act(home, family, garage):
    triggers = [
        hook(name, recipients=PAIR, digest="18:00", alert={"message": f"News {name}"})
        | {"allowed_services": ["cover.close_cover"]}
        for name in ("one", "two")
    ]
    await home.start(triggers, MAY_CLOSE)
    for name in ("one", "two"):
        await home.post(name)
    await home.move_to("2026-01-14T18:00:01")
    home.brain.say(CLOSE, "I cannot.")
    await family.reply(ANNA, "close the garage")

    assert "News one" in home.told(-2)
    assert "News two" in home.told(-2)
    assert garage.asked == []


async def test_a_large_body_is_still_known(home, family):
    await home.start([hook(recipients=PAIR, alert={"message": "A parcel"})])
    await home.post(body={"from": "Boots Ltd", "padding": "x" * 5000})
    home.brain.say("From Boots Ltd.")
    await family.reply(BEN, "from whom?")

    assert "Boots Ltd" in home.told().partition("Event body:")[2]


async def test_ask_answers_in_plain_words_and_pushes_nothing(home, garage):
    await left_open_alone(home, garage)
    home.brain.say(call("state", entity_id=GARAGE), "The garage is open.")
    before = await home.phone()

    found = await home.action("ask", text="Is the garage open?")

    assert found["answer"] == "The garage is open."
    assert "Open doors and windows: 1" in home.told(-2)
    assert "Garage is open" in home.told(-2)
    assert await home.phone() == before
    assert (latest(home).status, latest(home).notifications) == (
        "answered",
        ["The garage is open."],
    )
    assert home.hass.states.get("sensor.caesar_proactive_runs_today").state == "1"


async def left_open_alone(home, garage):
    await home.start([{"id": "garage", "entity_id": GARAGE, "to": "open"}], MAY_CLOSE)
    garage.arrive("open")
    await home.settle()


async def test_ask_fails_with_the_reason(home):
    await home.start([hook()])
    home.brain.default = 500
    with pytest.raises(HomeAssistantError, match="The model gave no answer"):
        await home.action("ask", text="Is it warm?")
    with pytest.raises(ServiceValidationError, match="longer than 1,000"):
        await home.action("ask", text="x" * 1001)


async def test_the_timeline_shows_who_asked_what(home, family, admin):
    await leaking(home)
    home.brain.say("At noon.")
    await family.reply(BEN, "since when?")
    ask = await admin()

    [row] = (await ask("runs", status="answered"))["runs"]
    page = await ask("run", decision_id=row["decision_id"])
    assert (row["name"], row["by_hand"]) == ("Leak", "A reply from Ben")
    assert (page["request"]["text"], page["notifications"]) == (
        "since when?",
        ["At noon."],
    )


async def test_a_model_that_reads_in_circles_is_told_to_answer(home):
    await home.set("switch.iron", "on")
    await home.start([hook()])
    home.brain.say(*[call("state", entity_id="switch.iron")] * 2, "It is on.")
    await home.action("ask", text="Is the iron on?")

    assert ["Asking again" in home.told(n) for n in (-2, -1)] == [False, True]
