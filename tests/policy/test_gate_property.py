"""No call, however it is spelt, reaches a device that the policy forbids."""

from collections import Counter
from dataclasses import replace
from itertools import product
import logging
import os
from random import Random

import pytest

from custom_components.caesar_proactive.policy.model import Action, Kind
from custom_components.caesar_proactive.tools.base import Request
from custom_components.caesar_proactive.tools.table import TOOLS
from homeassistant.helpers import config_validation as cv
from tests.policy.house import House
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
