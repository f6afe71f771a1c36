"""No tool runs unless the policy allows it."""

import pytest

from tests.home import POLICY, call, hook, notify


async def test_allowed_call_is_audited_with_its_rule(home, brain):
    await home.start([hook()])
    brain.say(notify("Hi"))
    await home.post()

    [called] = home.payloads("tool.called")
    assert (called["tool"], called["verdict"]) == ("notify", "allow")
    assert called["input"]["message"] == "Hi"
    assert called["rule"]
    assert home.events("tool.denied") == []


@pytest.mark.parametrize("policy", ["allowed_tools: []", "version: 1", "broken: ["])
async def test_notify_is_denied_unless_listed_and_reads_pass(home, brain, policy):
    await home.set("sensor.tank", "73.5")
    await home.start([hook()], policy)
    brain.say([notify(), call("state", entity_id="sensor.tank")])
    await home.post()

    assert await home.phone() == []
    [denied] = home.payloads("tool.denied")
    assert (denied["tool"], denied["verdict"]) == ("notify", "deny")
    assert [p["tool"] for p in home.payloads("tool.called")] == ["state"]
    assert "denied" in home.told().lower()
    assert "73.5" in home.told()
    assert home.outcomes() == ["quiet"]


async def test_policy_change_applies_to_the_next_run(home, brain):
    await home.start([hook()])
    home.write("policy.yaml", "allowed_tools: []")
    await home.advance(5)
    brain.say(notify())
    await home.post()

    assert len(home.events("tool.denied")) == 1
    assert await home.phone() == []


async def test_last_good_policy_governs_while_the_file_is_broken(home, brain):
    await home.start([hook()])
    home.write("policy.yaml", "alowed_tools: []")
    await home.reload()
    brain.say(notify())
    await home.post()

    assert home.outcomes() == ["notified"]
    [(issue_id, text)] = home.repairs().items()
    assert issue_id.startswith("invalid_policy")
    assert "allowed_tools" in text

    home.write("policy.yaml", POLICY)
    await home.reload()
    assert home.repairs() == {}


async def test_unknown_tool_runs_nothing(hass, home, brain):
    calls = []
    hass.services.async_register("lock", "unlock", calls.append)
    await home.start([hook()])
    brain.say([call("lock.unlock"), call("call_service", service="lock.unlock")])
    await home.post()

    assert calls == []
    assert home.events("tool.called") == []
    assert len(brain.requests) == 2
