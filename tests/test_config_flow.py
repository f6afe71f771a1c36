"""The forms, against a real ntfy and the scripted brain."""

from aiohttp import web
import pytest

from custom_components.caesar_proactive.config.forms import RESERVED_TOPICS
from homeassistant.config_entries import ConfigEntryState
from homeassistant.data_entry_flow import InvalidData
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from testbed.process import LOOPBACK, free_port
from tests.home import DOMAIN, hook, impostor, notify


async def answer(hass, step, **answers):
    return await hass.config_entries.flow.async_configure(step["flow_id"], answers)


async def brain_form(hass, kind="caesar"):
    menu = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"})
    return await answer(hass, menu, next_step_id=kind)


async def ntfy_form(hass, brain):
    return await answer(hass, await brain_form(hass), brain_url=brain.url)


async def set_options(home, **options):
    flows = home.hass.config_entries.options
    step = await flows.async_init(home.entry.entry_id)
    step = await flows.async_configure(step["flow_id"], shown(step) | options)
    await home.settle()
    return step


def shown(step):
    """Return what the form's fields are filled in with."""
    fields = step["data_schema"].schema
    return {str(f): f.description["suggested_value"] for f in fields if f.description}


@pytest.mark.parametrize(("kind", "path"), [("caesar", ""), ("openai", "/v1")])
async def test_set_up_tidies_the_answers_and_sends_nothing(
    hass, home, brain, ntfy, topic, kind, path
):
    step = await brain_form(hass, kind)
    step = await answer(hass, step, brain_url=f" {brain.url}{path}/\n", model=" ")
    step = await answer(
        hass,
        step,
        ntfy_url=f"{ntfy.url}//",
        ntfy_topic=f" {topic} ",
        ntfy_token="",
        default_priority=4.0,
    )
    home.entry = step["result"]

    assert home.entry.state is ConfigEntryState.LOADED
    assert home.entry.data == {
        **({"model": "scripted"} if kind == "openai" else {}),
        "brain": kind,
        "brain_url": brain.url + path,
        "verify_ssl": True,
        "ntfy_url": ntfy.url,
        "ntfy_topic": topic,
        "default_priority": 4,
    }
    assert type(home.entry.data["default_priority"]) is int
    assert brain.requests == []
    assert await home.phone() == []


async def test_there_is_only_one_entry(hass, home):
    await home.start()
    step = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"})
    assert step["reason"] == "single_instance_allowed"


async def test_the_suggested_topic_is_random(hass, brain):
    first, second = [shown(await ntfy_form(hass, brain)) for _ in range(2)]
    assert first["ntfy_topic"] != second["ntfy_topic"]
    assert len(first["ntfy_topic"]) >= 24


async def test_a_malformed_address_or_token_is_marked(hass, brain):
    step = await brain_form(hass)
    for url in (
        " ",
        f"{LOOPBACK}:{brain.port}",
        f"ftp://{LOOPBACK}",
        "http://",
        "http://:80",
        "http://[",
        "http://a..b",
        f"http://{LOOPBACK}:99999",
        f"http://me:secret@{LOOPBACK}",
        f"{brain.url}/a b",
        f"{brain.url}?key=1",
        f"{brain.url}\u200b",
    ):
        step = await answer(hass, step, brain_url=url)
        assert step["errors"] == {"brain_url": "invalid_url"}, url
    for token in ("Bearer abc", "a\r\nb", "schlüssel"):
        step = await answer(hass, step, brain_url=brain.url, brain_token=token)
        assert step["errors"] == {"brain_token": "invalid_token"}, token


async def test_a_failed_brain_test_is_named_and_can_be_corrected(hass, brain, ntfy):
    brain.token = "right"
    step = await brain_form(hass)
    for url, error in (
        (f"http://{LOOPBACK}:{free_port()}", "cannot_connect"),
        (ntfy.url.replace("http", "https"), "ssl"),
        (ntfy.url, "wrong_server"),
        (brain.url, "invalid_auth"),
    ):
        step = await answer(hass, step, brain_url=url, brain_token="wrong")
        assert step["errors"] == {"base": error}
        assert step["description_placeholders"]["reason"].startswith("The model")
        assert shown(step)["brain_url"] == url

    step = await answer(hass, step, brain_url=brain.url, brain_token=" right\n")
    assert (step["step_id"], step["errors"]) == ("ntfy", {})


async def test_openai_needs_v1_and_a_clear_choice_of_model(hass, brain):
    brain.models = ["small", "large"]
    step = await answer(hass, await brain_form(hass, "openai"), brain_url=brain.url)
    assert step["errors"] == {"brain_url": "missing_v1"}
    step = await answer(hass, step, brain_url=f"{brain.url}/v1")
    assert step["errors"] == {"base": "model_required"}
    step = await answer(hass, step, brain_url=f"{brain.url}/v1", model="large")
    assert step["step_id"] == "ntfy"


async def test_bad_ntfy_answers_are_named(hass, brain, ntfy, private_ntfy):
    step = await ntfy_form(hass, brain)
    private = {"ntfy_url": private_ntfy.url}
    for answers, errors in (
        ({"ntfy_topic": " "}, {"ntfy_topic": "invalid_topic"}),
        ({"ntfy_topic": "my/topic"}, {"ntfy_topic": "invalid_topic"}),
        ({"ntfy_topic": "x" * 65}, {"ntfy_topic": "invalid_topic"}),
        ({"ntfy_topic": "docs"}, {"ntfy_topic": "reserved_topic"}),
        ({"ntfy_token": "tk_ a"}, {"ntfy_token": "invalid_token"}),
        ({"ntfy_url": LOOPBACK}, {"ntfy_url": "invalid_url"}),
        ({"ntfy_url": brain.url}, {"base": "http"}),
        (private, {"base": "invalid_auth"}),
        (private | {"ntfy_token": "tk_" + "a" * 29}, {"base": "invalid_auth"}),
    ):
        good = {"ntfy_url": ntfy.url, "ntfy_topic": "home"}
        step = await answer(hass, step, **good | answers)
        assert step["errors"] == errors, answers
    with pytest.raises(InvalidData):
        await answer(hass, step, **good, default_priority=6)


async def test_some_other_json_server_is_taken_for_no_brain_and_no_ntfy(
    hass, brain, aiohttp_client
):
    url = await impostor(aiohttp_client)
    for kind, path in (("caesar", ""), ("openai", "/v1")):
        step = await answer(hass, await brain_form(hass, kind), brain_url=url + path)
        assert step["errors"] == {"base": "wrong_server"}
    step = await answer(
        hass, await ntfy_form(hass, brain), ntfy_url=url, ntfy_topic="a"
    )
    assert step["errors"] == {"base": "wrong_server"}


async def test_ntfy_really_refuses_the_reserved_topics(hass, ntfy):
    session = async_get_clientsession(hass)
    for topic in RESERVED_TOPICS:
        async with session.post(ntfy.url, json={"topic": topic}) as response:
            assert response.status == 400, topic


async def test_reconfigure_starts_from_the_present_answers(hass, home, brain):
    await home.start(data={"model": "old"})
    menu = await home.entry.start_reconfigure_flow(hass)
    step = await answer(hass, menu, next_step_id="caesar")
    assert shown(step) == {"brain_url": brain.url, "model": "old"}

    step = await answer(hass, step, brain_url=brain.url)
    step = await answer(hass, step, **shown(step))
    await home.settle()

    assert step["reason"] == "reconfigure_successful"
    assert "model" not in home.entry.data
    assert home.entry.data["ntfy_topic"] == home.topic


async def test_reconfigure_can_change_the_brain(hass, home, brain):
    await home.start([hook()], data={"brain_token": "for-caesar"})
    menu = await home.entry.start_reconfigure_flow(hass)
    step = await answer(hass, menu, next_step_id="openai")
    assert shown(step) == {}

    step = await answer(hass, step, brain_url=f"{brain.url}/v1", model="new")
    await answer(hass, step, **shown(step))
    await home.settle()
    await home.post()

    assert "brain_token" not in home.entry.data
    assert home.outcomes() == ["quiet"]
    assert brain.requests[0]["model"] == "new"


async def test_options_take_effect_at_once(hass, home):
    await home.start([])
    home.write("../mine/ai/triggers.yaml", [hook()])
    folder = hass.config.path("mine/ai/")
    await set_options(home, folder=f" {folder}", max_concurrent_runs=1.0)

    assert home.entry.options == {"folder": "mine/ai", "max_concurrent_runs": 1}
    assert type(home.entry.options["max_concurrent_runs"]) is int
    assert (await home.post()).status == 202


async def test_the_folder_must_be_private_and_inside_the_configuration(home, tmp_path):
    await home.start()
    outside = str(tmp_path.parent / "other")
    for folder in ("", ".", "..", "a/../../b", outside, ".storage", "www/a", "a\0"):
        step = await set_options(home, folder=folder)
        assert step["errors"] == {"folder": "invalid_folder"}, folder
    assert home.entry.options == {}


async def test_the_searxng_address_is_checked_tidied_and_can_be_removed(home, brain):
    await home.start()
    for url in (LOOPBACK, f"{brain.url}/search?q=", f"http://me:secret@{LOOPBACK}"):
        step = await set_options(home, searxng_url=url)
        assert step["errors"] == {"searxng_url": "invalid_url"}, url
    await set_options(home, searxng_url=f" {brain.url}/ ")
    assert home.entry.options["searxng_url"] == brain.url
    await set_options(home, searxng_url="")
    assert "searxng_url" not in home.entry.options


async def test_a_topic_that_the_token_may_not_use_is_named(
    hass, home, brain, private_ntfy
):
    server = {"ntfy_url": private_ntfy.url, "ntfy_token": private_ntfy.token}
    step = await answer(
        hass, await ntfy_form(hass, brain), ntfy_topic="closed", **server
    )
    assert step["errors"] == {"base": "topic_refused"}
    assert step["description_placeholders"]["reason"] == "closed"

    # An entry of 0.1 may have such a topic already.
    await home.start([hook()], data=server | {"ntfy_topic": "closed"})
    brain.say(notify())
    await home.post()
    [flow] = home.entry.async_get_active_flows(hass, {"reauth"})
    step = await answer(hass, flow, ntfy_token=private_ntfy.token)
    assert step["errors"] == {"ntfy_token": "topic_refused"}
    assert "ntfy" in step["description_placeholders"]["server"]


async def test_an_ntfy_that_cannot_replace_is_said_to_be_old(
    hass, home, brain, aiohttp_client
):
    async def publish(request):
        if (sent := await request.json())["priority"] > 5:
            return web.json_response({"code": 40007, "http": 400}, status=400)
        return web.json_response({"id": "1", "topic": sent["topic"]})

    async def health(_request):
        return web.json_response({"healthy": True})

    app = web.Application()
    app.add_routes([web.post("/", publish), web.get("/v1/health", health)])
    url = str((await aiohttp_client(app)).make_url(""))
    home.write("triggers.yaml", [hook()])
    step = await answer(
        hass, await ntfy_form(hass, brain), ntfy_url=url, ntfy_topic="a"
    )
    home.entry = step["result"]
    assert step["description"] == "old_ntfy"
    brain.say(notify())
    await home.post()
    assert "old_ntfy" in home.repairs()
