"""A home needs no model, and can get one or give it up later."""

import pytest

from custom_components.caesar_proactive.diagnostics import (
    async_get_config_entry_diagnostics,
)
from homeassistant.config_entries import ConfigEntryState
from homeassistant.exceptions import ServiceValidationError
from tests.devices import Valve, install
from tests.home import DOMAIN, POLICY, hook, notify
from tests.leaks import BATH, SINK, leak, texts
from tests.runs.test_fixed_actions import CLOSE
from tests.test_config_flow import answer, brain_form, set_options, shown


@pytest.fixture
def set_up(hass, home, ntfy, topic):
    """Return a way to go through the set-up with no model."""

    async def go_through(*triggers):
        home.write("triggers.yaml", list(triggers))
        home.write("policy.yaml", POLICY)
        for sensor in (SINK, BATH):
            await home.set(sensor, "off")
        step = await brain_form(hass, "none")
        step = await answer(hass, step, ntfy_url=ntfy.url, ntfy_topic=topic)
        home.entry = step["result"]
        await home.settle()

    return go_through


async def reconfigure(home, kind, **model):
    context = {"source": "reconfigure", "entry_id": home.entry.entry_id}
    menu = await home.hass.config_entries.flow.async_init(DOMAIN, context=context)
    step = await answer(home.hass, menu, next_step_id=kind)
    if model:
        step = await answer(home.hass, step, **model)
    step = await answer(home.hass, step, **shown(step))
    await home.settle()
    assert step["reason"] == "reconfigure_successful"


def repairs(home):
    return {name.partition(":")[0] for name in home.repairs()}


async def option_names(home):
    step = await home.hass.config_entries.options.async_init(home.entry.entry_id)
    return set(map(str, step["data_schema"].schema))


async def test_set_up_asks_only_who_is_told(home, set_up, ntfy, topic):
    await set_up(leak(prompt=None))

    assert home.entry.state is ConfigEntryState.LOADED
    assert home.entry.data == {
        "brain": "none",
        "ntfy_url": ntfy.url,
        "ntfy_topic": topic,
        "default_priority": 3,
    }
    assert home.repairs() == {}


@pytest.mark.parametrize("send", ["first", "on_failure", "unless_told"])
async def test_a_prompt_has_a_repair_until_a_model_is_added(
    hass, home, brain, set_up, send
):
    valve = await install(hass, "valve", Valve())
    await set_up(leak({"send": send}, actions=[CLOSE]))
    await home.set(SINK, "on")

    assert valve.asked == ["close"]
    assert (await home.phone())[-1]["message"] == "sink leak is wet\nMains is closed."
    assert repairs(home) == {"no_model"}

    await reconfigure(home, "caesar", brain_url=brain.url)
    assert repairs(home) == set()
    assert hass.states.get("sensor.caesar_proactive_open_incidents").state == "1"
    assert (valve.asked, brain.requests) == (["close"], [])
    brain.say(notify("The bath overflows"))
    await home.set(BATH, "on")
    # The sink's message follows the valve too, and either of the two may come last.
    assert any("The bath overflows" in text for text in texts(await home.phone()))


async def test_removing_the_model_removes_its_token_and_the_fallback(
    home, brain, second, options
):
    await home.start([hook()], options=options, data={"brain_token": "key"})
    brain.default = 500
    await home.post()
    second.requests.clear()
    await reconfigure(home, "none")
    await home.post()

    assert not {"brain_url", "brain_token"} & home.entry.data.keys()
    assert "fallback_brain" not in home.entry.options
    assert (second.requests, repairs(home)) == ([], {"no_model"})
    problem = home.hass.states.get("binary_sensor.caesar_proactive_brain_problem")
    assert problem.state == "off"


async def test_the_options_offer_a_fallback_only_beside_a_model(home, brain, set_up):
    await set_up(hook())
    assert "fallback_brain" not in await option_names(home)
    await set_options(home, max_concurrent_runs=3)
    assert home.entry.options["max_concurrent_runs"] == 3
    assert home.entry.state is ConfigEntryState.LOADED

    await reconfigure(home, "caesar", brain_url=brain.url)
    assert "fallback_brain" in await option_names(home)


async def test_a_draft_says_that_it_needs_a_model(home, set_up):
    await set_up(hook())
    with pytest.raises(ServiceValidationError, match="needs a model"):
        await home.action("draft", text="Tell me when the sink leaks")


async def test_the_panel_a_dry_run_and_the_diagnostics_work(hass, home, set_up, admin):
    await set_up(hook(alert={"message": "Somebody called"}))
    ask = await admin()
    await home.post()

    assert (await ask("overview"))["brain_error"] is None
    rehearsed = await home.action("fire", trigger_id="hook", dry_run=True)
    assert rehearsed["alert"]["message"] == "Somebody called"
    diagnostics = await async_get_config_entry_diagnostics(hass, home.entry)
    assert diagnostics["config"]["brain"] == "none"
    assert diagnostics["triggers"]["hook"]["last_outcome"] == "notified"


async def test_reauthentication_asks_only_for_the_token_of_ntfy(hass, home, set_up):
    await set_up(hook())
    home.entry.async_start_reauth(hass, data={"refused_by": "ntfy"})
    await home.settle()
    [flow] = hass.config_entries.flow.async_progress_by_handler(DOMAIN)
    step = await hass.config_entries.flow.async_configure(flow["flow_id"])
    assert list(map(str, step["data_schema"].schema)) == ["ntfy_token"]
