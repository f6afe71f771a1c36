"""Read triggers.yaml. One bad trigger leaves the others working."""

from dataclasses import dataclass, field, fields as dataclass_fields
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import voluptuous as vol

from homeassistant.const import EVENT_STATE_REPORTED

from .. import fields
from ..clock import Cron, Window
from ..const import EVENT_AUDIT
from ..errors import FileError, Problem
from ..text import did_you_mean
from ..yaml_files import Section
from .model import HaEvent, Schedule, Source, Trigger, Webhook

MAX_TRIGGERS = 2000
MAX_PROMPT_BYTES = 16 * 1024


@dataclass(frozen=True, slots=True)
class TriggerFile:
    """The triggers that loaded, and what kept the others out."""

    triggers: dict[str, Trigger] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    legacy_key: bool = False


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(value: Any) -> ZoneInfo:
    names = _zone_names()
    if (name := fields.text(value).lower().replace(" ", "_")) not in names:
        hint = did_you_mean(name, names.values())
        raise vol.Invalid(f"must be an IANA zone such as Europe/Berlin.{hint}")
    return ZoneInfo(names[name])


def _event_type(value: Any) -> str:
    name: str = fields.sized(64)(value)
    if name in ("*", EVENT_AUDIT, EVENT_STATE_REPORTED):
        raise vol.Invalid("would fire without end. Name another event.")
    return name


def _state(value: Any) -> str:
    return fields.text(value).casefold()


_ID = fields.pattern(
    r"(?!proactive$)(?=.{1,64}$)[a-z0-9]+(_[a-z0-9]+)*",
    "up to 64 lower-case letters, digits and single underscores, and not proactive",
)
_COMMON: dict[str, fields.Validator] = {
    "id": _ID,
    "prompt": fields.sized(MAX_PROMPT_BYTES),
    "enabled": fields.boolean,
    "model": fields.sized(200),
    "max_runtime_seconds": fields.whole(1, 3600),
    "cooldown_seconds": fields.whole(0, fields.WEEK),
    "allowed_services": fields.many(fields.service_glob, empty=True),
}
_SOURCE: dict[str, fields.Validator] = {
    "kind": fields.choice("schedule", "ha_event", "webhook"),
    "cron": fields.parsed(Cron.parse),
    "timezone": _zone,
    "event_type": _event_type,
    "entity_id": fields.many(fields.entity_glob),
    "to": fields.many(_state),
    "time_window": fields.parsed(Window.parse),
    "bearer_token": fields.pattern(
        r"[!-~]{32,}", "at least 32 characters, with no spaces or accents"
    ),
}
# Each kind of source, with the keys of which it needs at least one.
_KINDS: dict[type[Source], tuple[str, ...]] = {
    Schedule: ("cron",),
    Webhook: ("bearer_token",),
    HaEvent: ("event_type", "entity_id"),
}
_FILE: dict[str, fields.Validator] = {
    "triggers": fields.entries,
    "schedules": fields.entries,
    "version": fields.version,
    "timezone": _zone,
    "instructions": fields.sized(MAX_PROMPT_BYTES),
}


def parse(document: Any, file: str) -> TriggerFile:
    """Return the file's triggers; raise `FileError` if none of it can be used."""
    if not isinstance(document, Section):
        raise FileError(1, "The file must have a triggers: key. For none, use [].")
    top = fields.read(document, _FILE)
    entries = top.get("triggers", []) + top.get("schedules", [])
    if len(entries) > MAX_TRIGGERS:
        raise FileError(0, f"Over the limit of {MAX_TRIGGERS:,} triggers.")
    found = TriggerFile(legacy_key="schedules" in top)
    for position, entry in enumerate(entries, 1):
        try:
            trigger = _trigger(entry, top)
            if first := found.triggers.get(trigger.id):
                raise FileError(
                    entry.lines["id"],
                    f"id is already used on line {first.line}. Choose another.",
                )
            found.triggers[trigger.id] = trigger
        except FileError as err:
            subject = f"trigger {_label(entry, position)}"
            found.problems.append(Problem(file, err.line, str(err), subject))
    return found


def _label(entry: Any, position: int) -> str:
    try:
        return str(_ID(entry["id"]))
    except vol.Invalid, KeyError, TypeError:
        return f"number {position}"


def _trigger(entry: Any, top: dict[str, Any]) -> Trigger:
    if not isinstance(entry, Section):
        raise FileError(0, "A trigger needs keys such as id: and prompt:.")
    flat = _flatten(entry)
    values = fields.read(flat, _COMMON | _SOURCE, "id", "prompt")
    own = {key: values.pop(key) for key in _SOURCE if key in values}
    values.setdefault("name", values["id"].replace("_", " ").capitalize())
    return Trigger(
        source=_source(own, flat, top.get("timezone")),
        instructions=top.get("instructions"),
        line=entry.line,
        **values,
    )


def _flatten(entry: Section) -> Section:
    """Lift the keys of a nested `source`, so that both forms are read alike."""
    flat = Section(entry.line)
    for key, value in entry.items():
        if key != "source":
            flat.put(key, value, entry.lines[key])
        elif isinstance(value, Section):
            for inner, item in value.items():
                flat.put(inner, item, value.lines[inner])
        else:
            raise FileError(entry.lines[key], "source must be given once, with keys.")
    return flat


def _source(values: dict[str, Any], flat: Section, zone: ZoneInfo | None) -> Source:
    named = values.pop("kind", None)
    for kind, needs in _KINDS.items():
        if named in (None, kind.kind) and any(key in values for key in needs):
            break
        if named == kind.kind == HaEvent.kind:
            break
    else:
        keys = (
            key for k, ks in _KINDS.items() if named in (None, k.kind) for key in ks
        )
        raise FileError(flat.line, f"Nothing starts it. Add one of: {', '.join(keys)}.")
    allowed = {item.name for item in dataclass_fields(kind)}
    zone = values.pop("timezone", zone)
    for key in values:
        if key not in allowed:
            raise FileError(
                flat.lines[key],
                f"{key} does not apply to a {kind.kind} trigger. "
                "Remove it, or make two triggers.",
            )
    if zone and "timezone" in allowed:
        values["timezone"] = zone
    return kind(**values)
