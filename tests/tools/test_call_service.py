"""Acting: the two keys, scripts, and calls that outlive their run."""

import asyncio

import pytest

from tests.acting import DOOR, ON, OPEN, act, furnish, run, state

WATER = {
    "allowed_services": ["script.water"],
    "policy": "allowed_tools: [notify]\nallowed_services: [script.water]",
}


@pytest.mark.parametrize(
    ("policy", "listed", "words", "after"),
    [
        (OPEN, [ON], "Done.", "on"),
        (OPEN, ["light.*"], "trigger's own allowed_services", "off"),
        ("allowed_tools: [notify]", [ON], "policy's allowed_services", "off"),
    ],
)
async def test_a_service_needs_both_keys(home, policy, listed, words, after):
    await furnish(home, policy, allowed_services=listed)
    assert words in await run(home, act())
    assert state(home) == after


async def test_a_script_is_offered_with_its_fields_and_gives_its_response(home):
    script = {
        "description": "Waters the lawn",
        "fields": {"minutes": {"description": "How long", "required": True}},
        "sequence": [
            {"variables": {"used": {"litres": "{{ minutes * 12 }}"}}},
            {"stop": "done", "response_variable": "used"},
        ],
    }
    await furnish(home, scripts={"water": script}, **WATER)
    assert '{"litres":60}' in await run(home, act("script.water", {}, minutes=5))
    assert "Waters the lawn" in str(home.brain.requests[0])
    assert "How long (required)" in str(home.brain.requests[0])
    assert "template" in await run(home, act("script.water", {}, minutes="{{ 9 }}"))


@pytest.mark.parametrize("cut", ["timeout", "unload"])
async def test_a_started_call_is_never_cancelled(home, cut):
    started, release = asyncio.Event(), asyncio.Event()

    async def flow(_call):
        started.set()
        await release.wait()

    home.hass.services.async_register("test", "flow", flow)
    steps = [{"action": "test.flow"}, {"action": ON, "target": {"entity_id": DOOR}}]
    scripts = {"water": {"sequence": steps}}
    await furnish(home, scripts=scripts, max_runtime_seconds=30, **WATER)
    home.brain.say(act("script.water", {}))
    posting = asyncio.create_task(home.post(settle=False))
    await started.wait()
    if cut == "timeout":
        # Not awaited yet: it waits for the script, too.
        cutting = asyncio.create_task(home.advance(31, settle=False))
        await asyncio.sleep(0)
        await home.wait_for("trigger.timeout")
        assert "Started, not yet finished" in (await home.phone())[0]["message"]
    else:
        unload = home.hass.config_entries.async_unload(home.entry.entry_id)
        cutting = asyncio.create_task(unload)
        await home.wait_for("trigger.error")
    release.set()
    await asyncio.gather(posting, cutting)
    await home.settle()
    assert state(home) == "on"


async def test_a_service_with_its_entity_joined_on_is_told_the_right_one(home):
    await furnish(home)
    await run(home, act(f"{ON}.door"))
    assert f'write just "{ON}"' in home.told(1)
