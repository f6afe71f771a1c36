"""policy.yaml and policy.d: reading, reloading and failing closed."""

import pytest

from tests.acting import DOOR, ON, OPEN, act, furnish, judged, rule, run
from tests.home import call, notify


async def test_parts_join_the_policy_and_are_reloaded_live(home):
    await furnish(home)
    assert await judged(home) == ("allow", "allowed_services")
    home.write("policy.d/night.yaml", f"rules:\n{rule('deny')}")
    await home.advance(6)
    assert await judged(home) == ("deny", "mine")
    (home.folder / "policy.d/night.yaml").unlink()
    await home.advance(6)
    assert await judged(home) == ("allow", "allowed_services")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("version: 1\nalowed_tools: [notify]", 2, "allowed"),
        ("version: 1\nallowed_tools: [notfy]", 2, "notify"),
        (f"rules:\n{rule('denied')}", 2, "deny"),
        (f"rules:\n{rule('deny', when='presense.away')}", 2, "presence"),
        (f"rules:\n{rule('deny', dry_run_until='soon')}", 2, "date"),
        (f"rules:\n{rule('deny')}{rule('allow')}", 3, "another rule"),
        (f"allowed_services:\n  - service: {ON}\n    target:", 3, "values"),
        ("version: 1\nrules: a: b", 2, ""),
    ],
)
async def test_a_mistake_stops_services_and_is_named_with_its_line(
    home, text, line, words
):
    await furnish(home)
    home.write("policy.d/more.yaml", text)
    await home.reload()
    [repair] = home.repairs().values()
    assert "policy.d/more.yaml" in repair
    assert f"line {line}" in repair.lower()
    assert words in repair
    assert await judged(home) == ("deny", "broken_policy")
    assert await judged(home, notify()) == ("allow", "allowed_tools")


async def test_with_no_good_policy_only_reads_pass_until_it_is_mended(home):
    await furnish(home, OPEN + "rules: 7")
    assert await judged(home, notify()) == ("deny", "default")
    assert await judged(home, call("state", entity_id=DOOR)) == ("allow", "default")
    home.write("policy.yaml", OPEN)
    await home.reload()
    assert await judged(home, act()) == ("allow", "allowed_services")
    assert not home.repairs()


async def test_a_rule_about_a_service_that_does_not_exist_raises_a_repair(home):
    await furnish(
        home, f"{OPEN}rules:\n{rule('deny', actions='input_boolean.trun_on')}"
    )
    [(kind, text)] = home.repairs().items()
    assert kind.startswith("unknown_in_policy")
    assert "trun_on" in text
    home.write("policy.yaml", OPEN)
    await home.reload()
    assert not home.repairs()


async def test_with_no_good_policy_what_it_may_have_hidden_stays_hidden(home):
    await furnish(home, f"{OPEN}hidden_entities: [{DOOR}]\nrules: 7")
    told = await run(home, call("state", entity_id="input_boolean.*"))
    assert "No entity matches" in told
