"""Read the calls that the owner writes into a trigger: its actions and its buttons."""

from typing import Any

import voluptuous as vol

from homeassistant.const import ENTITY_MATCH_ALL
from homeassistant.core import valid_entity_id
from homeassistant.helpers.json import json_dumps

from ..config import fields
from ..config.fields import Mistake
from ..policy.targets import TARGET_KEYS
from ..util.text import holds_template
from ..util.words import say
from .base import FixedCall

MAX_ACTIONS = 10
MAX_BUTTONS = 2
_MAX_BYTES = 8 * 1024
_SCRIPT_KEYS = {
    *("delay", "wait_template", "wait_for_trigger", "choose", "if", "repeat", "stop"),
    *("parallel", "sequence", "condition", "variables", "event", "response_variable"),
    *("data_template", "service_template"),
}
_ACTION = fields.pattern(r"[a-z0-9_]+\.[a-z0-9_]+", "shape_action", lower=True)


def _entity_ids(value: Any) -> tuple[str, ...]:
    texts = fields.many(fields.text)(value)
    ids: list[str] = []
    for text in texts:
        ids.extend(part.strip().lower() for part in text.split(","))
    if not all(valid_entity_id(one) or one == ENTITY_MATCH_ALL for one in ids):
        raise vol.Invalid(say("must_be", expected=say("shape_whole_ids")))
    return tuple(ids)


_TARGET = dict.fromkeys(TARGET_KEYS, fields.many(fields.text)) | {
    "entity_id": _entity_ids
}


def _target(value: Any) -> dict[str, list[str]]:
    return {key: list(ids) for key, ids in fields.read(value or {}, _TARGET).items()}


def _data(value: Any) -> Any:
    if value == "":
        return {}
    if not isinstance(value, dict):
        raise vol.Invalid(say("must_hold_keys", known="message"))
    return fields.typed(value)


_KEYS: dict[str, fields.Validator] = {
    "action": _ACTION,
    "target": _target,
    "data": _data,
    # Automations may have these, so a call that is pasted from one does too.
    "service": _ACTION,
    "entity_id": _entity_ids,
    "enabled": fields.boolean,
    "alias": fields.text,
    "metadata": fields.typed,
    "continue_on_error": fields.boolean,
}
_BUTTON_KEYS = {"title": fields.pattern(r"[^\n]{1,40}", "shape_button_title")} | _KEYS


def actions(value: Any) -> tuple[FixedCall, ...]:
    """Accept a trigger's `actions`."""
    return _calls(value, _KEYS, MAX_ACTIONS)


def buttons(value: Any) -> tuple[FixedCall, ...]:
    """Accept an alert's `buttons`."""
    return _calls(value, _BUTTON_KEYS, MAX_BUTTONS)


def _calls(
    value: Any, keys: dict[str, fields.Validator], limit: int
) -> tuple[FixedCall, ...]:
    if isinstance(value, list) and len(value) > limit:
        raise vol.Invalid(say("too_many_entries", limit=limit))
    found = fields.many(lambda one: _call(one, keys), empty=True)(value)
    return tuple(filter(None, found))


def _call(entry: Any, keys: dict[str, fields.Validator]) -> FixedCall | None:
    """Return one call, or None if it is disabled."""
    if isinstance(entry, dict):
        _refuse_scripts(entry)
    required = ["title"] if "title" in keys else []
    values = fields.read(entry, keys, *required)
    if not (action := values.get("action") or values.get("service")):
        raise Mistake(say("key_missing", key="action"), ["action"])
    if not values.get("enabled", True):
        return None
    target = values.get("target", {})
    if "entity_id" in values:
        target["entity_id"] = [*target.get("entity_id", ()), *values["entity_id"]]
    return FixedCall(
        action=action,
        target=target,
        data=values.get("data", {}),
        title=values.get("title", ""),
    )


def _refuse_scripts(entry: dict[str, Any]) -> None:
    """Raise `Mistake` for what an automation can do, and a plain call cannot."""
    if "device_id" in entry and "domain" in entry:
        raise Mistake(say("call_is_device_action"), ["device_id"])
    for key, value in entry.items():
        if key in _SCRIPT_KEYS:
            raise Mistake(say("call_needs_script", key=key), [key])
        try:
            text = json_dumps(fields.typed(value))
        except (vol.Invalid, TypeError) as err:
            reason = getattr(err, "msg", say("must_be_text"))
            raise Mistake(f"{key} {reason}", [key, *getattr(err, "path", ())]) from None
        if holds_template(text):
            raise Mistake(say("call_has_template", key=key), [key])
        if len(text.encode()) > _MAX_BYTES:
            raise Mistake(f"{key} {say('too_long', limit=f'{_MAX_BYTES:,}')}", [key])
