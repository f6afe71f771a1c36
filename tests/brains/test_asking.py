"""A brain that fails."""

import pytest

from tests.home import DOMAIN, hook, impostor, notify


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_passing_failure_is_tried_again(home, brain, status):
    await home.start([hook()])
    brain.say(status, status, notify())
    await home.post()

    assert home.outcomes() == ["notified"]
    assert brain.requests[0] == brain.requests[2]


@pytest.mark.parametrize(("status", "tries"), [(500, 3), (400, 1), (404, 1)])
async def test_lasting_failure_is_an_error_that_names_it(home, brain, status, tries):
    await home.start([hook()])
    brain.default = status
    await home.post()

    assert len(brain.requests) == tries
    assert home.outcomes() == ["error"]
    assert str(status) in home.payloads("trigger.error")[0]["error"]


async def test_trigger_carries_on_once_the_brain_is_back(home, brain):
    await home.start([hook()])
    await brain.stop()
    await home.post()
    await brain.start()
    await home.post()

    assert home.outcomes() == ["error", "quiet"]
    assert "The model" in home.payloads("trigger.error")[0]["error"]


async def test_refused_credential_starts_one_reauth(hass, home, brain, caplog):
    brain.token = "the-first-brain-token"
    await home.start([hook()], data={"brain_token": brain.token})
    await home.post()

    brain.token = "rotated"
    await home.post()
    await home.post()

    assert home.outcomes() == ["quiet", "error", "error"]
    [flow] = hass.config_entries.flow.async_progress_by_handler(DOMAIN)
    assert flow["context"]["source"] == "reauth"
    assert "the-first-brain-token" not in f"{home.events()} {caplog.text}"


@pytest.mark.parametrize(
    "body",
    ["<html>Log in</html>", "[]", "{}", '{"message": {"content": 7}}', "x" * 3_000_000],
    ids=["html", "list", "no message", "no text", "huge"],
)
@pytest.mark.parametrize("kind", ["caesar", "openai"])
async def test_answer_of_another_kind_of_server_is_a_clear_error(
    home, aiohttp_client, kind, body
):
    url = await impostor(aiohttp_client, body, "text/plain")
    await home.start([hook()], data={"brain": kind, "brain_url": url, "model": "any"})
    await home.post()

    [failed] = home.payloads("trigger.error")
    assert "The model" in failed["error"]
