"""What the logbook says of each audit event.

Every user can read it, so no sentence holds a body, a state or a model's words.
"""

from collections.abc import Mapping
import re
from typing import Any

from homeassistant.core import HomeAssistant

from ..util.actions import RUNNABLE, action_on
from ..util.text import truncate
from ..util.words import every, knows, say

# Housekeeping that comes with each restart, and steps that another line stands for.
SILENT = (
    *("trigger.scheduled", "trigger.subscribed"),
    *("ha.subscription.opened", "ha.subscription.closed"),
    *("notify.called", "notify.delivered", "incident.opened", "webhook.received"),
)
# A run that ends so has a line for its message, its action or its question.
_TOLD_ENDINGS = (
    "notified",
    "handed_over",
    "acted",
    "running",
    "pending",
    "failed",
    "answered",
)
_ENDINGS_THAT_NAME_THE_MODEL = ("alerted", "blocked")
_EDITORS_LIMIT = re.compile(r".+-only-\d+")


def why(reason: str) -> str:
    """Return the words for a code, such as a skip's. Other text is words already."""
    key = f"reason_{reason}"
    return say(key) if knows(key) else reason


def rule_words(rule: str) -> str:
    """Return why a call was denied. Only a rule that the owner has named is named."""
    if _EDITORS_LIMIT.fullmatch(rule):
        return say("rule_other_device")
    key = f"rule_{rule.replace('.', '_')}"
    return say(key) if knows(key) else say("by_rule", rule=rule)


def deed(hass: HomeAssistant, service: str, entity_ids: list[str]) -> str:
    """Return the line for an action that has been done, such as "closed Mains"."""
    domain, _, name = service.partition(".")
    names = _names(hass, entity_ids)
    key = f"log_did_{name.removesuffix(f'_{domain}')}"
    if names and knows(key) and domain not in RUNNABLE:
        return say(key, names=every(names))
    return say("log_ran", call=action_on(hass, service, names))


def sentence(hass: HomeAssistant, kind: str, payload: Mapping[str, Any]) -> str | None:
    """Return what follows the trigger's name, unless it is not worth a line."""
    if kind in SILENT or _says_nothing_new(kind, payload):
        return None
    entity = hass.states.get(payload.get("entity_id") or "")
    name = payload.get("user")
    if kind.startswith("incident"):
        name = payload.get("by")
    text = say(
        _key(kind, payload, has_entity=entity is not None),
        entity=entity and truncate(entity.name, 80),
        call=_call(hass, payload) if "tool" in payload else "",
        rule=rule_words(payload.get("rule", "")),
        reason=why(payload.get("error") or payload.get("reason") or ""),
        name=name or say("somebody_lower"),
        recipient=payload.get("recipient"),
        count=payload.get("count", 0),
        button=payload.get("button"),
    )
    if kind != "trigger.suppressed" and payload.get("count", 1) > 1:
        return say("log_times", text=text, count=payload["count"])
    return text


def _key(kind: str, payload: Mapping[str, Any], *, has_entity: bool) -> str:
    """Return the most exact sentence that there is for an event."""
    stem = f"log_{kind.replace('.', '_')}"
    if payload.get("prompt") == "":
        stem = "log_trigger_started"
    details = [
        payload.get("status"),
        "entity" if has_entity else None,
        payload.get("source_kind"),
        payload.get("reason"),
    ]
    return next(filter(knows, (f"{stem}_{detail}" for detail in details)), stem)


def _says_nothing_new(kind: str, payload: Mapping[str, Any]) -> bool:
    if kind == "tool.called":
        # Their lines come once they have reached somebody, or been done.
        return payload["tool"] in ("notify", "call_service")
    if kind == "trigger.completed":
        if payload["status"] in _ENDINGS_THAT_NAME_THE_MODEL:
            return not payload["model_calls"]
        return payload["status"] in _TOLD_ENDINGS
    return kind == "incident.closed" and payload["reason"] != "recovered"


def _call(hass: HomeAssistant, payload: Mapping[str, Any]) -> str:
    if payload["tool"] != "call_service":
        return say(f"tool_{payload['tool']}")
    service = payload["input"]["service"]
    if not hass.services.has_service(*service.split(".")):
        return say("tool_call_service", call=say("call_unknown"))
    target = payload["input"]["target"].get("entity_id")
    names = _names(hass, target if isinstance(target, list) else [target])
    return say("tool_call_service", call=action_on(hass, service, names))


def _names(hass: HomeAssistant, entity_ids: list[Any]) -> list[str]:
    states = (hass.states.get(str(entity_id)) for entity_id in entity_ids)
    return [truncate(state.name, 80) for state in states if state]
