"""One run at a time for each trigger, and an outcome for every event."""

import re

import pytest

from tests.home import Held, hook, notify


async def test_events_wait_their_turn_in_order(home, brain):
    await home.start([hook()])
    brain.say(held := Held())
    accepted = [await home.post(body=f"<{n}>", settle=False) for n in range(4)]
    await held.asked.wait()
    assert home.fired() == ["hook"]

    held.release()
    await home.settle()

    assert [re.search(r"<(\d)>", home.told(n))[1] for n in range(4)] == list("0123")
    assert [event["decision_id"] for event in home.events("trigger.completed")] == [
        (await response.json())["decision_id"] for response in accepted
    ]


async def test_full_queue_asks_the_sender_to_come_back(home, brain):
    await home.start([hook()])
    brain.say(held := Held())
    await home.post(settle=False)
    await held.asked.wait()

    waiting = [(await home.post(settle=False)).status for _ in range(100)]
    refused = await home.post(settle=False)

    assert set(waiting) == {202}
    assert refused.status == 503
    assert int(refused.headers["Retry-After"]) > 0
    assert len(home.events("trigger.skipped")) == 1


async def test_slow_trigger_does_not_hold_up_another(home, brain):
    await home.start([hook("slow"), hook("quick")])
    brain.say(held := Held(), notify())
    await home.post("slow", settle=False)
    await held.asked.wait()

    await home.post("quick", settle=False)

    [done] = await home.wait_for("trigger.completed")
    assert (done["trigger_id"], done["outcome"]) == ("quick", "notified")


async def test_concurrent_runs_are_limited(home, brain):
    await home.start([hook("a"), hook("b")], options={"max_concurrent_runs": 1})
    brain.say(held := Held())
    await home.post("a", settle=False)
    await home.post("b", settle=False)
    await held.asked.wait()
    assert home.fired() == ["a"]

    held.release()
    await home.settle()
    assert home.fired() == ["a", "b"]


@pytest.mark.parametrize("left", [[], [hook(enabled=False)]], ids=["removed", "off"])
async def test_waiting_event_of_a_stopped_trigger_is_skipped_visibly(home, brain, left):
    await home.start([hook()])
    brain.say(held := Held())
    await home.post(settle=False)
    waiting = await (await home.post(settle=False)).json()
    await held.asked.wait()

    home.write("triggers.yaml", left)
    await home.reload()
    held.release()
    await home.settle()

    [skipped] = home.events("trigger.skipped")
    assert skipped["decision_id"] == waiting["decision_id"]
    assert len(home.fired()) == len(home.outcomes()) == 1


async def test_timeout_ends_the_run_and_frees_the_trigger(home, brain):
    await home.start([hook(max_runtime_seconds=120)])
    brain.say(held := Held(notify("Too late")), notify("In time"))
    await home.post(settle=False)
    await home.post(settle=False)
    await held.asked.wait()
    await home.advance(100, settle=False)
    assert home.outcomes() == []

    await home.advance(20)
    held.release()

    assert home.outcomes() == ["timeout", "notified"]
    assert home.payloads("trigger.timeout")[0]["error"]
    assert [sent["message"] for sent in await home.phone()] == [
        "12:00 Hook was set off. The model could not judge it.",
        "In time",
    ]


async def test_a_restart_gives_every_accepted_event_one_ending(home, brain):
    await home.start([hook()])
    brain.say(held := Held())
    accepted = [await (await home.post(settle=False)).json() for _ in range(2)]
    await held.asked.wait()

    await home.restart()

    for kind in ("trigger.fired", "trigger.completed"):
        events = home.events(kind)
        assert [{"decision_id": event["decision_id"]} for event in events] == accepted
    assert home.outcomes() == ["quiet", "quiet"]
