"""The audit event's shape and size."""

import re

import pytest

from testbed.brain import INPUT_TOKENS, OUTPUT_TOKENS
from tests.home import call, hook, notify
from tests.records import recorded


async def test_a_run_shares_one_decision_id_and_one_context(home, brain):
    await home.start([hook()])
    brain.say(notify())
    first = (await (await home.post()).json())["decision_id"]
    second = (await (await home.post()).json())["decision_id"]

    assert re.fullmatch(r"proactive-hook-\w+", first)
    assert first != second
    run = [event for event in home.audit if event.data["decision_id"] == first]
    kinds = [event.data["type"] for event in run]
    assert kinds[:2] == ["webhook.received", "trigger.fired"]
    assert sorted(kinds[2:-1]) == ["incident.opened", "notify.called", "tool.called"]
    assert kinds[-1] == "trigger.completed"
    assert len({event.context.id for event in run[1:]}) == 1
    for event in run:
        assert event.data["entity_id"] == "switch.caesar_hook"
        assert event.data["trigger_id"] == event.data["payload"]["trigger_id"] == "hook"


async def test_completion_counts_calls_and_tokens(home, brain):
    await home.set("sun.sun", "up")
    await home.start([hook()])
    brain.say(call("state", entity_id="sun.sun"), notify())
    await home.post()

    [done] = home.payloads("trigger.completed")
    assert done["tool_calls"] == 2
    assert done["input_tokens"] == 2 * INPUT_TOKENS
    assert done["output_tokens"] == 2 * OUTPUT_TOKENS
    assert {"duration_seconds", "output"} <= set(done)
    assert home.payloads("trigger.fired")[0]["prompt"] == "Look."


@pytest.mark.usefixtures("recorder_mock")
@pytest.mark.parametrize(
    "awkward",
    [
        pytest.param('"' + "é" * 25_000 + '"', id="long"),
        pytest.param('"' + "\\u0001" * 10_000 + '"', id="escaped"),
        pytest.param(str(list(range(9000))), id="wide"),
        pytest.param('"\\ud800"', id="lone surrogate"),
        pytest.param("9" * 40, id="huge integer"),
        pytest.param("[" * 300 + "]" * 300, id="deep"),
    ],
)
async def test_recorder_keeps_every_event_whole(hass, home, brain, awkward):
    # Within the limit for a prompt, but twice that once it is escaped.
    await home.start([hook(prompt='"' * 16_384)])
    brain.say(
        f'{{"check": {awkward}, "tool": "notify", "input": {{"message": {awkward}}}}}',
        "Nothing to report. " + "🙂" * 30_000,
    )

    assert (await home.post(body=f'{{"value": {awkward}}}')).status == 202

    assert len(home.outcomes()) == 1
    assert await recorded(hass) == home.events()
