"""Bounds on text and JSON from outside, and matching of names."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from fnmatch import translate
from functools import lru_cache
from itertools import islice
import re
from typing import Any

from rapidfuzz import fuzz, process

from homeassistant.helpers.json import json_dumps

from .words import either, say

MAX_DEPTH = 64
_BARE = re.compile(r"[\w.%°/-]{1,40}")
_INT64 = range(-(2**63), 2**63)
_WILDCARD = re.compile(r"[*?\[]")


def truncate(text: str, limit: int) -> str:
    """Return valid UTF-8 of at most `limit` bytes, ending in … if it was cut."""
    raw = text.encode(errors="replace")
    if len(raw) <= limit:
        return raw.decode()
    return raw[: max(limit - 3, 0)].decode(errors="ignore") + "…"


def quote(text: str) -> str:
    """Return outside text as one short line that cannot pass for anything else."""
    return text if _BARE.fullmatch(text) else json_dumps(truncate(text, 255))


def plain(value: Any, limit: int = 2**20, depth: int = MAX_DEPTH) -> Any:
    """Return `value` as storable JSON; `limit` bounds each string and collection."""
    match value:
        case str():
            return truncate(value, limit)
        case None | bool() | float():
            return value
        case int() if int(value) in _INT64:
            return int(value)
        case timedelta():
            return f"-{-value}" if value < timedelta() else str(value)
        case date():
            return value.isoformat()
        case _ if not depth:
            return "…"
        case Mapping():
            return {
                truncate(str(key), limit): plain(item, limit, depth - 1)
                for key, item in islice(value.items(), limit)
            }
        case list() | tuple() | set() | frozenset():
            return [plain(item, limit, depth - 1) for item in islice(value, limit)]
        case _ if hasattr(value, "as_dict"):
            return plain(value.as_dict(), limit, depth - 1)
    return truncate(str(value), limit)


def too_deep(value: Any, depth: int = MAX_DEPTH) -> bool:
    """Whether JSON nests deeper than `depth`."""
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return not depth or any(too_deep(item, depth - 1) for item in items)


def is_glob(pattern: str) -> bool:
    """Whether a name has wildcards."""
    return "*" in pattern or "?" in pattern


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether any of the names or globs covers `name`."""
    names, globs = _compiled(tuple(patterns))
    return name in names or bool(globs and globs.match(name))


@lru_cache(maxsize=4096)
def _compiled(
    patterns: tuple[str, ...],
) -> tuple[frozenset[str], re.Pattern[str] | None]:
    """Part the plain names from the globs, since only those are worth compiling."""
    globs = [pattern for pattern in patterns if _WILDCARD.search(pattern)]
    compiled = re.compile("|".join(map(translate, globs))) if globs else None
    return frozenset(patterns).difference(globs), compiled


def did_you_mean(
    word: str, known: Iterable[str], count: int = 1, *, after: str = ""
) -> str:
    """Return a space and a sentence that offers the nearest known names, or nothing.

    `after` is a prefix that is left out when names are compared.
    """
    found = process.extract(
        word[:255],
        list(known),
        scorer=fuzz.ratio,
        processor=lambda name: name.lower().removeprefix(after),
        limit=count,
    )
    near = [name for name, score, _ in found if score >= 60]
    return " " + say("did_you_mean", near=either(near)) if near else ""


def holds_template(json_text: str) -> bool:
    """Whether any string in JSON holds a Jinja template."""
    # Nested objects do not match, since a quoted key stands between their braces.
    return "{{" in json_text or "{%" in json_text
