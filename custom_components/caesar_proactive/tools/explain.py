"""Answer "what could this trigger do now?" by putting each call to the gate."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from homeassistant.core import HomeAssistant

from ..audit.sentences import rule_words
from ..brains.reply import ACT, Call
from ..errors import ToolError
from ..policy.evaluate import depends_on
from ..policy.model import Decision, Policy, Verdict
from ..sources.base import FixedCall, Trigger
from ..util.text import matches
from .base import Input, Request
from .gate import Gate
from .home import Home
from .service_info import ServiceInfo
from .service_plan import RUNNERS

MAX_CALLS = 2000


async def explain(
    hass: HomeAssistant, home: Home, gate: Gate, policy: Policy, trigger: Trigger
) -> dict[str, Any]:
    """Return the verdict on each service that it lists, for each entity in reach."""
    fixed = [await _fixed(gate, policy, trigger, one) for one in trigger.fixed_calls]
    calls: list[dict[str, Any]] = []
    async for service, entity_id in _candidates(hass, home, trigger):
        if len(calls) == MAX_CALLS:
            return {"calls": calls, "fixed": fixed, "complete": False}
        if found := await _model_call(gate, policy, trigger, service, entity_id):
            calls.append(found)
        await asyncio.sleep(0)
    return {"calls": calls, "fixed": fixed, "complete": True}


async def _model_call(
    gate: Gate, policy: Policy, trigger: Trigger, service: str, entity_id: str | None
) -> dict[str, Any] | None:
    """Return the best verdict that a call can get, unless it cannot be made at all."""
    found = None
    for data in _data_to_try(policy, service):
        call = Call(ACT, {"service": service, "target": entity_id, "data": data})
        try:
            request, decision = await gate.judge(call, trigger)
        except ToolError:
            continue
        if decision.rule == "target":
            return None
        found = {
            "service": service,
            "entity_id": entity_id or next(iter(request.entities), None),
            **_verdict(decision),
            "depends_on": depends_on(policy, request.actions, decision),
        }
        if decision.verdict is not Verdict.DENY:
            break
    return found


def _data_to_try(policy: Policy, service: str) -> list[Input]:
    """Return no data, then that of each grant which allows only its pinned data."""
    pinned = [
        {key: values[0] for key, values in grant.pins.items()}
        for grant in policy.allowed_services
        if grant.pins and matches(service, [grant.name])
    ]
    return [{}, *pinned]


async def _fixed(
    gate: Gate, policy: Policy, trigger: Trigger, call: FixedCall
) -> dict[str, Any]:
    """Return the verdict on one of a trigger's actions or buttons."""
    try:
        request, decision = await gate.judge(call.call, trigger, is_fixed=True)
    except ToolError:
        request = Request({}, ())
        decision = Decision(Verdict.DENY, "bad_data")
    return {
        "service": call.action,
        "entity_ids": request.entities,
        "button": call.title or None,
        **_verdict(decision),
        "depends_on": depends_on(policy, request.actions, decision),
    }


def _verdict(decision: Decision) -> dict[str, str]:
    found = {"verdict": decision.verdict.value, "rule": decision.rule}
    if decision.verdict is Verdict.DENY:
        found["why"] = rule_words(decision.rule)
    return found


async def _candidates(
    hass: HomeAssistant, home: Home, trigger: Trigger
) -> AsyncIterator[tuple[str, str | None]]:
    """Yield each service that a trigger lists, with each entity that it acts on."""
    listed = trigger.allowed_services
    listed_domains = [one.partition(".")[0] for one in listed]
    for domain in sorted(hass.services.async_services_internal()):
        if not matches(domain, listed_domains):
            continue
        for name, info in sorted((await ServiceInfo.of_domain(hass, domain)).items()):
            is_listed = matches(name, listed)
            if is_listed and not info.takes_target:
                if not home.is_hidden(info.script or ""):
                    yield name, None
            elif is_listed or name in RUNNERS:
                has_entities = bool(hass.states.async_entity_ids(domain))
                states = home.all(domain if has_entities else None)
                states.sort(key=lambda state: state.entity_id)
                for count, state in enumerate(states):
                    entity_id = state.entity_id
                    # A script, scene or automation may be listed by its own id.
                    wanted = is_listed or matches(entity_id, listed)
                    if wanted and info.serves(state) and not home.is_ours(entity_id):
                        yield name, entity_id
                    elif count % 500 == 0:
                        await asyncio.sleep(0)
