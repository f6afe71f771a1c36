"""The compatible back end, against a stand-in for each kind of server."""

from aiohttp import web
import pytest

from custom_components.caesar_proactive.brains import create_brain
from tests.brains import providers
from tests.brains.providers import KEY, MODEL, PROVIDERS, completion, error
from tests.home import DOMAIN, QUIET, call, hook, notify
from tests.test_config_flow import answer, brain_form

TASK = "Tell me the title of a new pull request."
# About 19 KB, most of it addresses, as GitHub posts them.
LINKS = {f"link{n}_url": f"https://git.example/repos/a/b/{n}" for n in range(110)}
GITHUB = {
    "action": "opened",
    "pull_request": {"title": "Mend the gate", "base": LINKS, "head": LINKS},
    "repository": LINKS,
}


@pytest.fixture
def start(home, aiohttp_client):
    async def start(kind=providers.Provider, options=None, **trigger):
        server = kind()
        data = await server.start(aiohttp_client)
        await home.start([hook(prompt=TASK, **trigger)], data=data, options=options)
        return server

    return start


@pytest.fixture
def set_up(hass, aiohttp_client):
    async def set_up(kind, **changes):
        server = kind()
        data = await server.start(aiohttp_client) | changes
        del data["brain"]
        return (
            server,
            data,
            await answer(hass, await brain_form(hass, "openai"), **data),
        )

    return set_up


def failure(home):
    return home.payloads("trigger.error")[-1]["error"]


@pytest.mark.parametrize("kind", PROVIDERS)
async def test_a_long_body_is_reported_with_the_task_intact(home, start, kind):
    server = await start(kind)
    await home.post(body=GITHUB)
    first_run = len(server.requests)
    await home.post(body=GITHUB)

    assert [sent["message"] for sent in await home.phone()] == ["Hi", "Hi"]
    assert first_run == {providers.OpenAi: 2, providers.Azure: 3}.get(kind, 1)
    assert len(server.requests) == first_run + 1
    request = server.accepted[-1]
    told = request["messages"][-1]["content"]
    assert TASK in told
    assert "Mend the gate" in told
    assert ("Shortened" in told) == bool(kind.context or kind is providers.Ollama)
    assert ("response_format" in request) == (kind is not providers.Anthropic)
    assert request.keys() & {"max_tokens", "max_completion_tokens"}


@pytest.mark.parametrize("kind", PROVIDERS)
async def test_set_up_takes_the_right_key_only_and_costs_nothing(set_up, kind):
    server, _, step = await set_up(kind)
    assert (step["step_id"], server.requests) == ("ntfy", [])
    _, _, step = await set_up(kind, brain_token="wrong")
    assert step["errors"] == {"base": "invalid_auth"}


async def test_a_misspelt_model_gets_the_list_and_can_be_insisted_on(hass, set_up):
    _, data, step = await set_up(providers.OpenRouter, model="some-modle")

    assert step["errors"] == {"base": "unknown_model"}
    assert f"Did you mean {MODEL}?" in step["description_placeholders"]["reason"]
    assert step["data_schema"].schema["model"].config["options"] == [MODEL]
    assert (await answer(hass, step, **data))["step_id"] == "ntfy"


async def test_the_optional_test_costs_one_call_and_gives_the_reason(
    hass, home, set_up, ntfy, topic
):
    server, data, step = await set_up(providers.Provider, brain_token="wrong")
    data |= {"brain_token": KEY, "test_call": True}
    server.script = [error(402, "No credit"), completion({"content": "Hello!"})]
    for reason in ("No credit. The account's quota", "not in JSON"):
        step = await answer(hass, step, **data)
        assert reason in step["description_placeholders"]["reason"]
    step = await answer(hass, step, **data)
    home.entry = (await answer(hass, step, ntfy_url=ntfy.url, ntfy_topic=topic))[
        "result"
    ]

    assert len(server.requests) == 3
    assert "test_call" not in home.entry.data


async def test_a_long_tool_result_leaves_room_for_the_task(hass, home, start):
    for number in range(600):
        hass.states.async_set(f"sensor.number_{number}", number)
    server = await start(providers.Ollama)
    look = str(call("state", entity_id="sensor.*"))
    server.script = [completion({"content": look})]
    await home.post(body=GITHUB)

    assert home.outcomes() == ["notified"]
    *_, opening, _, result = server.accepted[0]["messages"]
    assert TASK in opening["content"]
    assert "Shortened" in result["content"]


async def test_a_cut_by_the_server_is_noticed_and_remembered(home, start):
    server = await start(providers.Ollama, {"context_tokens": 50_000})
    await home.post(body=GITHUB)
    await home.post(body=GITHUB)

    assert home.outcomes() == ["notified", "notified"]
    assert [providers.size(r["messages"]) > 4096 for r in server.requests] == [
        *(True, False, False)
    ]


async def test_ollamas_own_report_outranks_the_default(home, start):
    server = await start(providers.Ollama)
    server.window = 32768
    loaded = {"name": f"{MODEL}:latest", "context_length": server.window}
    server.pages = {"/api/ps": {"models": [loaded]}}
    await home.post(body=GITHUB)

    assert "link109_url" in server.requests[0]["messages"][-1]["content"]


def details(context, **more):
    """Return what Ollama's /api/show says of a model."""
    info = {"general.architecture": "gptoss", "gptoss.context_length": context}
    return {"model_info": info, **more}


@pytest.mark.parametrize(
    ("name", "about", "context"),
    [
        ("gpt-oss:120b-cloud", details(131072), 131072),
        ("glm:cloud", details(6000), 6000),
        ("glm:cloud", {}, None),
        ("my-copy", details(131072, remote_host="https://cloud.example"), 131072),
        ("gpt-oss:20b", details(131072), 4096),
        ("word-cloud", details(131072), 4096),
        ("mine", details(131072, parameters="stop  x\nnum_ctx      16384"), 16384),
        ("small", details(2048), 2048),
        ("odd", {"model_info": [], "parameters": 7}, 4096),
    ],
)
async def test_an_ollama_model_that_is_not_loaded_gets_its_documented_context(
    hass, aiohttp_client, name, about, context
):
    server = providers.Ollama()
    server.pages = server.pages | {"/api/show": about}
    brain = create_brain(hass, await server.start(aiohttp_client))

    assert await brain.context_tokens(name) == context


async def test_an_ollama_cloud_model_reads_a_long_body_whole(home, start):
    server = await start(providers.Ollama, model="gpt-oss:120b-cloud")
    server.window = 131072
    server.pages = server.pages | {"/api/show": details(server.window)}
    await home.post(body=GITHUB)

    [request] = server.requests
    assert "link109_url" in request["messages"][-1]["content"]
    assert request["max_tokens"] == 2048


@pytest.mark.parametrize(
    ("kind", "name", "temperature"),
    [
        (providers.Gemini, "gemini-3-flash-preview", None),
        (providers.Gemini, "models/gemini-3.1-pro-preview", None),
        (providers.Gemini, "gemini-flash-latest", None),
        (providers.OpenRouter, "google/gemini-3-flash-preview", None),
        (providers.Ollama, "gemini-3-flash-preview:cloud", None),
        (providers.Gemini, "gemini-2.5-flash", 0),
        (providers.Ollama, "qwen3-gemini-3-distill", 0),
    ],
)
async def test_gemini_3_keeps_its_own_temperature_on_any_server(
    home, start, kind, name, temperature
):
    server = await start(kind, model=name)
    await home.post()

    [request] = server.requests
    assert request.get("temperature") == temperature
    assert "response_format" in request


@pytest.mark.parametrize("said", ["maximum context length is 3000", "Too many tokens"])
async def test_a_refusal_for_length_is_answered_with_less(home, start, said):
    server = await start()
    server.script = [error(400, said)]
    await home.post(body=GITHUB)

    assert home.outcomes() == ["notified"]
    assert "Shortened" in server.requests[1]["messages"][-1]["content"]
    assert "response_format" in server.requests[1]


async def test_a_task_that_cannot_fit_is_an_error_and_never_cut(home, brain):
    await home.start([hook(prompt="Look. " * 900)], options={"context_tokens": 1024})
    await home.post()

    assert brain.requests == []
    assert "Context in tokens" in failure(home)


async def test_caesars_bare_500_gets_a_shorter_last_try(home, brain):
    await home.start([hook()])
    brain.default = lambda asked: 500 if providers.size(asked) > 4096 else notify()
    await home.post(body=GITHUB)

    assert home.outcomes() == ["notified"]


@pytest.mark.parametrize(
    ("status", "said", "cure"),
    [
        (429, "You exceeded your quota (insufficient_quota)", "used up"),
        (400, "Your credit balance is too low", "used up"),
        (403, "Your input was flagged by moderation", "would not take this content"),
        (500, "model requires more system memory (9 GiB)", "smaller model"),
        (404, "model 'some-model' not found", "model's name"),
    ],
)
async def test_a_lasting_failure_gives_reason_and_cure_at_once(
    hass, home, start, status, said, cure
):
    server = await start()
    server.script = [error(status, said)]
    await home.post()

    assert len(server.requests) == 1
    assert said in failure(home)
    assert cure in failure(home)
    assert hass.config_entries.flow.async_progress_by_handler(DOMAIN) == []


async def test_keys_are_removed_from_a_servers_reason(home, start, caplog):
    server = await start()
    keys = (KEY, "sk-proj-abc***xyz", "AIzaSyD4" + "x9" * 15)
    server.script = [error(401, f"Bad: {' and '.join(keys)}")]
    await home.post()

    assert "Bad: [removed] and [removed] and [removed]" in failure(home)
    assert not any(key in f"{home.events()}{caplog.text}" for key in keys)


async def test_passing_failures_inside_and_outside_a_200_are_tried_again(home, start):
    server = await start()
    server.script = [error(200, "Provider is down", code=502), error(408, "Timed out")]
    await home.post()
    server.script = [error(200, "Insufficient credits", code=402)]
    await home.post()
    server.script = [completion({"content": ""}, "content_filter")]
    await home.post()

    assert home.outcomes() == ["notified", "error", "error"]
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("headers", "said"),
    [
        ({"Retry-After": "20"}, ""),
        ({"Retry-After": "Wed, 14 Jan 2026 20:00:32 GMT"}, ""),
        ({}, "Please retry in 20.5s."),
    ],
)
async def test_the_wait_that_a_server_asks_for_is_kept(home, start, headers, said):
    server = await start()
    server.script = [web.Response(status=429, headers=headers, text=said)]
    await home.post(settle=False)
    await home.until(lambda: not server.script)
    await home.idle()
    await home.advance(12, settle=False)
    await home.idle()
    assert len(server.requests) == 1

    await home.advance(12)
    assert home.outcomes() == ["notified"]


async def test_a_wait_past_the_runs_time_goes_to_the_fallback(home, start, brain):
    options = {"fallback_brain": {"brain": "caesar", "brain_url": brain.url}}
    server = await start(options=options, max_runtime_seconds=30)
    server.script = [web.Response(status=429, headers={"Retry-After": "20"})]
    brain.say(QUIET)
    await home.post()

    assert (len(server.requests), home.outcomes()) == (1, ["quiet"])


async def test_endless_thinking_ends_at_the_limit_and_is_counted(home, start):
    server = await start()
    thinking = {"content": "", "reasoning_content": providers.CALL}
    server.script = [completion(thinking, "length", read=900)]
    await home.post()

    [sent] = await home.phone()
    assert sent["message"].endswith("The model could not judge it.")
    assert "token limit" in failure(home)
    assert home.payloads("trigger.error")[0]["tokens"] == 909


async def test_reasoning_beside_an_empty_answer_is_not_run(home, start):
    server = await start()
    thought = {"content": "", "reasoning_content": f"Perhaps {providers.CALL}"}
    server.script = [completion(thought), completion({"content": str(QUIET)})]
    await home.post()

    assert (home.outcomes(), await home.phone()) == (["quiet"], [])


async def test_after_a_notify_with_no_words_the_schema_demands_them(home, start):
    server = await start()
    server.script.append(completion({"content": '{"tool": "notify"}'}))
    await home.post(body=GITHUB)

    first, second = (
        one["response_format"]["json_schema"]["schema"] for one in server.requests
    )
    assert "input" not in first["required"]
    assert "input" in second["required"]
    assert "message" in second["properties"]["input"]["required"]
    assert [sent["message"] for sent in await home.phone()] == ["Hi"]
