"""The OpenAI-compatible brain."""

import pytest

from testbed.brain import INPUT_TOKENS, OUTPUT_TOKENS
from tests.home import hook, notify


@pytest.fixture
def data(brain):
    return {"brain": "openai", "brain_url": f"{brain.url}/v1"}


async def test_notifies_with_the_token_and_the_only_model(home, brain, data):
    brain.token = "key"
    brain.bridge = True
    await home.start([hook()], data=data | {"brain_token": "key"})
    brain.say(notify("Hi"))
    await home.post()

    assert [sent["message"] for sent in await home.phone()] == ["Hi"]
    assert [request["model"] for request in brain.requests] == brain.models
    [done] = home.payloads("trigger.completed")
    assert (done["input_tokens"], done["output_tokens"]) == (
        INPUT_TOKENS,
        OUTPUT_TOKENS,
    )
    assert home.repairs() == {}


async def test_one_of_several_models_must_be_named(home, brain, data):
    brain.models = ["small", "large"]
    await home.start([hook(), hook("picky", model="large")], data=data)
    await home.post()
    await home.post("picky")

    assert home.outcomes() == ["error", "quiet"]
    assert "model" in home.payloads("trigger.error")[0]["error"]
    assert [request["model"] for request in brain.requests] == ["large"]


async def test_the_reply_is_steadied_by_a_schema_and_no_temperature(home, brain, data):
    await home.start([hook()], data=data)
    await home.post()

    [request] = brain.requests
    assert request["temperature"] == 0
    assert request["response_format"]["type"] == "json_schema"
    schema = request["response_format"]["json_schema"]["schema"]
    tools = set(schema["properties"]["tool"]["enum"])
    assert {"notify", "state", "none"} <= tools
    assert "call_service" not in tools


def sent(brain, setting):
    return [setting in request for request in brain.requests]


@pytest.mark.parametrize("status", [400, 422])
async def test_one_passing_refusal_drops_nothing_for_good(home, brain, data, status):
    await home.start([hook()], data=data)
    brain.say(status)
    await home.post()
    await home.post()

    assert home.outcomes() == ["quiet"] * 2
    assert sent(brain, "temperature") == [True, False, True]
    assert sent(brain, "response_format") == [True, True, True]


async def test_a_refusal_with_no_reason_ends_with_a_plain_request(home, brain, data):
    await home.start([hook()], data=data)
    brain.default = 400
    await home.post()

    assert home.outcomes() == ["error"]
    assert set(brain.requests[-1]) == {"messages", "model"}
