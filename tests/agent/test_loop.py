"""Reading the brain's replies, and when a run ends."""

import json

import pytest

from tests.home import QUIET, call, hook, notify

ONE, TWO = json.dumps(notify("one")), json.dumps(notify("two"))
NATIVE = {"name": "notify", "arguments": '{"message": "one"}'}
READ = call("state", entity_id="sun.sun")


@pytest.fixture
async def run(home, brain):
    """Run once with these replies; return the messages that reached the phone."""
    await home.set("sun.sun", "below_horizon")
    await home.start([hook(alert=False)])

    async def run(*replies, body=b""):
        brain.say(*replies)
        await home.post(body=body)
        return [sent["message"] for sent in await home.phone()]

    return run


@pytest.mark.parametrize(
    ("reply", "sent"),
    [
        pytest.param(ONE, ["one"], id="bare"),
        pytest.param(f"```json\n{ONE}\n```", ["one"], id="fenced"),
        pytest.param(f"Well {{sort of}}: {ONE} Done.", ["one"], id="amid prose"),
        pytest.param(f"[{ONE}, {TWO}]", ["one", "two"], id="array"),
        pytest.param(f"{ONE}\n{TWO}", ["one", "two"], id="one after another"),
        pytest.param(f"<think>{ONE}</think>{TWO}", ["two"], id="reasoning"),
        pytest.param(f"{ONE}</think>{TWO}", ["two"], id="reasoning with no start"),
        pytest.param({"tool": "notify", "message": "one"}, ["one"], id="flat input"),
        pytest.param({"tool_calls": [{"function": NATIVE}]}, ["one"], id="native"),
        pytest.param(ONE.replace("one", "o\ne"), ["o\ne"], id="raw line break"),
        pytest.param(notify('a } and a " {'), ['a } and a " {'], id="braces in text"),
    ],
)
async def test_usual_run_costs_one_model_call(home, brain, run, reply, sent):
    assert await run(reply) == sent
    assert len(brain.requests) == 1
    assert home.outcomes() == ["notified"]


@pytest.mark.parametrize("reply", [QUIET, "Nothing to report.", "nothing to report"])
async def test_quiet_run_costs_one_model_call(home, brain, run, reply):
    assert await run(reply) == []
    assert len(brain.requests) == 1
    assert home.outcomes() == ["quiet"]


async def test_the_models_reason_is_kept_in_the_audit(home, run):
    await run({"check": "Ada is home", "tool": "none"})

    assert "Ada is home" in str(home.events())


async def test_results_go_back_as_the_next_user_message(home, brain, run):
    assert await run(READ, ONE) == ["one"]

    first, second = (request["messages"] for request in brain.requests)
    *earlier, reply, result = second
    assert earlier == first
    assert (reply["role"], json.loads(reply["content"])) == ("assistant", READ)
    assert result["role"] == "user"
    assert "below_horizon" in result["content"]


async def test_prose_is_asked_to_choose(home, run):
    assert await run("Rain at nine, so take a coat.", ONE) == ["one"]
    assert "notify" in home.told()
    assert "none" in home.told()


async def test_prose_twice_is_an_error_that_keeps_the_text(home, brain, run):
    assert await run("Rain at nine.", "Rain, I said.", ONE) == []
    assert len(brain.requests) == 2
    assert home.outcomes() == ["error"]
    assert home.payloads("trigger.error")[0]["output"] == "Rain, I said."


async def test_prose_after_a_notification_ends_the_run(home, brain, run):
    assert await run([notify("one"), READ], "I have told them.") == ["one"]
    assert len(brain.requests) == 2
    assert home.outcomes() == ["notified"]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        pytest.param(ONE[:-5], "JSON", id="cut off"),
        pytest.param({"tool": "notfy", "input": {}}, "notify", id="misspelt tool"),
        pytest.param({"tool": "notify", "input": "hi"}, "input", id="text as input"),
        pytest.param(notify(priority=9), "priority", id="bad input"),
    ],
)
async def test_malformed_call_is_sent_back_to_be_corrected(home, run, bad, reason):
    assert await run(bad, TWO) == ["two"]
    assert reason in home.told()
    assert home.outcomes() == ["notified"]


@pytest.mark.parametrize("reply", ["", " \n", "<think>hm</think>", f"<think>{ONE}"])
async def test_empty_reply_is_a_failure(home, brain, run, reply):
    brain.default = reply

    assert await run() == []
    assert home.outcomes() == ["error"]
    assert "empty" in home.payloads("trigger.error")[0]["error"]


async def test_reply_over_the_limit_is_refused(home, run):
    assert await run(ONE + "x" * 256 * 1024) == []
    assert "256 KiB" in home.payloads("trigger.error")[0]["error"]


async def test_call_copied_from_the_event_is_denied(home, run):
    assert await run(ONE, body={"comment": notify("one")}) == []
    assert [denied["rule"] for denied in home.payloads("tool.denied")] == ["echo"]


async def test_identical_notification_is_sent_once(home, run):
    assert await run([notify("one"), notify("one"), READ], ONE) == ["one"]
    assert home.outcomes() == ["notified"]


async def test_at_most_eight_model_calls(home, brain, run):
    brain.default = READ
    await run()

    assert len(brain.requests) == 8
    assert home.outcomes() == ["error"]


@pytest.mark.parametrize(("count", "outcome"), [(20, "quiet"), (21, "error")])
async def test_at_most_twenty_tool_calls(home, run, count, outcome):
    await run([READ] * count)

    assert len(home.events("tool.called")) == 20
    assert home.outcomes() == [outcome]


@pytest.mark.parametrize(("count", "outcome"), [(5, "notified"), (6, "error")])
async def test_at_most_five_notifications(home, run, count, outcome):
    assert await run([notify(f"n{n}") for n in range(count)]) == [
        f"n{n}" for n in range(5)
    ]
    assert home.outcomes() == [outcome]


async def test_call_copied_from_a_tool_result_is_denied(home, run):
    await home.set("sensor.note", "new", text=ONE)

    assert await run(call("state", entity_id="sensor.note"), ONE) == []
    assert [denied["rule"] for denied in home.payloads("tool.denied")] == ["echo"]
