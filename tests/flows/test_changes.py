"""Reconfigure and the options test what changed, and nothing else."""

from aiohttp import web
import pytest

from testbed.process import LOOPBACK, free_port
from tests.test_config_flow import answer, brain_form, set_options, shown


@pytest.fixture
def down():
    return f"http://{LOOPBACK}:{free_port()}"


@pytest.fixture(params=["caesar", "openai", "unnamed openai", "ai_task"])
def away_model(request, down):
    """The settings of a model that cannot be reached now."""
    server = {"brain_url": f"{down}/v1", "brain_token": "key", "verify_ssl": True}
    return {
        "caesar": server | {"brain": "caesar", "brain_url": down},
        "openai": server | {"brain": "openai", "model": "small"},
        "unnamed openai": server | {"brain": "openai"},
        "ai_task": {"brain": "ai_task", "ai_task_entity_id": "ai_task.away"},
    }[request.param]


async def model_form(hass, home):
    menu = await home.entry.start_reconfigure_flow(hass)
    return await answer(hass, menu, next_step_id=home.entry.data["brain"])


async def test_ntfy_can_be_changed_while_the_model_is_down(
    hass, home, away_model, private_ntfy
):
    await home.start(data=away_model)
    kept = {key: one for key, one in home.entry.data.items() if "ntfy" in key}
    hass.config_entries.async_update_entry(home.entry, data=kept | away_model)
    step = await model_form(hass, home)
    step = await answer(hass, step, **shown(step))
    moved = shown(step) | {"ntfy_url": private_ntfy.url}
    step = await answer(hass, step, **moved)
    assert step["errors"] == {"base": "invalid_auth"}
    step = await answer(hass, step, **moved, ntfy_token=private_ntfy.token)
    await home.settle()

    assert step["reason"] == "reconfigure_successful"
    assert home.entry.data.items() >= away_model.items()


async def test_the_models_token_can_be_changed_while_ntfy_and_a_phone_are_away(
    hass, home, brain, down
):
    told = {"default_recipients": ["notify.mobile_app_away", "ntfy"]}
    await home.start(data={"ntfy_url": down}, options=told)
    brain.token = "new"
    step = await model_form(hass, home)
    step = await answer(hass, step, **shown(step), brain_token="wrong")
    assert step["errors"] == {"base": "invalid_auth"}
    step = await answer(hass, step, **shown(step) | {"brain_token": "new"})
    unchanged = shown(step)
    step = await answer(hass, step, **unchanged | {"ntfy_topic": "other"})
    assert step["errors"] == {"base": "cannot_connect"}
    step = await answer(hass, step, **unchanged | {"default_priority": 4})
    await home.settle()

    assert step["reason"] == "reconfigure_successful"
    assert (home.entry.data["brain_token"], home.entry.options) == ("new", told)


async def test_a_test_that_is_asked_for_is_made_though_nothing_changed(
    hass, home, down
):
    await home.start(data={"brain_url": down, "verify_ssl": True, "ntfy_url": down})
    step = await model_form(hass, home)
    step = await answer(hass, step, **shown(step), test_call=True)
    assert step["errors"] == {"base": "cannot_connect"}
    step = await answer(hass, step, **shown(step) | {"test_call": False})
    step = await answer(hass, step, **shown(step), test_message=True)
    assert step["errors"] == {"base": "test_failed"}


async def test_an_option_can_be_changed_while_both_fallbacks_are_away(
    hass, home, away_model
):
    fallbacks = {"fallback_brain": away_model, "fallback_notify": "notify.away"}
    await home.start(options=fallbacks)
    step = await set_options(home, daily_run_limit=50)
    await hass.config_entries.options.async_configure(step["flow_id"], shown(step))
    await home.settle()

    assert home.entry.options.items() >= (fallbacks | {"daily_run_limit": 50}).items()


async def test_a_fallback_that_changes_is_tested(hass, home, down):
    fallback = {"brain": "caesar", "brain_url": down, "verify_ssl": True}
    await home.start(options={"fallback_brain": fallback})
    step = await set_options(home, fallback_notify="notify.misspelt")
    assert step["errors"] == {"fallback_notify": "unknown_notifier"}

    step = await set_options(home)
    typed = shown(step) | {"brain_token": "new"}
    step = await hass.config_entries.options.async_configure(step["flow_id"], typed)
    assert step["errors"] == {"base": "cannot_connect"}


async def test_an_unlisted_name_is_questioned_again_only_on_another_server(
    hass, home, brain
):
    brain.models = ["small", "large"]
    data = {"brain": "openai", "brain_url": f"{brain.url}/v1", "model": "unlisted"}
    await home.start(data=data)
    step = await model_form(hass, home)
    step = await answer(hass, step, **shown(step), brain_token="new")
    assert step["step_id"] == "ntfy"
    hass.config_entries.flow.async_abort(step["flow_id"])

    before = {**home.entry.data, "brain_url": f"{brain.url}/v2"}
    hass.config_entries.async_update_entry(home.entry, data=before)
    step = await model_form(hass, home)
    step = await answer(hass, step, **shown(step) | {"brain_url": data["brain_url"]})
    assert step["errors"] == {"base": "unknown_model"}


async def test_caesars_token_is_tested_where_a_proxy_leaves_its_health_public(
    hass, aiohttp_client
):
    async def health(_request):
        return web.json_response({"status": "ok"})

    async def chat(request):
        assert "messages" not in await request.json()
        is_right = request.headers.get("Authorization") == "Bearer right"
        return web.Response(status=422 if is_right else 401)

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.post("/v1/chat", chat)])
    url = str((await aiohttp_client(app)).make_url(""))
    step = await answer(hass, await brain_form(hass), brain_url=url, brain_token="no")
    assert step["errors"] == {"base": "invalid_auth"}
    step = await answer(hass, step, brain_url=url, brain_token="right")
    assert step["step_id"] == "ntfy"
