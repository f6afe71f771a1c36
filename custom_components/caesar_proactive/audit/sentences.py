"""What the logbook says of each audit event.

Every user can read it, so no sentence holds a body, a state or a model's words.
"""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import HomeAssistant

from ..util.text import clamp
from ..util.words import knows, say, some

# Housekeeping that comes with each restart or each push.
SILENT = (
    "notify.delivered",
    *("trigger.scheduled", "trigger.subscribed"),
    *("ha.subscription.opened", "ha.subscription.closed"),
)
_WITHOUT_MODEL = ("alerted", "blocked")


def why(reason: str) -> str:
    """Return the words for a code, such as a skip's. Other text is words already."""
    return say(key) if knows(key := f"reason_{reason}") else reason


def rule_words(rule: str) -> str:
    """Return why a call was denied."""
    return (
        say(key)
        if knows(key := f"rule_{rule.replace('.', '_')}")
        else say("by_rule", rule=rule)
    )


def sentence(hass: HomeAssistant, kind: str, payload: Mapping[str, Any]) -> str | None:
    """Return what follows the trigger's name, unless it is not worth a line."""
    if kind in SILENT or _says_nothing_new(kind, payload):
        return None
    entity = hass.states.get(payload.get("entity_id") or "")
    key = f"log_{kind.replace('.', '_')}"
    # These name the model, which a run need not have.
    if payload.get("prompt") == "":
        key = "log_trigger_started"
    elif payload.get("model_calls") == 0 and payload.get("status") in _WITHOUT_MODEL:
        key = "log_trigger_ended"
    variants = [payload.get(one) for one in ("status", "delivery", "rule", "tool")]
    variants += [entity and "entity", payload.get("source_kind"), payload.get("reason")]
    name = payload.get("user") or (kind.startswith("incident") and payload.get("by"))
    text = say(
        next((f"{key}_{one}" for one in variants if knows(f"{key}_{one}")), key),
        entity=entity and clamp(entity.name, 80),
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


def _says_nothing_new(kind: str, payload: Mapping[str, Any]) -> bool:
    if kind == "tool.called":
        # The next line says whom it reached.
        return bool(payload["tool"] == "notify" and payload["rule"] != "alert")
    if kind == "trigger.completed":
        return bool(payload["status"] == "answered" and not payload["model_calls"])
    if kind == "incident.opened":
        return not payload["critical"]
    return kind == "incident.closed" and payload["reason"] != "recovered"


def _call(hass: HomeAssistant, payload: Mapping[str, Any]) -> str:
    given = payload.get("input") or {}
    if payload["tool"] != "call_service":
        return say(f"tool_{payload['tool']}")
    service, target = given["service"], given["target"].get("entity_id")
    if not hass.services.has_service(*service.split(".")):
        service = say("call_unknown")
    ids = map(str, target if isinstance(target, list) else [target])
    names = [clamp(state.name, 80) for state in map(hass.states.get, ids) if state]
    call = say("call_on", call=service, names=some(names)) if names else service
    return say("tool_call_service", call=call)
