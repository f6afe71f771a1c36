"""Read triggers.yaml. One bad trigger leaves the others working."""

from dataclasses import dataclass, field, fields as dataclass_fields
import math
from typing import Any
from zoneinfo import ZoneInfo

import voluptuous as vol

from .. import fields
from ..errors import FileError, Problem
from ..yaml_files import Section
from . import keys
from .model import HaEvent, Schedule, Source, Trigger, Webhook

MAX_TRIGGERS = 2000


@dataclass(frozen=True, slots=True)
class TriggerFile:
    """The triggers that loaded, and what kept the others out."""

    triggers: dict[str, Trigger] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    legacy_key: bool = False
    ids: set[str] = field(default_factory=set)
    """The ids in the file, those of bad triggers too."""


# Each kind of source, with the keys of which it needs at least one.
_KINDS: dict[type[Source], tuple[str, ...]] = {
    Schedule: ("cron",),
    Webhook: ("bearer_token", "hmac_secret"),
    HaEvent: ("event_type", "entity_id", "device_class", "label"),
}
_FILE: dict[str, fields.Validator] = {
    "triggers": fields.entries,
    "schedules": fields.entries,
    "version": fields.version,
    "timezone": keys.zone,
    "instructions": keys.PROMPT,
}


def parse(document: Any, file: str) -> TriggerFile:
    """Return the file's triggers; raise `FileError` if none of it can be used."""
    if not isinstance(document, Section):
        raise FileError(1, "The file must have a triggers: key. For none, use [].")
    top = fields.read(document, _FILE)
    entries = [
        pair
        for key in ("triggers", "schedules")
        if key in top
        for pair in zip(top[key], top[key].lines, strict=True)
    ]
    if len(entries) > MAX_TRIGGERS:
        raise FileError(
            entries[MAX_TRIGGERS][1], f"Over the limit of {MAX_TRIGGERS:,} triggers."
        )
    found = TriggerFile(legacy_key="schedules" in top)
    for position, (entry, line) in enumerate(entries, 1):
        found.ids.add(_label(entry, position))
        try:
            trigger = _trigger(entry, line, top)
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
        return str(keys.ID(entry["id"]))
    except vol.Invalid, KeyError, TypeError:
        return f"number {position}"


def _trigger(entry: Any, line: int, top: dict[str, Any]) -> Trigger:
    if not isinstance(entry, Section):
        raise FileError(line, "A trigger needs keys such as id: and prompt:.")
    flat = _flatten(entry)
    values = fields.read(flat, keys.COMMON | keys.SOURCE, "id", "prompt")
    own = {key: values.pop(key) for key in keys.SOURCE if key in values}
    values.setdefault("name", values["id"].replace("_", " ").capitalize())
    values.setdefault("max_runs_per_day", 1000 if values.get("critical") else 300)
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
        fix = (key for k, ks in _KINDS.items() if named in (None, k.kind) for key in ks)
        raise FileError(flat.line, f"Nothing starts it. Add one of: {', '.join(fix)}.")
    allowed = {item.name.rstrip("_") for item in dataclass_fields(kind)}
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
    if values.get("above", -math.inf) >= values.get("below", math.inf):
        raise FileError(
            flat.lines["above"],
            "No value is both above and below. For outside a range, make two triggers.",
        )
    return kind(**{"from_" if key == "from" else key: values[key] for key in values})
