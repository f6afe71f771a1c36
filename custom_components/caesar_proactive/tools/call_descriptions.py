"""Describe calls for people, without using any text that the model wrote."""

import re
from typing import Any

from ..audit.record import Denial, Step
from ..audit.sentences import rule_words
from ..brains.reply import ACT, NOTIFY, Call
from ..util.text import truncate
from ..util.words import say, some
from .base import Result, Status
from .home import Home

MALFORMED = "malformed"
"""Stands for the tool of a call that could not be read."""
_MAX_SHOWN = 8
_MAX_STORED_ENTITIES = 100
_STEP_KINDS = {ACT: "action", NOTIFY: "message", MALFORMED: "message"}
_DRY_RUN_KEYS = {
    Status.DONE: "result_would_allow",
    Status.PENDING: "result_would_require_confirm",
}
_SECRET_KEY = re.compile(r"code|pin|password|token")


def describe(home: Home, call: Call, entities: list[str]) -> str:
    """Return what a call would do."""
    if call.tool != ACT:
        return say("call_tool", what=say(f"tool_{call.tool}"))
    service = call.input["service"]
    if not home.has_service(service):
        return say("call_unknown")
    return home.action(service, entities)


def describe_exactly(home: Home, call: Call, entities: list[str]) -> str:
    """Return what a call would do, with the settings that are not free text."""
    words = describe(home, call, entities)
    if call.tool != ACT or not call.input["data"]:
        return words
    service = call.input["service"]
    known = home.vocabulary(service, entities)
    settings = [
        _setting(key, home.setting(service, key), value, known)
        for key, value in call.input["data"].items()
    ]
    return say("call_with", call=words, settings=some(settings))


def step_of(home: Home, result: Result, *, dry_run: bool = False) -> Step:
    """Return what became of a call. One that could not be judged has no words."""
    kind = _STEP_KINDS.get(result.call.tool, "read")
    step = Step(status=result.status, kind=kind, words="")
    if result.decision:
        step["words"] = _report(home, result, result.decision.rule)
    if dry_run and result.is_action and (key := _DRY_RUN_KEYS.get(result.status)):
        call = describe_exactly(home, result.call, result.entities)
        step["words"] = say(key, call=call)
    if result.status is Status.DENIED and result.decision:
        step["denial"] = Denial(
            rule=result.decision.rule,
            tool=result.call.tool,
            service=result.call.input.get("service"),
            entities=result.entities[:_MAX_STORED_ENTITIES],
        )
    if result.approval_id:
        step["approval_id"] = result.approval_id
    if result.status is Status.FAILED:
        step["cause"] = truncate(result.text, 300)
    return step


def localized(home: Home, step: Step) -> Step:
    """Return a step, with its denial worded in the language that is spoken now."""
    if step["status"] != Status.DENIED or not (denial := step.get("denial")):
        return step
    call = Call(denial["tool"], {"service": denial["service"]})
    words = _denied(home, call, denial["entities"], denial["rule"])
    return step | {"words": words}


def _denied(home: Home, call: Call, entities: list[str], rule: str) -> str:
    return say(
        "step_denied", rule=rule_words(rule), call=describe(home, call, entities)
    )


def _report(home: Home, result: Result, rule: str) -> str:
    if result.status is Status.DENIED:
        return _denied(home, result.call, result.entities, rule)
    call = describe_exactly(home, result.call, result.entities)
    line = say(f"step_{result.status}", call=call)
    if not result.is_action or result.status is Status.PENDING:
        return line
    states = [
        say("step_state", name=home.name(one.entity_id), state=home.in_sentence(one))
        for one in filter(None, map(home.get, result.entities))
    ]
    return f"{line} {say('step_now', states=some(states))}" if states else line


def _setting(key: str, name: str, value: Any, known: set[str]) -> str:
    """Show numbers and the home's own words: a model can spell prose in any others."""
    if key not in known:
        return say("call_other_setting")
    values = value if isinstance(value, list) else [value]
    simple = len(values) <= _MAX_SHOWN and all(
        isinstance(one, int | float) or str(one) in known for one in values
    )
    if simple and not _SECRET_KEY.search(key):
        return f"{name} {'/'.join(map(str, values))}"
    return say("call_hidden_setting", key=name)
