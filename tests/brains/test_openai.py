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
