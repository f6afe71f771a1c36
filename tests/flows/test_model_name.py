"""A model that was not named stays the same when its server gets another."""

import pytest

from tests.home import hook
from tests.test_config_flow import answer, brain_form, set_options, shown


@pytest.fixture
def unnamed(brain):
    return {"brain": "openai", "brain_url": f"{brain.url}/v1", "verify_ssl": True}


async def model_after_a_pull(home, brain):
    """Add a model to the server, restart, and return the model that is asked."""
    brain.models = ["another", *brain.models]
    await home.restart()
    await home.post()
    assert home.outcomes() == ["quiet"]
    return brain.requests[-1]["model"]


async def test_set_up_stores_the_only_model(hass, home, brain, ntfy, topic):
    home.write("triggers.yaml", [hook()])
    step = await brain_form(hass, "openai")
    step = await answer(hass, step, brain_url=f"{brain.url}/v1")
    brain.models = [*brain.models, "pulled-meanwhile"]
    step = await answer(hass, step, ntfy_url=ntfy.url, ntfy_topic=topic)
    home.entry = step["result"]

    assert await model_after_a_pull(home, brain) == "scripted"


async def test_the_options_store_the_fallbacks_only_model(hass, home, brain):
    await home.start()
    step = await set_options(home, fallback_brain="openai")
    typed = {"brain_url": f"{brain.url}/v1"}
    step = await hass.config_entries.options.async_configure(step["flow_id"], typed)
    await home.settle()

    assert step["data"]["fallback_brain"]["model"] == "scripted"


async def test_an_entry_with_no_name_gets_it_at_start(home, brain, unnamed):
    options = {"fallback_brain": unnamed, "max_concurrent_runs": 3}
    await home.start([hook()], data=unnamed, options=options)

    assert home.entry.options == options | {
        "fallback_brain": unnamed | {"model": "scripted"}
    }
    assert await model_after_a_pull(home, brain) == "scripted"


async def test_it_gets_it_later_if_its_server_was_down(home, brain, unnamed):
    await brain.stop()
    await home.start([hook()], data=unnamed)
    assert "model" not in home.entry.data
    await brain.start()
    await home.advance(601)

    assert await model_after_a_pull(home, brain) == "scripted"


async def test_among_several_none_is_guessed_and_reconfigure_offers_them(
    hass, home, brain, unnamed
):
    brain.models = ["large", "small"]
    await home.start(data=unnamed)
    assert "model" not in home.entry.data

    menu = await home.entry.start_reconfigure_flow(hass)
    step = await answer(hass, menu, next_step_id="openai")
    step = await answer(hass, step, **shown(step))
    assert step["errors"] == {"base": "model_required"}
    assert step["data_schema"].schema["model"].config["options"] == brain.models


async def test_caesar_goes_on_choosing_for_itself(home):
    await home.start()
    assert "model" not in home.entry.data
