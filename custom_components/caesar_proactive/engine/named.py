"""List what the files name, each with its place. The files have been validated."""

from collections.abc import Iterator, Mapping
import re
from typing import Any

from homeassistant.const import ENTITY_MATCH_ALL

from ..agent.facts import NAMED
from ..config import blocks
from ..config.names import Name
from ..config.yaml_files import Problem, Section, line_of
from ..incidents.placeholders import alert_paths
from ..policy.model import Policy
from ..sources.base import FixedCall, Trigger
from ..util.words import say

type Path = list[str | int]
type Placed = tuple[Name, Problem]
"""The problem is where the name stands, and has no message yet."""

_PROSE = ("prompt", "name", "message", "title", "recovered", "instructions", "click")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def in_trigger(file: str, entry: Section, trigger: Trigger) -> Iterator[Placed]:
    """Yield the names of one trigger."""
    source = trigger.source
    found: list[tuple[Path, Name]] = list(source.names())
    found += _each("allowed_services", "service", trigger.allowed_services)
    found += _each("recipients", "recipient", trigger.recipients)
    found += _each("cameras", "entity", trigger.cameras)
    found += blocks.names_in(trigger.conditions, [conditions_key(entry)])
    for step in trigger.escalate:
        found += [(["escalate"], Name("recipient", one)) for one in step.recipients]
    for path, call in calls_in(trigger):
        found.append(([*path, "action"], Name("exact_service", call.action)))
        for key, ids in call.target.items():
            kind = "exact_entity" if key == "entity_id" else key
            named = tuple(one for one in ids if one != ENTITY_MATCH_ALL)
            found += [([*path, "target", *p], n) for p, n in _each(key, kind, named)]
    if trigger.alert and source.is_periodic and (paths := alert_paths(trigger.alert)):
        found.append((["alert"], Name("doubt", say("never_filled", name=paths[0]))))
    if trigger.cooldown_key and not trigger.cooldown_seconds:
        found.append((["cooldown_key"], Name("doubt", say("needs_cooldown"))))
    for key in ("clear", "recovered"):
        if getattr(trigger.alert, key, None) and not source.match:
            found.append((["alert", key], Name("doubt", say(f"never_{key}"))))
    for key in ("when", "cooldown_key"):
        if expression := getattr(trigger, key):
            found += [([key], one) for one in source.bind(expression)]
    mentions = NAMED.findall(trigger.prompt.lower())
    found += [(["prompt"], Name("mention", one)) for one in mentions]
    nested = entry.get("source", ())
    for path, name in (*found, *doubts(entry)):
        line = line_of(entry, ["source", *path] if path[0] in nested else path)
        yield name, Problem(file, line, "", f"trigger {trigger.id}")


def calls_in(trigger: Trigger) -> Iterator[tuple[Path, FixedCall]]:
    """Yield a trigger's actions and buttons, each with its path."""
    for index, call in enumerate(trigger.actions):
        yield ["actions", index], call
    for index, call in enumerate(trigger.alert.buttons if trigger.alert else ()):
        yield ["alert", "buttons", index], call


def conditions_key(entry: Mapping[str, Any]) -> str:
    """Return how a trigger spells its conditions."""
    return "condition" if "condition" in entry else "conditions"


def in_policy(file: str, document: Section, policy: Policy) -> Iterator[Placed]:
    """Yield the names of one policy file, given what it alone holds."""
    found = _each("hidden_entities", "entity", policy.hidden_entities)
    for index, grant in enumerate(policy.allowed_services):
        here: Path = ["allowed_services", index]
        found.append((here, Name("service", grant.name)))
        for key, ids in (grant.target or {}).items():
            kind = "entity" if key == "entity_id" else key
            found += [([*here, "target", *p], n) for p, n in _each(key, kind, ids)]
    for path, name in found:
        yield name, Problem(file, line_of(document, path), "", str(path[0]))
    for index, rule in enumerate(policy.rules):
        found = [
            one
            for one in _each("actions", "service", rule.actions)
            if "." in one[1].value
        ]
        found += [(["when"], name) for name in (rule.when.names if rule.when else ())]
        for path, name in found:
            line = line_of(document, ["rules", index, *path])
            yield name, Problem(file, line, "", rule.name)


def doubts(section: Section) -> Iterator[tuple[Path, Name]]:
    """Yield the values that load, but perhaps not as they were meant."""
    for key, value in section.items():
        if isinstance(value, Section):
            yield from (([key, *path], name) for path, name in doubts(value))
        elif key in _PROSE and key in section.before_hash:
            yield [key], Name("doubt", say("ends_at_hash", key=key))
        elif key in ("above", "below") and _THOUSANDS.fullmatch(str(value)):
            ways = {"large": value.replace(".", ""), "small": f"{value}0"}
            text = say("read_as", key=key, value=f"{float(value):g}", **ways)
            yield [key], Name("doubt", text)


def _each(key: str, kind: Any, values: tuple[str, ...]) -> list[tuple[Path, Name]]:
    return [([key, index], Name(kind, one)) for index, one in enumerate(values)]
