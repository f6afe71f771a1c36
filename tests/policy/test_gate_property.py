"""No call, however it is spelt, reaches a device that the policy forbids."""

from collections import Counter
from dataclasses import replace
from itertools import product
import logging
import os
from random import Random

import pytest

from custom_components.caesar_proactive.policy import evaluate
from custom_components.caesar_proactive.policy.model import Action, Kind
from custom_components.caesar_proactive.tools.base import Request
from custom_components.caesar_proactive.tools.table import TOOLS
from homeassistant.helpers import config_validation as cv
from tests.policy.house import ADMIN, MODEL, OWNER, House
from tests.policy.random_homes import NAMES, RandomHome

CASES = int(os.environ.get("GATE_CASES", "400"))
CALLS_PER_POLICY, CALLS_PER_HOME = 5, 20


async def compare_with_explain(house, home):
    """Make each call that `explain` speaks of, and each that it leaves out."""
    rows = {(r["service"], r["entity_id"]): r for r in await house.explain(home.key)}
    for service, entity_id in product(NAMES, home.devices):
        if service.startswith(entity_id[:4]) and "position" not in service:
            result = await house.call(service, {"entity_id": entity_id}, key=home.key)
            row = rows.get((service, entity_id), {"verdict": "deny"})
            assert row["verdict"] == result.decision.verdict, (service, entity_id)
            assert row.get("rule") in (None, result.decision.rule)
            assert bool(house.commands) == (row["verdict"] == "allow")
    return len(rows)


async def explore(hass, cases, explained=False):
    """Return counts of what became of the calls, and the forbidden commands."""
    # The loop's debug mode would take most of the time.
    hass.loop.set_debug(False)
    house = await House(hass).start()
    counts, breaches = Counter(), []
    for case in range(cases):
        if case % CALLS_PER_HOME == 0:
            home = await RandomHome(house, Random(case)).build()
        if case % CALLS_PER_POLICY == 0:
            home.new_policy()
        if explained and case % CALLS_PER_HOME == 0:
            counts["explained"] += await compare_with_explain(house, home)
        call = home.new_call()
        before = [hass.states.get(one).state for one in home.devices]
        result = await house.call(*call, key=home.key)
        counts[result.status.value] += 1
        counts["changed"] += before != [hass.states.get(e).state for e in home.devices]
        if commands := home.forbidden(call[0], house.commands):
            breaches.append((case, call, commands))
        if house.commands:
            assert result.status in ("done", "failed"), (case, call)
    print(f"{cases} cases: {dict(counts)}, forbidden: {len(breaches)}")
    return counts, breaches


async def explore_fixed(hass, cases):
    """Make each call as the owner's, and then have the model make the very same."""
    hass.loop.set_debug(False)
    house = await House(hass).start()
    counts = Counter()
    breaches = []
    for case in range(cases):
        if case % CALLS_PER_HOME == 0:
            home = await RandomHome(house, Random(case)).build()
        if case % CALLS_PER_POLICY == 0:
            home.new_policy()
        call = home.new_call()
        statuses = []
        for by in (OWNER, ADMIN, MODEL):
            result = await house.call(*call, key=home.key, by=by)
            statuses.append(result.status.value)
            counts[by, result.status.value] += 1
            counts[by, "hidden"] += bool(house.touched & {*home.hidden})
            if commands := home.forbidden(call[0], house.commands, by):
                breaches.append((case, by, call, commands))
            if house.commands:
                assert result.status in ("done", "failed"), (case, by, call)
        counts["only the owner's"] += statuses == ["done", "done", "denied"]
        counts["only an admin's"] += statuses[:2] == ["pending", "done"]
    print(f"{cases} cases: {dict(+counts)}, forbidden: {len(breaches)}")
    return counts, breaches


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.ERROR)


@pytest.mark.timeout(120 + CASES // 10)
async def test_no_call_reaches_a_forbidden_device(hass):
    counts, breaches = await explore(hass, CASES, explained=True)

    assert breaches == []
    assert counts["changed"] > CASES / 6
    assert counts["denied"] > CASES / 6
    assert counts["pending"]
    assert counts["explained"] > CASES / 4


async def test_property_fails_when_spellings_are_judged(hass, monkeypatch):
    async def as_spelt(_kit, given):
        named = tuple(cv.ensure_list(given["target"].get("entity_id")))
        return Request(given, (Action(given["service"], Kind.SERVICE, given, named),))

    naive = replace(TOOLS["call_service"], plan=as_spelt)
    monkeypatch.setitem(TOOLS, "call_service", naive)
    _, breaches = await explore(hass, 200)

    assert breaches


@pytest.mark.timeout(120 + CASES // 5)
async def test_no_call_of_the_owners_passes_a_rule_or_lends_its_reach(hass):
    counts, breaches = await explore_fixed(hass, CASES)

    assert breaches == []
    assert counts["only the owner's"] > CASES / 10
    assert counts["only an admin's"]
    assert counts[ADMIN, "denied"] > CASES / 20
    assert counts[ADMIN, "pending"] == 0
    assert counts[OWNER, "hidden"]


@pytest.mark.parametrize(
    ("verdict", "culprits"), [("deny", {OWNER, ADMIN}), ("require_confirm", {OWNER})]
)
async def test_property_fails_when_the_owners_calls_skip_rules(
    hass, monkeypatch, verdict, culprits
):
    restrictions = evaluate._Case._restrictions

    def lax(case, wanted):
        is_skipped = case._action.is_fixed and wanted == verdict
        return [] if is_skipped else restrictions(case, wanted)

    monkeypatch.setattr(evaluate._Case, "_restrictions", lax)
    _, breaches = await explore_fixed(hass, 300)

    assert {by for _, by, *_ in breaches} == culprits
