"""Read one policy file. Any mistake breaks the whole policy: it fails closed."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date
from functools import partial
import re
from typing import Any

import voluptuous as vol

from ..config import fields
from ..config.fields import Mistake
from ..util.text import did_you_mean, matches
from ..util.words import say
from .expression_check import COMMON
from .expressions import Expression
from .model import Grant, Pins, Policy, Rule, Verdict
from .targets import TARGET_KEYS

type ToolInputs = Mapping[str, Collection[str]]
"""Each tool's name, with the keys of its input."""

type _Known = dict[str, fields.Validator]

_VALUES = fields.many(fields.text)
_TARGET = dict.fromkeys(TARGET_KEYS, _VALUES) | {
    "entity_id": fields.many(fields.entity_glob)
}


def parse(document: Any, tools: ToolInputs, earlier: Iterable[Rule] = ()) -> Policy:
    """Return one file's policy, or raise `Mistake`.

    `earlier` holds the rules of other files, whose names must not be used again.
    """
    if not isinstance(document, dict):
        raise Mistake(say("policy_needs_keys"))
    names = {rule.name for rule in earlier}
    found = fields.read(
        document,
        {
            "allowed_tools": fields.many(partial(_tool_grant, tools), empty=True),
            "allowed_services": fields.many(_service_grant, empty=True),
            "hidden_entities": fields.many(fields.entity_glob, empty=True),
            "rules": fields.many(partial(_rule, tools, names), empty=True),
            "version": fields.version,
        },
    )
    found.pop("version", None)
    return Policy(**found)


def _tool(tools: ToolInputs, value: Any) -> str:
    name = fields.text(value).lower()
    if not any(matches(tool, [name]) for tool in tools):
        fix = did_you_mean(name, tools)
        if not fix:
            fix = " " + say("tools_are", tools=", ".join(tools))
        raise vol.Invalid(say("unknown_tool", fix=fix))
    return name


def _data_pins(value: Any) -> Pins:
    # Any key is taken. If it is no mapping, the error gives this key as an example.
    keys = value if isinstance(value, dict) else ["brightness_pct"]
    return _pins(dict.fromkeys(keys, _VALUES), value)


def _pins(known: Mapping[str, fields.Validator], value: Any) -> Pins:
    pins = fields.read(value, known)
    # A pin that was left blank must not come to mean that anything goes.
    if not pins or len(pins) < len(value):
        raise vol.Invalid(say("has_blank_key"))
    return pins


def _no_blanks(entry: Any) -> None:
    if not isinstance(entry, dict):
        return
    for key, value in entry.items():
        if value is None:
            raise Mistake(say("blank_key"), [key])


def _tool_grant(tools: ToolInputs, entry: Any) -> Grant:
    if isinstance(entry, str):
        return Grant(_tool(tools, entry))
    _no_blanks(entry)
    # It is read twice, since the tool decides which keys its input may have.
    known: _Known = {"tool": partial(_tool, tools), "input": lambda value: value}
    name = fields.read(entry, known, "tool")["tool"]
    keys = [key for tool in tools if matches(tool, [name]) for key in tools[tool]]
    known["input"] = partial(_pins, dict.fromkeys(keys, _VALUES))
    return Grant(name, fields.read(entry, known).get("input"))


def _service_grant(entry: Any) -> Grant:
    if isinstance(entry, str):
        return Grant(fields.service_glob(entry))
    _no_blanks(entry)
    known: _Known = {
        "service": fields.service_glob,
        "target": partial(_pins, _TARGET),
        "data": _data_pins,
    }
    found = fields.read(entry, known, "service")
    return Grant(found["service"], pins=found.get("data"), target=found.get("target"))


def _action(tools: ToolInputs, value: Any) -> str:
    if "." in fields.text(value):
        return str(fields.service_glob(value))
    return _tool(tools, value)


def _date(text: str) -> date:
    # 01/02/2027 is refused: it is February to some and January to others.
    for form in ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return date.strptime(" ".join(re.findall(r"\w+", text)), form)
    raise ValueError(say("must_be_date"))


def _rule(tools: ToolInputs, names: set[str], entry: Any) -> Rule:
    inputs = sorted({key for keys in tools.values() for key in keys})
    action = {"name": (), "input": inputs, "entities": (), "scope": (), "is_fixed": ()}
    vocabulary = {**COMMON, "action": action}
    known = {
        "name": fields.pattern(r"[^\n]{1,64}", "shape_rule_name"),
        "actions": fields.many(partial(_action, tools)),
        "verdict": lambda value: Verdict(fields.choice(*Verdict)(value)),
        "when": fields.parsed(lambda text: Expression.parse(text, vocabulary)),
        "expires_seconds": fields.whole(1, fields.WEEK),
        "dry_run_until": fields.parsed(_date),
        "stops_critical_alerts": fields.boolean,
    }
    _no_blanks(entry)
    rule = Rule(**fields.read(entry, known, "name", "actions", "verdict"))
    if rule.name in names:
        raise Mistake(say("name_of_rule_used"), ["name"])
    names.add(rule.name)
    return rule
