"""The keys of a trigger, each with what it accepts."""

from functools import cache, lru_cache
import re
from typing import Any
import unicodedata
from zoneinfo import ZoneInfo, available_timezones

import voluptuous as vol

from homeassistant.const import EVENT_STATE_REPORTED

from .. import fields
from ..clock import Cron, Window
from ..const import EVENT_AUDIT
from ..expressions.check import COMMON as COMMON_NAMES
from ..expressions.sandbox import Expression
from ..text import did_you_mean
from .model import Alert

PLACEHOLDER = re.compile(r"{(name|area|state|time)}")

_CURLY_QUOTED = re.compile(r"[\u2018-\u201f].*[\u2018-\u201f]")
_NAMES = {**COMMON_NAMES, "event": ..., "body": ...}


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


# A file may repeat one misspelling in every trigger, and the search is slow.
@lru_cache(maxsize=16)
def _nearest_zone(name: str) -> str:
    return did_you_mean(name, _zone_names().values())


def zone(value: Any) -> ZoneInfo:
    """Accept an IANA zone, in any letter case."""
    names = _zone_names()
    if (name := fields.text(value).lower().replace(" ", "_")) not in names:
        hint = _nearest_zone(name[:64])
        raise vol.Invalid(f"must be an IANA zone such as Europe/Berlin.{hint}")
    return ZoneInfo(names[name])


def _event_type(value: Any) -> str:
    name: str = fields.sized(64)(value)
    if name in ("*", EVENT_AUDIT, EVENT_STATE_REPORTED):
        raise vol.Invalid("would fire without end. Name another event.")
    return name


def _word(value: Any) -> str:
    word = unicodedata.normalize("NFC", fields.text(value)).casefold()
    # To YAML they are part of the word, which would then never match.
    if _CURLY_QUOTED.fullmatch(word):
        raise vol.Invalid('is in curly quotes. Use straight ones: "on".')
    return word


def _alert_text(limit: int) -> fields.Validator:
    def validate(value: Any) -> str:
        text: str = fields.sized(limit)(value)
        if re.search(r"{{|{%|{\s*[\w.]+\s*}", PLACEHOLDER.sub("_", text)):
            raise vol.Invalid("can hold only {name}, {area}, {state} and {time}.")
        return text

    return validate


_ALERT = {
    "message": _alert_text(4000),
    "title": _alert_text(200),
    "priority": fields.whole(1, 5),
    "send": fields.choice("first", "on_failure"),
    "clear": fields.boolean,
}
_EXPRESSION = fields.parsed(lambda text: Expression.parse(text, _NAMES))

PROMPT = fields.sized(16 * 1024)
ID = fields.pattern(
    r"(?!proactive$)(?=.{1,64}$)[a-z0-9]+(_[a-z0-9]+)*",
    "up to 64 lower-case letters, digits and single underscores, and not proactive",
)
COMMON: dict[str, fields.Validator] = {
    "id": ID,
    "prompt": PROMPT,
    "enabled": fields.boolean,
    "name": fields.pattern(r"[^\n]{1,100}", "one line of at most 100 characters"),
    "model": fields.sized(200),
    "click": fields.pattern(
        r"(?i)[a-z][a-z0-9+.-]*:\S{1,1000}", "a whole URL such as https://home.example"
    ),
    "max_runtime_seconds": fields.whole(1, 3600),
    "cooldown_seconds": fields.whole(0, fields.WEEK),
    "cooldown_after": fields.choice("fire", "notify"),
    "cooldown_key": _EXPRESSION,
    "max_runs_per_day": fields.whole(1, 100_000),
    "when": _EXPRESSION,
    "allowed_services": fields.many(fields.service_glob, empty=True),
    "critical": fields.boolean,
    "alert": lambda value: Alert(**fields.read(value, _ALERT, "message")),
}
SOURCE: dict[str, fields.Validator] = {
    "kind": fields.choice("schedule", "ha_event", "webhook"),
    "cron": fields.parsed(Cron.parse),
    "timezone": zone,
    "catch_up_seconds": fields.whole(0, fields.WEEK),
    "event_type": _event_type,
    "entity_id": fields.many(fields.entity_glob),
    "device_class": fields.many(
        fields.pattern(r"\w+", "a word such as door", lower=True)
    ),
    "label": fields.many(_word),
    "to": fields.many(_word),
    "from": fields.many(_word),
    "above": fields.number,
    "below": fields.number,
    "for_seconds": fields.whole(0, 52 * fields.WEEK),
    "repeat_seconds": fields.whole(0, 52 * fields.WEEK),
    "time_window": fields.parsed(Window.parse),
    "bearer_token": fields.pattern(
        r"[!-~]{32,}", "at least 32 characters, with no spaces or accents"
    ),
    "hmac_secret": fields.sized(1024),
}
