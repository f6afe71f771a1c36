"""What real senders post: signatures, forms, repeats, and HA's own relays."""

from base64 import b64encode
import gzip
import hmac
import json
import logging
from urllib.parse import quote, urlencode

import pytest

from homeassistant.components import webhook
from homeassistant.util.aiohttp import MockRequest, serialize_response
from tests.home import TOKEN, hook

SECRET = "a sesame/secret+for tests"
SIGNED = {"id": "hook", "prompt": "Look.", "hmac_secret": SECRET}
PUSH = {"message": "café & 100% = a+b", "ref": "refs/heads/main"}
SHOWN = "Event body:\n" + json.dumps(PUSH, indent=2, ensure_ascii=False)
GZIP = {"Content-Encoding": "gzip"}


def sign(body, secret=SECRET):
    digest = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return {"X-Hub-Signature-256": f"sha256={digest}"}


async def test_signature_alone_admits_only_the_signed_body(home):
    await home.start([SIGNED])
    for headers in (
        {},
        sign(b"other"),
        sign(b"body", "another secret"),
        {"X-Hub-Signature-256": "sha256="},
        {"X-Hub-Signature-256": "sha1=é"},
        {"Authorization": f"Bearer {SECRET}"},
    ):
        response = await home.post(body=b"body", token=None, headers=headers)
        assert response.status == 401, headers
    assert home.fired() == []

    await home.post(body=b"body", token=None, headers=sign(b"body"))
    assert home.fired() == ["hook"]


async def test_either_credential_admits(home):
    await home.start([hook(hmac_secret=SECRET)])
    for token, headers, status in (
        (TOKEN, {}, 202),
        (None, sign(b""), 202),
        (TOKEN, sign(b"other"), 202),
        ("wrong", sign(b""), 202),
        ("wrong", sign(b"other"), 401),
        (None, {}, 401),
    ):
        assert (await home.post(token=token, headers=headers)).status == status


async def test_form_is_read_as_its_json(home):
    await home.start([SIGNED | {"when": 'body.ref == "refs/heads/main"'}])
    text = json.dumps(PUSH)
    forms = (
        urlencode({"payload": text}),
        f"payload={quote(text)}\r\n",
        f"payload={text}",
    )
    for count, form in enumerate(forms, 1):
        await home.post(body=form.encode(), token=None, headers=sign(form.encode()))
        assert len(home.fired()) == count, form
        assert home.told().endswith(SHOWN), form


async def test_text_that_only_resembles_the_form_stays_whole(home):
    await home.start([hook()])
    for text in ("payload=3+kg&to=Ada", "payload=", "source=ci&payload=[1]"):
        await home.post(body=text)
        assert home.told().endswith(f"Event body:\n{text}")


async def test_odd_value_does_not_hide_the_rest_from_when(home):
    await home.start([hook(when="body.wet")])
    for odd, shown in (
        ("NaN", "null"),
        ("-Infinity", "null"),
        ("1e999", "Infinity"),
        ('"cut \\ud83d"', '"cut ?"'),
        ("123456789012345678901234567890", '"123456789012345678901234567890"'),
    ):
        response = await home.post(body=f'{{"odd": {odd}, "wet": true}}')
        assert "decision_id" in await response.json(), odd
        assert f'"odd": {shown},' in home.told()


async def test_json_is_text_only_when_deeper_than_64(home):
    await home.start([hook()], options={"context_tokens": 200_000})
    for depth in (64, 65, 30_000):
        text = "[" * depth + "]" * depth
        assert (await home.post(body=text)).status == 202
        assert home.told().endswith(text) == (depth > 64)


@pytest.mark.parametrize("header", ["X-GitHub-Delivery", "idempotency-key"])
async def test_repeated_delivery_is_skipped_for_a_day(home, header):
    async def deliver(delivery, trigger_id="hook"):
        response = await home.post(trigger_id, headers={header: delivery})
        assert response.status == 202
        return (await response.json()).get("skipped")

    await home.start([hook(), hook("other")])
    assert [await deliver(one) for one in "aab"] == [None, "duplicate", None]
    assert await deliver("a", "other") is None

    await home.restart()
    await home.advance(24 * 3600 - 60)
    assert await deliver("a") == "duplicate"
    await home.advance(60)
    assert [await deliver(one) for one in "aa"] == [None, "duplicate"]
    assert home.fired() == ["hook", "hook", "other", "hook"]


async def test_refused_delivery_can_be_sent_again(home):
    await home.start([hook(cooldown_seconds=60)])
    headers = {"Idempotency-Key": "a"}
    await home.post()
    assert (await home.post(headers=headers, token="wrong")).status == 401
    assert (await home.post(headers=headers)).status == 429

    await home.advance(60)
    assert "decision_id" in await (await home.post(headers=headers)).json()


async def test_false_when_is_skipped_without_the_brain(home, brain):
    await home.start([hook(when="body.heartbeat.status == 0")])
    for body in ({"heartbeat": {"status": 1}}, {"heartbeat": None}, {}):
        response = await home.post(body=body)
        assert (response.status, await response.json()) == (202, {"skipped": "when"})
    assert brain.requests == []

    await home.post(body={"heartbeat": {"status": 0}})
    assert home.fired() == ["hook"]


async def test_chunked_and_gzip_bodies_arrive_whole(home):
    raw = json.dumps(PUSH, ensure_ascii=False).encode()

    async def bytewise(data):
        for byte in data:
            yield bytes([byte])

    await home.start([SIGNED])
    zipped = gzip.compress(raw)
    for body, headers in (
        (bytewise(raw), {}),
        (zipped, GZIP),
        (bytewise(zipped), GZIP),
    ):
        response = await home.post(body=body, token=None, headers=headers | sign(raw))
        assert response.status == 202
        assert home.told().endswith(SHOWN)


async def test_gzip_bomb_is_refused(home):
    await home.start([hook()])
    bomb = gzip.compress(bytes(30_000_000))
    assert len(bomb) < 65_536

    assert (await home.post(body=bomb, headers=GZIP)).status == 413
    assert home.fired() == []


@pytest.fixture(params=["cloud", "websocket"])
async def relay(request, hass, home, hass_ws_client):
    """Deliver the way Home Assistant does when there is no HTTP request."""
    await home.start([hook(hmac_secret=SECRET, cooldown_seconds=60)])
    socket = await hass_ws_client(hass)
    webhook_id = "caesar_proactive_hook"

    async def deliver(body, headers):
        if request.param == "cloud":
            mock = MockRequest(body.encode(), "cloud", "POST", headers=headers)
            response = await webhook.async_handle_webhook(hass, webhook_id, mock)
            result = serialize_response(response)
        else:
            message = {"webhook_id": webhook_id, "body": body, "headers": headers}
            await socket.send_json_auto_id(
                {"type": "webhook/handle", "method": "POST", **message}
            )
            result = (await socket.receive_json())["result"]
        await home.settle()
        return result["status"], json.loads(result["body"])

    return deliver


async def test_relayed_delivery_is_answered_like_any_other(home, relay):
    body = json.dumps(PUSH, ensure_ascii=False)
    signed = {name.lower(): value for name, value in sign(body.encode()).items()}
    signed["X-GITHUB-DELIVERY"] = "a"
    bearer = {"authorization": f"bearer {TOKEN}"}

    assert (await relay(body, {}))[0] == 401
    assert (await relay("x" * 65_537, bearer))[0] == 413
    accepted = await relay(body, signed)
    [received] = home.events("webhook.received")
    assert accepted == (202, {"decision_id": received["decision_id"]})
    assert home.told().endswith(SHOWN)
    assert await relay(body, signed) == (202, {"skipped": "duplicate"})
    assert await relay(body, bearer) == (429, {"error": "cooldown"})


async def test_no_secret_reaches_the_brain_the_audit_a_log_or_a_store(
    home, brain, caplog, tmp_path
):
    caplog.set_level(logging.DEBUG, "custom_components")
    await home.start([hook(hmac_secret=SECRET)])
    echo = {"secret": SECRET, TOKEN: [SECRET]}
    for body in (
        json.dumps(echo),
        json.dumps(echo).replace("/", "\\/"),
        urlencode({"payload": json.dumps(echo)}),
        urlencode({"secret": SECRET, "token": TOKEN}),
        f"secret={quote(SECRET, safe='')}",
        f"The secret is {SECRET}.",
    ):
        headers = sign(body.encode()) | {"Idempotency-Key": TOKEN + body}
        await home.post(body=body, headers=headers)
        assert "[redacted]" in home.told(), body
    await home.stop()

    stores = [p.read_text() for p in tmp_path.glob(".storage/**/*") if p.is_file()]
    seen = str((caplog.text, home.events(), brain.requests, stores))
    assert "sesame" not in seen
    assert TOKEN not in seen


DOWN = '{"heartbeat": {"status": 0}, "msg": "Küche is down"}'
FORM = f'--x\r\nContent-Disposition: form-data; name="data"\r\n\r\n{DOWN}\r\n--x--\r\n'


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", DOWN.replace("is down", "is down\n\tagain")),
        ("multipart/form-data; boundary=x", FORM),
        ("application/x-www-form-urlencoded", urlencode({"data": DOWN})),
        ("application/x-www-form-urlencoded", DOWN),
    ],
)
async def test_uptime_kumas_forms_and_raw_line_breaks_are_json(home, kind, body):
    await home.start([hook(when="body.heartbeat.status == 0")])
    await home.post(body=body.encode(), headers={"Content-Type": kind})
    assert '"msg": "Küche is down' in home.told()
    assert "warning" not in home.payloads("trigger.fired")[0]


async def test_a_body_that_when_cannot_read_is_no_false_when(home):
    await home.start([hook(when="body.heartbeat.status == 0")])
    await home.post(body=DOWN[:-3])
    assert "the body is not JSON" in home.payloads("trigger.fired")[0]["warning"]


async def test_the_token_works_as_a_basic_password_and_a_401_says_how(home):
    await home.start([hook()])
    for password, status in ((TOKEN, 202), ("wrong", 401)):
        login = b64encode(f"sonarr:{password}".encode()).decode()
        headers = {"Authorization": f"Basic {login}"}
        response = await home.post(token=None, headers=headers)
        assert response.status == status
    assert "Bearer <bearer_token>, or Basic" in (await response.json())["send"]


async def test_the_delivery_of_a_failed_run_can_be_repeated(home, brain):
    await home.start([hook()])
    brain.say(400)
    for _ in range(3):
        response = await home.post(headers={"X-GitHub-Delivery": "1"})
    assert home.outcomes() == ["error", "quiet"]
    assert await response.json() == {"skipped": "duplicate"}
