"""What every Home Assistant user can read of a run."""

import pytest

from homeassistant.core import Context
from tests.acting import ASK, DOOR, LAMP, ON, ON_IN_WORDS, act, furnish, run
from tests.family import BEN, EVERYBODY, NAMES
from tests.home import TOKEN, call, hook, notify
from tests.leaks import BATH, SINK, start_dry
from tests.records import logbook_lines
from tests.runs.test_fixed_actions import shutting

pytestmark = pytest.mark.usefixtures("logbook")


async def test_each_step_is_a_sentence_without_private_text_and_a_restart_is_none(
    home, brain
):
    await home.set("sensor.safe", "shut")
    await home.start(
        [
            hook(cooldown_seconds=60),
            {"id": "safe", "prompt": "Look.", "entity_id": "sensor.safe"},
            {"id": "tick", "prompt": "Look.", "cron": "0 0 1 1 *", "timezone": "UTC"},
        ]
    )
    brain.say(
        call("state", entity_id="sensor.safe"), notify("PRIVATE", title="PRIVATE")
    )
    await home.post(body={"pin": "PRIVATE"})
    await home.post()
    await home.post(token="wrong")
    await home.post("missing")
    brain.say("")
    await home.set("sensor.safe", "PRIVATE")
    await home.advance(60)
    await home.restart()

    lines = await logbook_lines(home)

    assert [f"{line['name']} {line['message']}" for line in lines] == [
        "Hook woke the model after a webhook",
        "Hook was allowed to look at the home",
        "Hook sent the model's message to ntfy",
        "Hook refused a webhook that lacked the right secret",
        "CAESAR Proactive refused a webhook for a trigger that is not armed",
        "Safe woke the model because of safe",
        "Safe finished with nothing to report",
        "Hook held back 1 more during its cooldown",
    ]
    assert TOKEN not in str(lines)


async def test_a_flood_is_one_line_with_its_count(home):
    await home.start([hook()])
    for _ in range(4):
        await home.post(token="wrong")
    await home.advance(61)

    assert (await logbook_lines(home))[-1]["message"].endswith(", 3 times")


async def test_run_is_shown_as_caused_by_the_change(home):
    await home.set("lock.door", "locked")
    await home.start([{"id": "door", "prompt": "Look.", "entity_id": "lock.door"}])
    await home.set("lock.door", "unlocked")

    [woke] = [one for one in await logbook_lines(home) if "woke" in one["message"]]
    assert woke["context_entity_id"] == "lock.door"


async def test_what_the_model_does_is_the_triggers_and_not_the_users(
    home, hass, hass_admin_user
):
    trigger = {
        "id": "follow",
        "prompt": "Look.",
        "entity_id": DOOR,
        "allowed_services": [ON],
    }
    await furnish(home, triggers=[trigger])
    home.brain.say(act(target=LAMP))
    by_user = Context(user_id=hass_admin_user.id)
    await hass.services.async_call(
        "input_boolean", "turn_on", {"entity_id": DOOR}, True, by_user
    )
    await home.settle()

    lines = await logbook_lines(home, everything=True)

    [lamp] = [one for one in lines if one["entity_id"] == LAMP and one["state"] == "on"]
    assert (lamp["context_name"], lamp.get("context_user_id")) == ("Follow", None)
    said = [one.get("message") for one in lines]
    assert "woke the model because of Door" in said
    assert "turned on Lamp" in said


async def test_a_blocked_call_and_a_question_are_not_nothing_to_report(home):
    await furnish(home, ASK)
    await run(home, act("input_boolean.turn_off"))
    await run(home, act())

    said = [line["message"] for line in await logbook_lines(home)]

    assert "finished; what the model wanted to do was blocked" in said
    assert f"asked for approval to run {ON_IN_WORDS} on Door" in said
    assert "finished with nothing to report" not in said


async def test_a_leak_has_one_line_for_each_thing_that_happened(home, family, valve):
    valve.is_slow = True
    await start_dry(home, shutting(recipients=EVERYBODY))
    await home.set(SINK, "on")
    await home.advance(5)
    valve.arrive("close")
    await home.settle()
    await home.advance(301)
    await family.tap(BEN, "Got it")
    await home.set(SINK, "off")
    await home.advance(5)

    started, sent, *rest = [line["message"] for line in await logbook_lines(home)]
    assert started == "started because of sink leak"
    assert {*sent.replace(",", "").split()} == {
        *["sent", "its", "alert", "to", "and"],
        *NAMES,
    }
    assert rest == [
        "closed Mains",
        "was answered: Ben has got it",
        "closed its incident: all is back to normal",
    ]


async def test_a_denial_is_shown_in_its_readers_language(home, admin):
    await furnish(home)
    await run(home, act("input_boolean.turn_off"))
    ask = await admin()
    [card] = (await ask("overview", language="de"))["triggers"]
    words = card["last_run"]["steps"][0]["words"]
    assert words.startswith("Nicht erlaubt: „")
    assert "policy" not in words


async def test_the_card_ends_a_phones_snooze_and_a_sensors(home, family, valve, admin):
    await start_dry(home, shutting({"buttons": []}, recipients=EVERYBODY))
    await home.set(SINK, "on")
    await family.tap(BEN, "Snooze 1 h")
    await home.action("snooze", trigger_id="leak", entity_id=BATH, duration=600)
    ask = await admin()
    [card] = (await ask("overview"))["triggers"]
    assert {one["name"] for one in card["snoozes"]} == {"sink leak", "bath leak"}

    await ask("end_snoozes", trigger_id="leak")
    await home.settle()
    overview = await ask("overview")
    assert overview["triggers"][0]["snoozes"] == []
    assert overview["incidents"][0]["answer"] is None
    said = [line["message"] for line in await logbook_lines(home)]
    assert said.count("is no longer snoozed") == 1
