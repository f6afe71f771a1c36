"""A refused token is asked for, tested and stored."""

import pytest

from tests.brains.providers import KEY, LlamaCpp
from tests.brains.test_ai_task import DATA
from tests.home import DOMAIN, hook, notify
from tests.test_config_flow import answer, shown

WRONG_NTFY_TOKEN = "tk_" + "a" * 29


async def opened(hass):
    """Return the form of the one reauthentication that waits."""
    [flow] = hass.config_entries.flow.async_progress_by_handler(DOMAIN)
    assert flow["context"]["source"] == "reauth"
    return await hass.config_entries.flow.async_configure(flow["flow_id"])


async def test_a_wrong_key_is_named_though_the_list_is_public(
    hass, home, aiohttp_client
):
    server = LlamaCpp()
    await home.start([hook()], data=await server.start(aiohttp_client))
    server.key = "rotated"
    await home.post()

    step = await opened(hass)
    for wrong in (KEY, "another", ""):
        step = await answer(hass, step, brain_token=wrong)
        assert step["errors"] == {"brain_token": "invalid_auth"}
    step = await answer(hass, step, brain_token="Bearer rotated")
    assert step["errors"] == {"brain_token": "invalid_token"}
    await answer(hass, step, brain_token=" rotated ")
    await home.settle()
    assert server.requests == []
    await home.post()
    assert home.outcomes() == ["error", "notified"]


async def test_the_fallbacks_token_is_renewed_while_the_first_model_is_down(
    hass, home, brain, second, options
):
    await home.start([hook()], data={"brain_token": "first"}, options=options)
    await brain.stop()
    second.token = "new"
    await home.post()

    step = await opened(hass)
    assert step["description_placeholders"]["server"].startswith("The fallback")
    fields = list(step["data_schema"].schema)
    assert fields == ["fallback_token", "brain_token", "ntfy_token"]
    step = await answer(hass, step, **shown(step), fallback_token="wrong")
    assert step["errors"] == {"fallback_token": "invalid_auth"}
    step = await answer(hass, step, **shown(step) | {"fallback_token": "new"})
    assert step["reason"] == "reauth_successful"
    await home.settle()
    await home.post()

    assert home.outcomes() == ["error", "quiet"]
    assert home.entry.data["brain_token"] == "first"
    assert home.entry.options["fallback_brain"]["brain_token"] == "new"


async def test_a_fallback_that_answers_does_not_hide_a_refused_token(
    hass, home, brain, options
):
    await home.start([hook()], options=options)
    brain.token = "new"
    await home.post()

    assert home.outcomes() == ["quiet"]
    step = await opened(hass)
    assert step["description_placeholders"]["server"].startswith("The model")


async def test_ntfys_token_is_renewed_while_the_model_is_down(
    hass, home, brain, private_ntfy
):
    data = {"ntfy_url": private_ntfy.url, "ntfy_token": WRONG_NTFY_TOKEN}
    await home.start([hook()], data=data)
    brain.say(notify())
    await home.post()
    await brain.stop()

    step = await answer(hass, await opened(hass), ntfy_token=private_ntfy.token)
    await home.settle()
    assert step["reason"] == "reauth_successful"
    assert home.entry.data["ntfy_token"] == private_ntfy.token


async def test_another_token_is_tested_only_if_it_changes(
    hass, home, brain, private_ntfy
):
    tokens = {"brain_token": "old", "ntfy_token": WRONG_NTFY_TOKEN}
    await home.start([hook()], data={"ntfy_url": private_ntfy.url, **tokens})
    brain.token = "new"
    await home.post()

    step = await opened(hass)
    step = await answer(hass, step, brain_token="new", ntfy_token="tk_" + "b" * 29)
    assert step["errors"] == {"ntfy_token": "invalid_auth"}
    assert home.entry.data["brain_token"] == "old"
    step = await answer(hass, step, **tokens | {"brain_token": "new"})
    await home.settle()
    assert step["reason"] == "reauth_successful"
    assert home.entry.data["brain_token"] == "new"


async def test_a_token_can_be_removed(hass, home):
    await home.start(data={"brain_token": "old"})
    step = await home.entry.start_reauth_flow(hass)
    assert shown(step) == {"brain_token": "old"}
    await answer(hass, step)
    await home.settle()
    assert "brain_token" not in home.entry.data


@pytest.mark.parametrize("named", [{}, {"model": "unlisted"}])
async def test_the_models_name_does_not_stand_in_the_way(hass, home, brain, named):
    brain.models = ["small", "large"]
    brain.token = "new"
    data = {"brain": "openai", "brain_url": f"{brain.url}/v1", **named}
    await home.start([hook(model="small")], data=data)
    await home.post()

    step = await answer(hass, await opened(hass), brain_token="new")
    await home.settle()
    assert step["reason"] == "reauth_successful"


async def test_the_key_of_an_ai_task_is_left_to_its_own_integration(hass, home, model):
    await home.start([hook()], data=DATA)
    model.replies = [ValueError("Incorrect API key provided")]
    await home.post()

    assert "Incorrect API key" in home.payloads("trigger.error")[0]["error"]
    assert hass.config_entries.flow.async_progress_by_handler(DOMAIN) == []
