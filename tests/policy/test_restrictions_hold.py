"""A restriction never lapses by accident."""

import pytest

from tests.acting import DOOR, LAMP, ON, OPEN, act, furnish, judged, rule, run, state
from tests.brains.providers import KEY, Provider
from tests.home import QUIET, call
from tests.test_config_flow import answer, shown

GATE, PORCH = "input_boolean.gate", "input_boolean.porch"


async def rename(home, registry, old, new):
    registry.async_update_entity(old, new_entity_id=new)
    await home.settle()


@pytest.mark.parametrize("verdict", ["deny", "require_confirm"])
@pytest.mark.parametrize(
    "when",
    [
        f'"{DOOR}" in action.entities',
        f'"{DOOR}" in action.input.target.entity_id and is_state("{DOOR}", "off")',
    ],
)
async def test_a_rule_follows_renames_until_it_is_mended(
    home, entity_registry, verdict, when
):
    policy = f"{OPEN}rules:\n{rule(verdict, when=when)}"
    await furnish(home, policy)
    await rename(home, entity_registry, DOOR, PORCH)
    await rename(home, entity_registry, PORCH, GATE)
    await home.restart()

    assert await judged(home, act(target=GATE)) == (verdict, "mine")
    assert await judged(home, act(target=LAMP)) == ("allow", "allowed_services")
    assert f"{DOOR} is now called {GATE}" in home.repairs()["unknown_in_policy:mine"]

    home.write("policy.yaml", policy.replace(DOOR, LAMP))
    await home.reload()
    assert (await judged(home, act(target=GATE)))[0] == "allow"
    assert home.repairs() == {}


@pytest.mark.parametrize("hidden", [DOOR, "input_boolean.d*"])
async def test_a_hidden_entity_stays_hidden_under_a_new_name(
    home, entity_registry, hidden
):
    await furnish(home, f"{OPEN}hidden_entities: [{hidden}]")
    await rename(home, entity_registry, DOOR, GATE)

    assert GATE not in await run(home, call("state", entity_id="input_boolean.*"))
    await home.advance(5)
    assert GATE in home.repairs()["unknown_in_policy:hidden_entities"]


@pytest.mark.parametrize("name", ["policy.yaml", "policy.d/safety.yaml"])
async def test_an_empty_file_is_broken_and_one_of_comments_is_not(home, name):
    await furnish(home)
    home.write(name, "")
    await home.advance(5)
    assert await judged(home) == ("deny", "broken_policy")

    home.write(name, "# Nothing yet")
    await home.advance(5)
    assert home.repairs() == {}


@pytest.mark.parametrize("field", ["degrees", "variables.degrees"])
async def test_a_scripts_field_is_judged_alike_on_both_routes(home, field):
    fields = {"degrees": {"selector": {"number": {"min": 0, "max": 99}}}}
    when = f"action.input.data.{field} | default(0) > 23"
    limit = rule("deny", actions="script.heat", when=when)
    policy = f"allowed_services: [script.heat]\nrules:\n{limit}"
    await furnish(home, policy, scripts={"heat": {"fields": fields, "sequence": []}})

    for degrees, verdict in (
        (20, "allow"),
        ("20", "allow"),
        (30, "deny"),
        ("30", "deny"),
    ):
        direct = act("script.heat", {}, degrees=degrees)
        turned_on = act("script.turn_on", "script.heat", variables={"degrees": degrees})
        for reply in (direct, turned_on):
            assert (await judged(home, reply))[0] == verdict, reply


async def test_a_loop_runs_an_action_once_and_its_denials_are_counted(home):
    denial = rule("deny", when=f'"{LAMP}" in action.entities')
    await furnish(home, f"{OPEN}rules:\n{denial}")
    await run(home, act(), act(), act(target=LAMP), act(target=LAMP), QUIET)

    assert (len(home.events("tool.called")), state(home)) == (1, "on")
    assert (await home.phone())[0]["message"].endswith("forbids it. (2 times)")


async def test_a_saved_token_is_not_sent_to_another_host(
    hass, home, brain, aiohttp_client
):
    other = await Provider().start(aiohttp_client)
    await home.start(
        data={"brain": "openai", "brain_url": f"{brain.url}/v1", "brain_token": KEY}
    )
    step = await answer(
        hass, await home.entry.start_reconfigure_flow(hass), next_step_id="openai"
    )
    moved = shown(step) | {"brain_url": other["brain_url"]}
    step = await answer(hass, step, **moved)
    assert step["errors"] == {"brain_token": "token_of_other_host"}
    assert "brain_token" not in shown(step)

    assert (await answer(hass, step, **moved))["step_id"] == "ntfy"


async def test_explain_gives_each_verdict_and_what_it_hangs_on(home):
    off, pick = "input_boolean.turn_off", "input_select.select_option"
    pinned = f"{{service: {pick}, data: {{option: Day}}}}"
    policy = (
        f"allowed_services: [{ON}, script.go, {pinned}]\nrules:\n"
        + rule("deny", when=f'"{DOOR}" in action.entities')
        + rule("require_confirm", "night", when='time.between("22:00", "06:00")')
    )
    services = [ON, off, pick, "script.go"]
    await furnish(
        home, policy, scripts={"go": {"sequence": []}}, allowed_services=services
    )
    found = await home.action("explain", trigger_id="hook")

    reasons = [one.pop("why", None) for one in found["calls"]]
    assert reasons[2:4] == ["your rule “mine” forbids it", None]
    assert [tuple(one.values()) for one in found["calls"]] == [
        (off, DOOR, "deny", "default", []),
        (off, LAMP, "deny", "default", []),
        (ON, DOOR, "deny", "mine", []),
        (ON, LAMP, "allow", "allowed_services", ["time"]),
        (pick, "input_select.mode", "allow", "allowed_services", ["data"]),
        *(
            (f"script.{name}", "script.go", "allow", "allowed_services", [])
            for name in ("go", "toggle", "turn_on")
        ),
    ]
