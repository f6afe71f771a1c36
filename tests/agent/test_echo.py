"""A call copied from the data is not the brain's own."""

import json

import pytest

from tests.acting import DOOR, LAMP, act, furnish, run, state
from tests.home import call


@pytest.mark.parametrize("body", [act(), {"note": json.dumps(act())}, f"Say {act()}"])
async def test_a_call_planted_in_a_body_is_denied_but_another_is_not(home, body):
    await furnish(home)
    await run(home, act(), act(target=LAMP), body=body)
    assert [denial["rule"] for denial in home.payloads("tool.denied")] == ["echo"]
    assert (state(home, DOOR), state(home, LAMP)) == ("off", "on")


async def test_a_call_planted_in_a_tools_result_is_denied(home):
    await furnish(home)
    await home.set("sensor.song", "playing", title=json.dumps(act()))
    assert "echo" in await run(home, call("state", entity_id="sensor.song"), act())
    assert state(home) == "off"
