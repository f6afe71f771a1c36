"""Work out what a service call would really do, so that this is what gets judged."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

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


async def plan(context: ToolContext, given: Input) -> Request:
    """Return the call with its target resolved, or raise `Refusal`."""
    name, target, data = given["service"], given["target"], given["data"]
    if holds_template(json_dumps([target, data])):
        raise Refusal("template", "Service data must not hold a template.")
    if not context.is_owners:
        markdown.refuse_embeds(name, data)
    if target.keys() - targets.TARGET_KEYS or "exclude" in data:
        raise Refusal(
            "target", f"A target takes only {', '.join(targets.TARGET_KEYS)}."
        )
    services = await ServiceInfo.of_domain(context.hass, name.partition(".")[0])
    if not (info := services.get(name)) or _is_hidden(context, info):
        known = (key for key, one in services.items() if not _is_hidden(context, one))
        hint = did_you_mean(name, known)
        raise Refusal("unknown_service", f"There is no such service.{hint}")
    if name not in _GENERIC and not info.takes_target:
        return _without_target(context, info, info.typed(data | target))
    reached = targets.resolve(context.hass, target, data)
    data = {key: value for key, value in data.items() if key not in targets.TARGET_KEYS}
    steps = await _steps(context, info, reached)
    for step, _ in steps:
        data = step.typed(data)
    scripts = (
        [] if name != "script.turn_on" else await _own_services(context, steps[0][1])
    )
    if isinstance(variables := data.get("variables", {}), dict):
        for script in scripts if variables else ():
            variables = data["variables"] = script.typed(variables)
    named = _mentioned(context, data)
    everyone = sorted(one for _, entity_ids in steps for one in entity_ids)
    scope = context.home.scope(
        [(entity_ids, step.serves) for step, entity_ids in steps]
    )
    actions = tuple(
        Action(
            step.name,
            Kind.SERVICE,
            {"service": step.name, "target": {"entity_id": entity_ids}, "data": data},
            tuple(sorted({*entity_ids, *named.leaves})),
            scope,
            targets.groups_of(context.hass, {*entity_ids, *named.leaves}),
            (
                "call_service",
                name,
                *effects(step.name, data),
                *(_scripts(context, entity_ids) if step.name in RUNNERS else ()),
            ),
            step.name in RUNNERS,
        )
        for step, entity_ids in steps
    )
    if scripts and isinstance(variables, dict):
        [action] = actions
        judged = {**action.input, "data": _Variables(variables)}
        direct = (
            _without_target(context, one, variables).actions[0] for one in scripts
        )
        actions = (replace(action, input=judged, variants=tuple(direct)),)
    resolved = {"service": name, "target": {"entity_id": everyone}, "data": data}
    return Request(resolved, actions)


def _scripts(context: ToolContext, entity_ids: list[str]) -> list[str]:
    """Return the scripts' own services, which keep their names after a renaming."""
    registry = er.async_get(context.hass)
    entries = (registry.async_get(e) for e in entity_ids if e.startswith("script."))
    return [f"script.{entry.unique_id}" for entry in entries if entry]


async def _own_services(
    context: ToolContext, entity_ids: list[str]
) -> list[ServiceInfo]:
    services = await ServiceInfo.of_domain(context.hass, "script")
    return [services[one] for one in _scripts(context, entity_ids) if one in services]


def _is_hidden(context: ToolContext, info: ServiceInfo) -> bool:
    return (script := info.script) is not None and context.home.is_hidden(script)


async def _steps(
    context: ToolContext, info: ServiceInfo, reached: targets.Reached
) -> list[tuple[ServiceInfo, list[str]]]:
    """Return each service that would run, with the entities that it would act on."""
    # One valve that is gone must not keep the owner's others open.
    required = set() if context.is_owners else reached.named
    for entity_id in sorted(required):
        if not context.home.get(entity_id):
            raise Refusal("target", str(context.home.unknown(entity_id)))
    _refuse_our_own(context, reached.named)
    by_service = defaultdict(list)
    for entity_id in sorted(reached.leaves):
        if (state := context.home.get(entity_id)) and not context.home.is_ours(
            entity_id
        ):
            generic = f"{state.domain}.{info.name.partition('.')[2]}"
            by_service[generic if info.name in _GENERIC else info.name].append(state)
    steps = []
    for name, states in by_service.items():
        step = (await ServiceInfo.of_domain(context.hass, name.partition(".")[0])).get(
            name
        )
        served = [state.entity_id for state in states if step and step.serves(state)]
        unserved = {state.entity_id for state in states}.difference(served)
        if wrong := unserved & required:
            raise Refusal("target", _cannot_act(context, info, min(wrong)))
        if step and served:
            steps.append((step, served))
    if not steps:
        raise Refusal(
            "target", "The target reaches no entity that the service acts on."
        )
    return steps


def _cannot_act(context: ToolContext, info: ServiceInfo, entity_id: str) -> str:
    fitting = [state.entity_id for state in context.home.all() if info.serves(state)]
    hint = f" Its target can be: {', '.join(fitting[:5])}" if fitting else ""
    return f"{info.name} cannot act on {entity_id}.{hint}"


def _without_target(context: ToolContext, info: ServiceInfo, data: Input) -> Request:
    """Judge a service by its name, and by whatever its data names."""
    named = _mentioned(context, data)
    script = info.script
    for target_key in data.keys() & targets.TARGET_KEYS:
        # To some services an empty target means every entity.
        if (
            not script
            and not targets.mentioned(
                context.hass, {target_key: data[target_key]}
            ).leaves
        ):
            raise Refusal("target", f"{target_key} reaches no entity.")
    entity_ids = {script, *named.leaves} if script else named.leaves
    resolved = {"service": info.name, "target": {}, "data": data}
    action = Action(
        info.name,
        Kind.SERVICE,
        resolved | ({"data": _Variables(data)} if script else {}),
        tuple(sorted(entity_ids)),
        context.home.scope([(named.leaves, lambda _state: True)]),
        targets.groups_of(context.hass, entity_ids),
        ("call_service", *(("script.turn_on", script) if script else ())),
        needs_exact_grant=bool(script) or info.name in _AGENTS,
    )
    return Request(resolved, (action,))


def _mentioned(context: ToolContext, data: Mapping[str, object]) -> targets.Reached:
    named = targets.mentioned(context.hass, data)
    _refuse_our_own(context, named.leaves)
    if any(map(context.home.is_hidden, named.leaves | named.groups)):
        raise Refusal("target", "The data names something that cannot be reached.")
    return named


def _refuse_our_own(context: ToolContext, entity_ids: set[str]) -> None:
    if any(map(context.home.is_ours, entity_ids)):
        raise Refusal("always_denied", "No policy can allow this.")
