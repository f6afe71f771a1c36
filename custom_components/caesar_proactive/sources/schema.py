"""Make triggers of plain data. One bad trigger leaves the others working."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
import re
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant

from ..config import fields
from ..config.fields import Mistake
from ..policy.expression_check import COMMON
from ..policy.expressions import Expression
from ..util.clock import Daily, QuietHours, Window
from ..util.words import say
from . import calls, conditions, people
from .base import Alert, Escalation, Source, Trigger
from .event import BusEvent
from .manual import Manual
from .moment import Moment
from .native import Native
from .schedule import Schedule
from .state import StateChange
from .webhook import Webhook

SOURCES: tuple[type[Source], ...] = (
    Schedule,
    Moment,
    Webhook,
    BusEvent,
    StateChange,
    Native,
    Manual,
)
MAX_TRIGGERS = 2000
MAX_STEPS = 10
MAX_CAMERAS = 4
ALARM_RING_SECONDS = 300
_SHORTEST_RING = 15
PLACEHOLDER = re.compile(r"{(name|area|state|time|(?:body|event)(?:\.[\w -]+)*)}")
_TEMPLATE_LIKE = re.compile(r"{{|{%|{\s*[\w.]+\s*}|{\s*(body|event)\b")

# Keys that are pasted from automations, and the hint that says what to write here.
_HINTS = {
    "for": "hint_for",
    "weekday": "hint_at",
    "hours": "hint_minutes",
    "minutes": "hint_minutes",
    "after": "hint_after",
    "before": "hint_after",
    "event_data": "hint_event_data",
    "value_template": "hint_template",
    "not_to": "hint_not_to",
    "not_from": "hint_not_to",
    "state": "hint_state",
    "alias": "hint_alias",
    "description": "hint_alias",
    "platform": "hint_platform",
    "attribute": "hint_platform",
    "action": "hint_action",
    "service": "hint_action",
    "device_id": "hint_target",
    "area_id": "hint_target",
    "target": "hint_target",
    "webhook_id": "hint_webhook_id",
    "mode": "hint_mode",
    "max": "hint_mode",
    "initial_state": "hint_initial_state",
}
_WORK_KEYS = {"prompt", "actions"}
_LISTS = ("triggers", "schedules")
_EXPRESSION_NAMES = {**COMMON, "event": ..., "body": ...}


def _alert_text(limit: int) -> fields.Validator:
    def validate(value: Any) -> str:
        text: str = fields.sized(limit)(value)
        if _TEMPLATE_LIKE.search(PLACEHOLDER.sub("_", text)):
            raise vol.Invalid(say("only_placeholders"))
        return text

    return validate


_ALERT = {
    "message": _alert_text(4000),
    "title": _alert_text(200),
    "priority": fields.whole(1, 5),
    "send": fields.choice("first", "on_failure", "unless_told"),
    "recovered": _alert_text(4000),
    "clear": fields.boolean,
    "buttons": calls.buttons,
}
_RECIPIENTS = fields.many(fields.recipient)
_STEP = {"after_seconds": fields.whole(1, 86_399), "recipients": _RECIPIENTS}


def _escalation(value: Any) -> tuple[Escalation, ...]:
    read = fields.many(lambda one: fields.read(one, _STEP, "after_seconds"), empty=True)
    steps = [Escalation(**one) for one in read(value)]
    if len(steps) > MAX_STEPS:
        raise vol.Invalid(say("too_many_steps", limit=MAX_STEPS))
    return tuple(sorted(steps, key=lambda step: step.after_seconds))


def _alert(value: Any) -> Alert | bool:
    """Accept an alert, or whether code is to write one."""
    if not isinstance(value, dict):
        with suppress(vol.Invalid):
            return fields.boolean(value)
    return Alert(**fields.read(value, _ALERT, "message"))


def _ring_seconds(value: Any) -> int:
    seconds: int = fields.whole(0, 86_399)(value)
    if 0 < seconds < _SHORTEST_RING:
        raise vol.Invalid(say("ring_too_short", limit=_SHORTEST_RING))
    return seconds


def _cameras(value: Any) -> tuple[str, ...]:
    camera = fields.pattern(r"(camera|image)\.\w+", "shape_camera", lower=True)
    found = fields.many(camera, empty=True)(value)
    if len(found) > MAX_CAMERAS:
        raise vol.Invalid(say("too_many_entries", limit=MAX_CAMERAS))
    return tuple(dict.fromkeys(found))


_EXPRESSION = fields.parsed(lambda text: Expression.parse(text, _EXPRESSION_NAMES))

_PROMPT = fields.sized(16 * 1024)
ID = fields.pattern(
    r"(?!proactive$)(?=.{1,64}$)[a-z0-9]+(_[a-z0-9]+)*",
    "shape_id",
    lower=True,
)
_KEYS: dict[str, fields.Validator] = {
    "id": ID,
    "prompt": _PROMPT,
    "remember": fields.boolean,
    "priority": fields.whole(1, 5),
    "enabled": fields.boolean,
    "once": fields.boolean,
    "name": fields.pattern(r"[^\n]{1,100}", "shape_name"),
    "model": fields.sized(200),
    "click": fields.pattern(
        r"(?i)(?:[a-z][a-z0-9+.-]*:|/(?![/\\]))\S{1,1000}", "shape_url"
    ),
    "max_runtime_seconds": fields.whole(1, 3600),
    "cooldown_seconds": fields.whole(0, fields.WEEK),
    "cooldown_after": fields.choice("fire", "notify"),
    "cooldown_key": _EXPRESSION,
    "max_runs_per_day": fields.whole(1, 100_000),
    "when": _EXPRESSION,
    "allowed_services": fields.many(fields.service_glob, empty=True),
    "critical": fields.boolean,
    "recipients": _RECIPIENTS,
    "escalate": _escalation,
    "group_seconds": fields.whole(0, 1800),
    "conditions": fields.many(fields.typed, empty=True),
    "condition": fields.many(fields.typed, empty=True),
    "cameras": _cameras,
    "alert": _alert,
    "actions": calls.actions,
    "ring_seconds": _ring_seconds,
    "digest": fields.parsed(Daily.parse_time),
}
_SOURCE_KEYS = {
    "kind": fields.choice(*dict.fromkeys(source.kind for source in SOURCES)),
    **{key: valid for source in SOURCES for key, valid in source.keys.items()},
}
_FILE: dict[str, fields.Validator] = {
    "triggers": fields.entries,
    "schedules": fields.entries,
    "version": fields.version,
    "timezone": fields.zone,
    "instructions": _PROMPT,
    "quiet_hours": fields.parsed(Window.parse),
    "people": people.read,
}


@dataclass(frozen=True, slots=True)
class TriggerFile:
    """The triggers that loaded, and what kept the others out."""

    triggers: dict[str, Trigger] = field(default_factory=dict)
    mistakes: list[tuple[str, Mistake]] = field(default_factory=list)
    """Each with its trigger's id, or else its number."""
    ids: set[str] = field(default_factory=set)
    """The ids in the file, those of bad triggers too."""
    entries: dict[str, Any] = field(default_factory=dict)
    """Each trigger as it was written."""
    failed: dict[str, Any] = field(default_factory=dict)
    """Each entry that has a mistake as it was written, by its id or number."""
    top: dict[str, Any] = field(default_factory=dict)
    """The keys that hold for the whole file."""
    people: dict[str, QuietHours | None] = field(default_factory=dict)
    """The quiet hours of those who have their own. They hold for every file."""
    people_mistakes: list[Mistake] = field(default_factory=list)


def parse(document: Any, defaults: Mapping[str, Any] | None = None) -> TriggerFile:
    """Return a file's triggers; raise `Mistake` if none of it can be used."""
    top = fields.read(document, _FILE) if isinstance(document, dict) else {}
    windows, people_mistakes = top.pop("people", ({}, []))
    top = {**(defaults or {}), **top}
    if not (isinstance(document, dict) and document.keys() & {*_LISTS, "people"}):
        raise Mistake(say("no_triggers_key"))
    entries = _entries(top)
    found = TriggerFile(top={k: v for k, v in top.items() if k not in _LISTS})
    found.people_mistakes.extend(people_mistakes)
    for person, window in windows.items():
        found.people[person] = quiet_hours(top | {"quiet_hours": window})
    for position, (path, entry) in enumerate(entries, 1):
        try:
            label = ID(entry["id"])
            found.ids.add(label)
        except vol.Invalid, KeyError, TypeError:
            label = say("entry_number", position=position)
        try:
            trigger = parse_trigger(entry, top)
            if trigger.id in found.triggers:
                raise Mistake(say("id_used"), ["id"])
            found.triggers[trigger.id] = trigger
            found.entries[trigger.id] = entry
        except Mistake as err:
            found.failed[label] = entry
            found.mistakes.append((label, Mistake(err.msg, [*path, *err.path])))
    return found


def _entries(top: dict[str, Any]) -> list[tuple[list[Any], Any]]:
    """Return each trigger as it was written, with its path in the file."""
    entries: list[tuple[list[Any], Any]] = []
    for key in _LISTS:
        for index, entry in enumerate(top.get(key, ())):
            entries.append(([key, index], entry))
    if len(entries) > MAX_TRIGGERS:
        path, _ = entries[MAX_TRIGGERS]
        raise Mistake(say("too_many_triggers", limit=f"{MAX_TRIGGERS:,}"), path)
    return entries


def parse_trigger(entry: Any, top: dict[str, Any]) -> Trigger:
    """Return one trigger, whose source's keys are flat or under `source`."""
    if not isinstance(entry, dict):
        raise Mistake(say("trigger_needs_keys"))
    nested = entry.get("source", {})
    if not isinstance(nested, dict):
        raise Mistake(say("source_once"), ["source"])
    flat = {key: value for key, value in entry.items() if key != "source"}
    try:
        values = _read_keys(flat, nested)
        source_values = {key: values.pop(key) for key in _SOURCE_KEYS if key in values}
        zone = source_values.pop("timezone", top.get("timezone"))
        source = _source(source_values, zone)
    except Mistake as err:
        if err.path and err.path[0] in nested:
            err.prepend(["source"])
        raise
    values["instructions"] = top.get("instructions")
    values["quiet_hours"] = quiet_hours(top)
    return _with_defaults(source, values, zone)


def _read_keys(flat: dict[str, Any], nested: dict[str, Any]) -> dict[str, Any]:
    """Validate a trigger's own keys and those under its `source`, as one mapping."""
    if twice := flat.keys() & nested.keys():
        key = min(twice)
        raise Mistake(say("given_twice", key=key), [key])
    if isinstance(flat.get("trigger"), str):
        hint = say("hint_platform")
        raise Mistake(say("automation_key", key="trigger", hint=hint), ["trigger"])
    given = flat | nested
    for key in given:
        if key in _HINTS:
            raise Mistake(say("automation_key", key=key, hint=say(_HINTS[key])), [key])
    values = fields.read(given, _KEYS | _SOURCE_KEYS, "id")
    if "condition" in values:
        values["conditions"] = values.pop("condition") + values.get("conditions", ())
    return values


def _with_defaults(
    source: Source, values: dict[str, Any], zone: tzinfo | None
) -> Trigger:
    values.setdefault("name", values["id"].replace("_", " ").capitalize())
    values.setdefault("max_runs_per_day", 1000 if values.get("critical") else 300)
    if isinstance(values.get("alert"), bool):
        values["has_default_alert"] = values.pop("alert")
    if not (values.get("has_default_alert", True) or values.keys() & _WORK_KEYS):
        raise Mistake(say("does_nothing"), ["alert"])
    if source.is_one_moment:
        values["once"] = True
    if digest_time := values.get("digest"):
        values["digest"] = Daily(digest_time, str(zone) if zone else None)
    if values.get("critical"):
        if digest_time:
            raise Mistake(say("digest_of_alarm"), ["digest"])
        values.setdefault("ring_seconds", ALARM_RING_SECONDS)
        source = source.for_alarm()
    return Trigger(source=source, **values)


async def check(hass: HomeAssistant, trigger: Trigger) -> None:
    """Raise `Mistake` if Home Assistant refuses a block that is written for it."""
    await trigger.source.check(hass)
    conditions.refuse_strangers(trigger.conditions, trigger.source)
    await conditions.validated(hass, trigger.conditions)


def quiet_hours(top: dict[str, Any]) -> QuietHours | None:
    """Return a file's quiet hours."""
    window = top.get("quiet_hours")
    return QuietHours(window, top.get("timezone")) if window else None


def _source(values: dict[str, Any], zone: tzinfo | None) -> Source:
    """Return the first kind of source that these keys describe."""
    named = values.pop("kind", None)
    kinds = [source for source in SOURCES if named in (None, source.kind)]
    for kind in kinds:
        has_needed_key = not values.keys().isdisjoint(kind.needs)
        # Every key of a source that watches entities has a default.
        name_is_enough = named and kind.watches_entities
        if not (has_needed_key or name_is_enough):
            continue
        for key in values:
            if key not in kind.keys:
                raise Mistake(say("key_of_other_kind", key=key, kind=kind.kind), [key])
        zoned = {"timezone": zone} if zone and "timezone" in kind.keys else {}
        if source := kind.build(values | zoned):
            return source
    fix = ", ".join(dict.fromkeys(key for kind in kinds for key in kind.needs))
    raise Mistake(say("nothing_starts", fix=fix), ["kind"])
