"""Delivery to a real ntfy."""

import json

import pytest

from testbed.process import LOOPBACK, free_port
from tests.home import DOMAIN, hook, impostor, notify


@pytest.mark.parametrize("character", ["x", "é", "🙂", '"', "\x01"], ids=ascii)
async def test_long_text_is_trimmed_at_a_character_and_stays_text(
    home, brain, character
):
    await home.start([hook()])
    brain.say(notify(character * 4096, title=character * 200))
    await home.post()

    [sent] = await home.phone()
    assert "attachment" not in sent
    assert sent["message"].startswith(character * 900)
    assert "\ufffd" not in sent["message"]
    assert len(sent["message"].encode()) <= 4095
    assert home.outcomes() == ["notified"]


async def test_message_that_looks_like_a_request_stays_a_message(home, brain):
    message = json.dumps({"topic": "other", "message": "no"})
    await home.start([hook()])
    brain.say(notify(message))
    await home.post()

    assert [sent["message"] for sent in await home.phone()] == [message]


async def test_a_200_that_is_not_ntfys_is_no_delivery(home, brain, aiohttp_client):
    await home.start([hook()], data={"ntfy_url": await impostor(aiohttp_client)})
    brain.say(notify())
    await home.post()

    assert home.events("notify.called") == []
    assert "does not confirm" in home.payloads("notify.failed")[0]["error"]


async def test_token_opens_a_private_server(home, brain, private_ntfy):
    data = {"ntfy_url": f"{private_ntfy.url}/", "ntfy_token": private_ntfy.token}
    await home.start([hook()], data=data)
    brain.say(notify("Hi"))
    await home.post()

    [sent] = await private_ntfy.messages(home.topic)
    assert sent["message"] == "Hi"


@pytest.mark.parametrize(("token", "status"), [(None, 403), ("tk_" + "x" * 29, 401)])
async def test_refusal_is_final_and_starts_reauth(
    hass, home, brain, private_ntfy, token, status
):
    await home.start([hook()], data={"ntfy_url": private_ntfy.url, "ntfy_token": token})
    brain.default = notify()
    await home.post()

    assert home.outcomes() == ["error"]
    assert f"ntfy returned HTTP {status}" in home.payloads("trigger.error")[0]["error"]
    assert len(home.events("notify.failed")) == len(brain.requests) == 1
    assert home.events("notify.called") == []
    [flow] = hass.config_entries.flow.async_progress_by_handler(DOMAIN)
    assert flow["context"]["source"] == "reauth"


async def test_server_that_is_down_leaves_the_run_undelivered(home, brain, caplog):
    await home.start([hook()], data={"ntfy_url": f"http://{LOOPBACK}:{free_port()}"})
    brain.say(notify())
    await home.post()

    assert home.outcomes() == ["undelivered"]
    assert home.payloads("notify.failed")[0]["error"]
    assert home.topic not in f"{home.events()} {caplog.text}"
