"""Webhooks, through Home Assistant's HTTP server."""

from functools import partial
import gzip
import logging

import pytest

from tests.home import TOKEN, Held, hook, notify

LIMIT = 65_536
WRONG = "a-wrong-token-0123456789abcdefghijklmnopqrs"


@pytest.fixture(params=["/v1/hook/{}", "/api/webhook/caesar_proactive_{}"])
def post(request, home):
    return partial(home.post, route=request.param)


async def test_accepted_before_the_brain_answers(home, brain, post):
    await home.start([hook()])
    brain.say(Held())

    response = await post(body="hello", settle=False)

    assert response.status == 202
    [received] = home.events("webhook.received")
    assert await response.json() == {"decision_id": received["decision_id"]}
    assert home.outcomes() == []


async def test_wrong_credentials_get_401(home, brain, post):
    await home.start([hook(), hook("other", bearer_token=WRONG)])
    for value in (
        None,
        "Bearer",
        TOKEN,
        f"Basic {TOKEN}",
        f"Bearer {WRONG}",
        f"Bearer {TOKEN[:-1]}",
        f"Bearer {TOKEN}x",
        "Bearer é" + TOKEN,
    ):
        headers = {"Authorization": value} if value else {}
        assert (await post(token=None, headers=headers)).status == 401, value

    assert home.events("webhook.unauthorized")
    assert brain.requests == []
    assert (await post()).status == 202


async def test_disabled_trigger_gets_404(home, post):
    await home.start([hook(enabled=False)])

    assert (await post()).status == 404
    assert len(home.events("webhook.unknown_trigger")) == 1


async def test_unknown_and_other_triggers_get_404(home):
    await home.start([{"id": "bell", "prompt": "Look.", "event_type": "bell"}])

    assert (await home.post("missing")).status == 404
    assert (await home.post("bell")).status == 404
    assert home.fired() == []


async def test_body_over_the_limit_gets_413_however_it_is_sent(home, post):
    async def chunks():
        yield b"x" * LIMIT
        yield b"x"

    await home.start([hook()])
    zipped = gzip.compress(b"x" * (LIMIT + 1))

    assert (await post(body=b"x" * (LIMIT + 1))).status == 413
    assert (await post(body=chunks())).status == 413
    assert (await post(body=zipped, headers={"Content-Encoding": "gzip"})).status == 413
    assert home.fired() == []
    assert (await post(body=b"x" * LIMIT)).status == 202


async def test_cooldown_gets_429_with_the_time_left(home, post):
    await home.start([hook(cooldown_seconds=600)])
    await post()
    await home.advance(400)

    response = await post()

    assert response.status == 429
    wait = int(response.headers["Retry-After"])
    assert 100 < wait <= 200
    await home.advance(wait)
    assert (await post()).status == 202
    assert [p["count"] for p in home.payloads("trigger.suppressed")] == [1]


async def test_no_token_reaches_a_log_an_event_or_the_brain(home, brain, post, caplog):
    caplog.set_level(logging.DEBUG, "custom_components")
    await home.start([hook(cooldown_seconds=60)])
    brain.say(notify())

    responses = [await post(token=token) for token in (WRONG, TOKEN, TOKEN)]
    await home.advance(60)

    assert [response.status for response in responses] == [401, 202, 429]
    bodies = [await response.text() for response in responses]
    seen = str((bodies, caplog.text, home.events(), brain.requests, await home.phone()))
    assert TOKEN not in seen
    assert WRONG not in seen


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (
            b'{"b": "caf\\u00e9", "a": [1]}',
            '{\n  "a": [\n    1\n  ],\n  "b": "café"\n}',
        ),
        ("Grüße {{ 1 + 1 }}".encode(), "Grüße {{ 1 + 1 }}"),
        (b'{"cut": ', '{"cut":'),
        (b"bad \xff byte", "bad \ufffd byte"),
        (b"[" * 65 + b"]" * 65, "[" * 65 + "]" * 65),
    ],
    ids=["json", "text", "broken json", "not utf-8", "too deep"],
)
async def test_body_follows_the_prompt(home, body, shown):
    await home.start([hook()])
    await home.post(body=body)

    assert home.told().startswith("Task: Look.")
    assert f"\n\nEvent body:\n{shown}" in home.told()


@pytest.mark.parametrize(
    ("kind", "ids"),
    [("webhook.unauthorized", ["hook"] * 5), ("webhook.unknown_trigger", "abcde")],
)
async def test_repeated_refusals_are_one_event_a_minute(home, kind, ids):
    await home.start([hook()])
    for trigger_id in ids:
        await home.post(trigger_id, token=WRONG)
    assert len(home.events(kind)) == 1

    await home.advance(60)
    await home.advance(60)

    assert [payload["count"] for payload in home.payloads(kind)] == [1, 4]


async def test_token_repeated_in_the_body_is_kept_from_the_brain(home):
    await home.start([hook()])
    await home.post(body={"headers": {"authorization": f"Bearer {TOKEN}"}})

    assert "authorization" in home.told()
    assert TOKEN not in home.told()
