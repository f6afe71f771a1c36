"""Validators for values as people type them.

They take plain data, and an error holds the path to its value. A message completes the
sentence "<key> ...", and never quotes the value, which may be a misplaced secret.
"""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
import math
import re
from typing import Any
import unicodedata
from zoneinfo import ZoneInfo, available_timezones

import voluptuous as vol

from homeassistant.helpers import config_validation as cv

from ..util.text import did_you_mean
from ..util.words import either, say
from .yaml_files import Bare, Fault

type Validator = Callable[[Any], Any]

WEEK = 7 * 24 * 3600

# Shorter than any bearer token, and with no colon that a secret could follow.
_QUOTABLE_KEY = re.compile(r"[\w -]{1,24}")
_CURLY_QUOTED = re.compile(r"[\u2018-\u201f].*[\u2018-\u201f]")


class Mistake(vol.Invalid):  # type: ignore[misc]
    """An error whose message is a whole sentence."""


def read(
    section: Any, known: Mapping[str, Validator], *required: str
) -> dict[str, Any]:
    """Validate a mapping, or raise its first `Mistake`."""
    if not isinstance(section, dict):
        raise vol.Invalid(say("must_hold_keys", known=next(iter(known))))
    values = {}
    for key, value in section.items():
        if key not in known:
            raise _unknown_key(key, value, known)
        try:
            if value is not None:
                values[key] = known[key](_refuse_fault(value))
        except vol.Invalid as err:
            message = err.msg if isinstance(err, Mistake) else f"{key} {err.msg}"
            raise Mistake(message, [key, *err.path]) from None
    for key in required:
        if key not in values:
            raise Mistake(say("key_missing", key=key), [key])
    return values


def _unknown_key(key: str, value: Any, known: Mapping[str, Validator]) -> Mistake:
    # A key with no value may be the rest of a secret that holds a comma.
    name = f" {key}" if value and _QUOTABLE_KEY.fullmatch(key) else ""
    # `cooldown` is nearer to `cooldown_key` than to what it means.
    in_seconds = f"{key}_seconds"
    fix = did_you_mean(key, [in_seconds] if in_seconds in known else known)
    if not fix:
        fix = " " + say("use_one_of", known=", ".join(known))
    return Mistake(say("unknown_key", name=name, fix=fix), [key])


def _refuse_fault(value: Any) -> Any:
    if isinstance(value, Fault):
        raise vol.Invalid(value.message)
    return value


def text(value: Any) -> str:
    """Accept one piece of text that is not blank."""
    if isinstance(value, int | float):
        return str(value).lower()
    if not isinstance(_refuse_fault(value), str):
        raise vol.Invalid(say("must_be_text"))
    if not value.strip():
        raise vol.Invalid(say("is_empty"))
    return "\n".join(line.rstrip() for line in value.strip().split("\n"))


def sized(limit: int) -> Validator:
    """Accept text of at most `limit` bytes."""

    def validate(value: Any) -> str:
        found = text(value)
        if len(found.encode()) > limit:
            raise vol.Invalid(say("too_long", limit=f"{limit:,}"))
        return found

    return validate


def pattern(regex: str, expected: str, *, lower: bool = False) -> Validator:
    """Accept text of one shape. `expected` is the key of the words for it."""
    shape = re.compile(regex)

    def validate(value: Any) -> str:
        found = text(value).lower() if lower else text(value)
        if not shape.fullmatch(found):
            raise vol.Invalid(say("must_be", expected=say(expected)))
        return found

    return validate


def choice(*options: str) -> Validator:
    """Accept one of a few words, in any letter case."""

    def validate(value: Any) -> str:
        if (found := text(value).lower()) not in options:
            raise vol.Invalid(say("must_be", expected=either(options)))
        return found

    return validate


def parsed(parse: Callable[[str], Any]) -> Validator:
    """Accept text that `parse` takes; its `ValueError` is the message."""

    def validate(value: Any) -> Any:
        try:
            return parse(sized(4096)(value))
        except ValueError as err:
            raise vol.Invalid(str(err)) from None

    return validate


def boolean(value: Any) -> bool:
    """Accept true, false and their usual synonyms."""
    try:
        return cv.boolean(text(value))
    except vol.Invalid:
        raise vol.Invalid(say("must_be_boolean")) from None


def number(value: Any) -> float:
    """Accept a finite number."""
    try:
        if math.isfinite(found := float(text(value))):
            return found
    except ValueError:
        pass
    raise vol.Invalid(say("must_be_number"))


def whole(low: int, high: int) -> Validator:
    """Accept a whole number in a range."""

    def validate(value: Any) -> int:
        # "1.000" is a thousand to many people, so it is refused rather than read as 1.
        digits = re.fullmatch(r"([0-9]{1,9})(\.00?)?", text(value))
        if not digits or not low <= int(digits[1]) <= high:
            raise vol.Invalid(say("must_be_whole", low=low, high=high))
        return int(digits[1])

    return validate


def entries(value: Any) -> list[Any]:
    """Accept a list, which may be left blank."""
    if value == "":
        return []
    if not isinstance(value, list):
        raise vol.Invalid(say("must_be_list"))
    return value


def many(item: Validator, *, empty: bool = False) -> Validator:
    """Accept one value or a list of them."""

    def validate(value: Any) -> tuple[Any, ...]:
        if value in ("", []):
            if empty:
                return ()
            raise vol.Invalid(say("is_empty"))
        if not isinstance(value, list):
            return (item(_refuse_fault(value)),)
        found = []
        for index, one in enumerate(value):
            try:
                found.append(item(_refuse_fault(one)))
            except vol.Invalid as err:
                err.prepend([index])
                raise
        return tuple(found)

    return validate


def typed(value: Any) -> Any:
    """Accept anything, typed as it would be in an automation."""
    _refuse_fault(value)
    if isinstance(value, dict):
        return {
            str(key) if isinstance(key, str) else key: _typed_at(key, item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_typed_at(index, item) for index, item in enumerate(value)]
    if isinstance(value, Bare):
        return value.typed()
    return str(value) if isinstance(value, str) else value


def _typed_at(step: str | int, item: Any) -> Any:
    try:
        return typed(item)
    except vol.Invalid as err:
        err.prepend([step])
        raise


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
    name = text(value).lower().replace(" ", "_")
    if name not in names:
        hint = _nearest_zone(name[:64])
        raise vol.Invalid(say("must_be_zone", hint=hint))
    return ZoneInfo(names[name])


def word(value: Any) -> str:
    """Accept a state or a label, in any letter case."""
    found = unicodedata.normalize("NFC", text(value)).casefold()
    # To YAML they are part of the word, which would then never match.
    if _CURLY_QUOTED.fullmatch(found):
        raise vol.Invalid(say("curly_quotes"))
    return found


version = pattern(r"1(\.0)?", "shape_version")
service_glob = pattern(
    r"\*|[a-z0-9_*?]+\.[a-z0-9_*?]+",
    "shape_service",
    lower=True,
)
_recipient = pattern(
    r"(?i)home|(person|notify)\.\w+|ntfy(/[-_A-Za-z0-9]{1,64})?",
    "shape_recipient",
)


def recipient(value: Any) -> str:
    """Accept somebody to tell. Only a topic keeps its capitals."""
    kind, slash, topic = str(_recipient(value)).partition("/")
    return kind.lower() + slash + topic


entity_glob = pattern(
    r"\*|[a-z0-9_*?]+\.[a-z0-9_*?]+",
    "shape_entity",
    lower=True,
)
