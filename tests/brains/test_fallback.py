"""The second model."""

import pytest

from testbed.brain import ScriptedBrain
from tests.acting import LAMP, act, furnish, state
from tests.home import QUIET, Held, hook, notify
from tests.test_config_flow import set_options, shown


@pytest.fixture
async def second(hass):
    async with ScriptedBrain() as scripted:
        yield scripted


@pytest.fixture
def options(second):
    return {"fallback_brain": {"brain": "openai", "brain_url": f"{second.url}/v1"}}


@pytest.mark.parametrize("failure", [500, 404, "", "Hm.", '{"tool": "notify"}'])
async def test_it_answers_when_the_first_fails(home, brain, second, options, failure):
    await home.start([hook(model="first-only")], options=options)
    brain.default = failure
    second.say(notify("From the second"))
    await home.post()

    assert [sent["message"] for sent in await home.phone()] == ["From the second"]
    [done] = home.payloads("trigger.completed")
    assert done["answered_by"] == second.requests[0]["model"] == "scripted"
    assert done["fallback_reason"].startswith("The model")
    assert state(home, "binary_sensor.caesar_proactive_brain_problem") == "on"


async def test_it_is_not_asked_while_the_first_works(home, second, options):
    await home.start([hook()], options=options)
    await home.post()

    [done] = home.payloads("trigger.completed")
    assert (done["answered_by"], done["fallback_reason"]) == ("CAESAR", None)
    assert second.requests == []


async def test_a_slow_first_model_gets_half_the_time(home, brain, options):
    await home.start([hook(max_runtime_seconds=100)], options=options)
    brain.say(held := Held())
    await home.post(settle=False)
    await held.asked.wait()
    await home.advance(51)

    [done] = home.payloads("trigger.completed")
    assert "no answer in 50 s" in done["fallback_reason"]


async def test_it_never_repeats_what_was_carried_out(home, brain, second, options):
    toggle = "input_boolean.toggle"
    policy = f"allowed_tools: [notify]\nallowed_services: [{toggle}]"
    await furnish(home, policy, options=options, allowed_services=[toggle])
    brain.say(act(toggle), 500, 500, 500)
    second.say(act(toggle, {"entity_id": ["input_boolean.door"]}), act(toggle, LAMP))
    await home.post()

    assert (state(home), state(home, LAMP)) == ("on", "on")
    assert "done already" in second.requests[1]["messages"][-1]["content"]
    assert home.outcomes() == ["acted"]


async def test_when_both_fail_both_reasons_are_kept(home, brain, second, options):
    await home.start([hook()], options=options)
    brain.default, second.default = 503, 401
    await home.post()

    [failed] = home.payloads("trigger.error")
    assert "503" in failed["error"].partition("fallback model")[0]
    assert "401" in failed["error"].partition("fallback model")[2]


async def test_it_is_set_tested_and_removed_in_the_options(hass, home, brain, second):
    await home.start([hook()])
    flows, second.token = hass.config_entries.options, "key"
    step = await set_options(home, fallback_brain="caesar", context_tokens=8192)
    step = await flows.async_configure(step["flow_id"], {"brain_url": second.url})
    assert step["errors"] == {"base": "invalid_auth"}
    await flows.async_configure(step["flow_id"], shown(step) | {"brain_token": "key"})
    await home.settle()
    brain.default, second.default = 500, QUIET
    await home.post()
    assert home.outcomes() == ["quiet"]

    step = await set_options(home)
    assert shown(step)["brain_url"] == second.url
    step = await flows.async_init(home.entry.entry_id)
    kept = {key: one for key, one in shown(step).items() if key != "fallback_brain"}
    await flows.async_configure(step["flow_id"], kept)
    await home.settle()
    assert "fallback_brain" not in home.entry.options
    assert home.entry.options["context_tokens"] == 8192
