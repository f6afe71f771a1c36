"""The CAESAR brain, against exchanges recorded from a real one."""

import json

from aiohttp import web
import pytest

from tests.home import FIXTURES, hook, impostor


def exchange(name):
    return json.loads((FIXTURES / f"wire/caesar/{name}.json").read_text())


@pytest.fixture
def replay(home, aiohttp_client):
    """Start with a server that repeats recorded answers; return its chat requests."""

    async def replay(chat="chat", bridge="own_ha_bridge_off"):
        requests = []

        def answer(name):
            async def handle(request):
                if request.can_read_body:
                    requests.append(await request.json())
                recorded = exchange(name)
                body = recorded["body"]
                return web.Response(
                    status=recorded["status"],
                    headers=recorded["headers"],
                    body=body if isinstance(body, str) else json.dumps(body),
                )

            return handle

        app = web.Application()
        app.router.add_get("/healthz", answer("healthz"))
        app.router.add_get("/v1/devices/{id}", answer(bridge))
        app.router.add_post(exchange(chat)["request"]["path"], answer(chat))
        server = await aiohttp_client(app)
        await home.start(
            [hook(alert=False)], data={"brain_url": str(server.make_url(""))}
        )
        return requests

    return replay


async def test_reads_text_and_usage_and_sends_only_what_caesar_takes(home, replay):
    requests = await replay()
    await home.post()

    # The recorded reply is prose, so it is asked for a call once and then fails.
    [done] = home.payloads("trigger.error")
    assert done["output"] == "Hello there."
    assert (done["input_tokens"], done["output_tokens"]) == (200, 8)
    for request in requests:
        assert set(request) == {"messages"}
        for message in request["messages"]:
            assert set(message) == {"role", "content"}
            assert message["role"] in ("system", "user", "assistant")


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("chat_empty_reply", "empty"),
        ("chat_cut_at_max_tokens", "4 unusable calls"),
        ("provider_down", "500"),
        ("provider_refuses_key", "500"),
        ("bad_role", "422"),
    ],
)
async def test_recorded_failure_is_an_error(home, replay, name, error):
    await replay(name)
    await home.post()

    assert home.outcomes() == ["error"]
    assert error in home.payloads("trigger.error")[0]["error"]
    assert await home.phone() == []


@pytest.mark.parametrize(
    ("name", "repairs"),
    [("own_ha_bridge_on", ["brain_has_bridge"]), ("own_ha_bridge_off", [])],
)
async def test_bridge_is_detected_without_a_model_call(home, replay, name, repairs):
    assert await replay(bridge=name) == []
    assert list(home.repairs()) == repairs


async def test_an_answer_with_no_message_is_an_error(home, aiohttp_client):
    await home.start([hook()], data={"brain_url": await impostor(aiohttp_client)})
    await home.post()

    assert "holds no message" in home.payloads("trigger.error")[0]["error"]


async def test_triggers_model_wins_over_the_entrys(home, brain):
    await home.start([hook(), hook("picky", model="large")], data={"model": "small"})
    await home.post()
    await home.post("picky")

    assert [request["model"] for request in brain.requests] == ["small", "large"]
