"""Lists, pins and the precedence of rules."""

from itertools import permutations

import pytest

from homeassistant.core import Context
from homeassistant.exceptions import Unauthorized
from tests.acting import DOOR, LAMP, ON, OPEN, act, furnish, judged, rule, state
from tests.home import DOMAIN, notify


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (("allow", "deny", "require_confirm"), ("deny", "deny")),
        (("allow", "require_confirm"), ("require_confirm", "require_confirm")),
        (("require_confirm",), ("deny", "default")),
        (("allow",), ("allow", "allow")),
    ],
)
async def test_precedence_is_the_same_in_any_order(home, verdicts, expected):
    await furnish(home)
    for order in permutations(verdicts):
        home.write("policy.yaml", "rules:\n" + "".join(rule(v, v) for v in order))
        await home.reload()
        assert await judged(home) == expected


async def test_pins_narrow_a_list_after_defaults_are_filled_in(home):
    await furnish(
        home,
        f"""
        allowed_tools: [{{tool: notify, input: {{priority: [1, 2, 3]}}}}]
        allowed_services:
          - {{service: {ON}, target: {{entity_id: [{LAMP}]}}}}
          - {{service: input_select.select_option, data: {{option: Day}}}}
        """,
    )
    select = ("input_select.select_option", "input_select.mode")
    for reply in (notify(), act(target=LAMP), act(*select, option="Day")):
        assert (await judged(home, reply))[0] == "allow"
    for reply in (
        notify(priority=5),
        act(target=[LAMP, DOOR]),
        act(*select, option="Night out"),
    ):
        assert await judged(home, reply) == ("deny", "default")


@pytest.mark.parametrize(
    ("lists", "verdict", "before"), [(OPEN, "deny", "allow"), ("", "allow", "deny")]
)
async def test_a_dry_run_neither_blocks_nor_grants(home, lists, verdict, before):
    await furnish(
        home,
        f"{lists}rules:\n  - name: trial\n    actions: [{ON}]\n"
        f"    verdict: {verdict}\n    dry_run_until: 2026-01-15",
    )
    found = await home.action("check_policy", **act())
    assert (found["verdict"], found["dry_run"]) == (before, ["trial"])
    await home.move_to("2026-01-15T00:00:01")
    assert await judged(home) == (verdict, "trial")


@pytest.mark.parametrize(
    ("lists", "verdict", "expected"),
    [
        (OPEN, "deny", ("deny", "mine")),
        (OPEN, "require_confirm", ("require_confirm", "mine")),
        ("", "allow", ("deny", "default")),
    ],
)
async def test_a_rule_without_a_value_fails_closed(home, lists, verdict, expected):
    await home.set("sensor.wind", "unavailable")
    when = 'not is_state("sensor.wind", "calm")'
    await furnish(home, f"{lists}rules:\n{rule(verdict, when=when)}")
    assert await judged(home) == expected


async def test_a_notification_is_judged_by_its_content(home):
    when = 'action.input.message is search("https?://")'
    await furnish(home, f"{OPEN}rules:\n{rule('deny', actions='notify', when=when)}")
    assert await judged(home, notify("See http://x")) == ("deny", "mine")
    assert await judged(home, notify("Hello")) == ("allow", "allowed_tools")


async def test_check_policy_runs_nothing_and_can_ask_for_the_second_key(home):
    await furnish(home, allowed_services=["light.turn_on"])
    assert (await home.action("check_policy", **act()))["entities"] == [DOOR]
    assert await judged(home, act() | {"trigger_id": "hook"}) == (
        "deny",
        "trigger.allowed_services",
    )
    assert state(home) == "off"


async def test_the_actions_are_for_admins(home, hass_read_only_user):
    await furnish(home)
    answer, context = {"approval_id": "1"}, Context(user_id=hass_read_only_user.id)
    for name, data in {
        "check_policy": act(),
        "approve": answer,
        "reject": answer,
    }.items():
        with pytest.raises(Unauthorized):
            await home.hass.services.async_call(DOMAIN, name, data, True, context)
