"""Work out what a service call would really do, so that this is what gets judged."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from homeassistant.core import State
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.json import json_dumps

from ..errors import Refusal
from ..policy import targets
from ..policy.effects import effects
from ..policy.model import Action, Kind
from ..util.text import did_you_mean, holds_template
from . import markdown
from .base import Input, Request, ToolContext
from .service_info import ServiceInfo

_GENERIC = ("homeassistant.turn_on", "homeassistant.turn_off", "homeassistant.toggle")
RUNNERS = ("script.turn_on", "script.toggle", "scene.turn_on", "automation.trigger")
# It hands a sentence to an agent that acts by itself.
_AGENTS = ("conversation.process",)


class _Variables(dict[str, Any]):
    """A script's fields, which a rule finds in `data` and in `data.variables` alike."""

    def __missing__(self, key: str) -> Any:
        if key != "variables":
            raise KeyError(key)
        return self


class _Step(NamedTuple):
    """A service that would run, and the entities that it would act on."""

    info: ServiceInfo
    entity_ids: list[str]


async def plan(context: ToolContext, given: Input) -> Request:
    """Return the call with its target resolved, or raise `Refusal`."""
    name = given["service"]
    target = given["target"]
    data = given["data"]
    if holds_template(json_dumps([target, data])):
        raise Refusal("template", "Service data must not hold a template.")
    if not context.is_fixed:
        markdown.refuse_embeds(name, data)
    if target.keys() - targets.TARGET_KEYS or "exclude" in data:
        raise Refusal(
            "target", f"A target takes only {', '.join(targets.TARGET_KEYS)}."
        )
    info = await _visible_service(context, name)
    if name in _GENERIC or info.takes_target:
        return await _with_target(context, info, target, data)
    return _without_target(context, info, info.typed(data | target))


async def _visible_service(context: ToolContext, name: str) -> ServiceInfo:
    services = await ServiceInfo.of_domain(context.hass, name.partition(".")[0])
    info = services.get(name)
    if info and not _is_hidden(context, info):
        return info
    known = (key for key, one in services.items() if not _is_hidden(context, one))
    hint = did_you_mean(name, known)
    raise Refusal("unknown_service", f"There is no such service.{hint}")


async def _with_target(
    context: ToolContext, info: ServiceInfo, target: Input, data: Input
) -> Request:
    """Judge a service by the entities that its target reaches and its data names."""
    reached = targets.resolve(context.hass, target, data)
    data = {key: value for key, value in data.items() if key not in targets.TARGET_KEYS}
    steps = await _steps(context, info, reached)
    for step in steps:
        data = step.info.typed(data)
    scripts = []
    if info.name == "script.turn_on" and isinstance(data.get("variables", {}), dict):
        scripts = await _script_services(context, steps[0].entity_ids)
    if data.get("variables"):
        for script in scripts:
            data["variables"] = script.typed(data["variables"])
    in_data = _mentioned(context, data).leaves
    scope = context.home.scope([(step.entity_ids, step.info.serves) for step in steps])
    actions = tuple(
        _action(context, step, data, called_as=info.name, in_data=in_data, scope=scope)
        for step in steps
    )
    if scripts:
        [action] = actions
        actions = (_with_script_calls(context, action, scripts),)
    entity_ids = sorted(one for step in steps for one in step.entity_ids)
    resolved = {"service": info.name, "target": {"entity_id": entity_ids}, "data": data}
    return Request(resolved, actions)


def _action(
    context: ToolContext,
    step: _Step,
    data: Input,
    *,
    called_as: str,
    in_data: set[str],
    scope: str,
) -> Action:
    """Return a step as the policy judges it, with the entities in its data too."""
    name = step.info.name
    entity_ids = {*step.entity_ids, *in_data}
    other_names = ["call_service", called_as, *effects(name, data)]
    if name in RUNNERS:
        other_names += _script_service_names(context, step.entity_ids)
    return Action(
        name=name,
        kind=Kind.SERVICE,
        input={"service": name, "target": {"entity_id": step.entity_ids}, "data": data},
        entities=tuple(sorted(entity_ids)),
        scope=scope,
        groups=targets.groups_of(context.hass, entity_ids),
        other_names=tuple(other_names),
        needs_grant_by_id=name in RUNNERS,
    )


def _with_script_calls(
    context: ToolContext, turn_on: Action, scripts: list[ServiceInfo]
) -> Action:
    """Have `script.turn_on` restricted as a direct call of each script would be."""
    variables = turn_on.input["data"].get("variables", {})
    direct = (_without_target(context, one, variables).actions[0] for one in scripts)
    return replace(
        turn_on,
        input={**turn_on.input, "data": _Variables(variables)},
        variants=tuple(direct),
    )


def _script_service_names(context: ToolContext, entity_ids: list[str]) -> list[str]:
    """Return the scripts' own services, which keep their names after a renaming."""
    registry = er.async_get(context.hass)
    entries = (registry.async_get(e) for e in entity_ids if e.startswith("script."))
    return [f"script.{entry.unique_id}" for entry in entries if entry]


async def _script_services(
    context: ToolContext, entity_ids: list[str]
) -> list[ServiceInfo]:
    services = await ServiceInfo.of_domain(context.hass, "script")
    names = _script_service_names(context, entity_ids)
    return [services[name] for name in names if name in services]


def _is_hidden(context: ToolContext, info: ServiceInfo) -> bool:
    return (script := info.script) is not None and context.home.is_hidden(script)


async def _steps(
    context: ToolContext, info: ServiceInfo, reached: targets.Reached
) -> list[_Step]:
    """Return each service that would run, with the entities that it would act on."""
    # A fixed call skips what is gone: one lost valve must not keep the others open.
    required = set() if context.is_fixed else reached.named
    for entity_id in sorted(required):
        if not context.home.get(entity_id):
            raise Refusal("target", str(context.home.unknown(entity_id)))
    _refuse_our_own(context, reached.named)
    steps = []
    for name, states in _by_service(context, info.name, reached.leaves).items():
        services = await ServiceInfo.of_domain(context.hass, name.partition(".")[0])
        service = services.get(name)
        served = [s.entity_id for s in states if service and service.serves(s)]
        unserved = {state.entity_id for state in states}.difference(served)
        if wrong := unserved & required:
            raise Refusal("target", _cannot_act(context, info, min(wrong)))
        if service and served:
            steps.append(_Step(service, served))
    if not steps:
        raise Refusal(
            "target", "The target reaches no entity that the service acts on."
        )
    return steps


def _by_service(
    context: ToolContext, name: str, entity_ids: set[str]
) -> dict[str, list[State]]:
    """Group entities by the service that would really run for each."""
    found = defaultdict(list)
    for entity_id in sorted(entity_ids):
        state = context.home.get(entity_id)
        if not state or context.home.is_ours(entity_id):
            continue
        if name in _GENERIC:
            found[f"{state.domain}.{name.partition('.')[2]}"].append(state)
        else:
            found[name].append(state)
    return found


def _cannot_act(context: ToolContext, info: ServiceInfo, entity_id: str) -> str:
    fitting = [state.entity_id for state in context.home.all() if info.serves(state)]
    hint = f" Its target can be: {', '.join(fitting[:5])}" if fitting else ""
    return f"{info.name} cannot act on {entity_id}.{hint}"


def _without_target(context: ToolContext, info: ServiceInfo, data: Input) -> Request:
    """Judge a service by its name, and by whatever its data names."""
    named = _mentioned(context, data)
    script = info.script
    resolved = {"service": info.name, "target": {}, "data": data}
    judged = dict(resolved)
    entity_ids = set(named.leaves)
    other_names = ["call_service"]
    if script:
        judged["data"] = _Variables(data)
        entity_ids.add(script)
        other_names += ["script.turn_on", script]
    else:
        _refuse_empty_targets(context, data)
    action = Action(
        name=info.name,
        kind=Kind.SERVICE,
        input=judged,
        entities=tuple(sorted(entity_ids)),
        scope=context.home.scope([(named.leaves, lambda _state: True)]),
        groups=targets.groups_of(context.hass, entity_ids),
        other_names=tuple(other_names),
        needs_exact_grant=bool(script) or info.name in _AGENTS,
    )
    return Request(resolved, (action,))


def _refuse_empty_targets(context: ToolContext, data: Input) -> None:
    # To some services an empty target means every entity.
    for key in data.keys() & targets.TARGET_KEYS:
        if not targets.mentioned(context.hass, {key: data[key]}).leaves:
            raise Refusal("target", f"{key} reaches no entity.")


def _mentioned(context: ToolContext, data: Mapping[str, object]) -> targets.Reached:
    named = targets.mentioned(context.hass, data)
    _refuse_our_own(context, named.leaves)
    if any(map(context.home.is_hidden, named.leaves | named.groups)):
        raise Refusal("target", "The data names something that cannot be reached.")
    return named


def _refuse_our_own(context: ToolContext, entity_ids: set[str]) -> None:
    if any(map(context.home.is_ours, entity_ids)):
        raise Refusal("always_denied", "No policy can allow this.")
