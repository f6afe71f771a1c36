"""Our own sentences, from the section `common` of the translations.

Validators have no `hass` and run off the loop, so the files are read at import.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from homeassistant.util.json import load_json_object

_MAX_NAMED = 8
_CATALOGS: dict[str, Any] = {
    path.stem: load_json_object(path)["common"]
    for path in (Path(__file__).parents[1] / "translations").glob("*.json")
}
_home = {"language": "en"}
_reader: ContextVar[str | None] = ContextVar("reader", default=None)


def set_home_language(language: str) -> None:
    """Choose the language of all that is sent or stored."""
    _home["language"] = language


def home_language() -> str:
    """Return Home Assistant's own language, whether or not we have words in it."""
    return _home["language"]


@contextmanager
def in_language(language: str | None) -> Iterator[None]:
    """Answer one reader in their own language."""
    token = _reader.set(language)
    try:
        yield
    finally:
        _reader.reset(token)


def language() -> str:
    """Return the language that is spoken now: English, if theirs is not known."""
    wanted = (_reader.get() or _home["language"]).partition("-")[0]
    return wanted if wanted in _CATALOGS else "en"


def knows(key: str) -> bool:
    """Whether there is a sentence for this key."""
    return key in _CATALOGS["en"]


def say(key: str, /, **values: object) -> str:
    """Return a sentence. With a `count` of one, that is `<key>_one` if there is one."""
    if values.get("count") == 1 and knows(f"{key}_one"):
        key += "_one"
    return str(_CATALOGS[language()][key]).format_map(values)


def some(names: Sequence[str], count: int = 0) -> str:
    """List the first few names and count the rest, of `count` in all if given."""
    first = names[:_MAX_NAMED]
    named = ", ".join(first)
    more = (count or len(names)) - len(first)
    return say("and_more", names=named, count=more) if more > 0 else named


def subject_words(subject: str) -> str:
    """Return what a Repair is about, such as `trigger leak`, for people to read."""
    if subject.startswith("trigger "):
        return say("subject_trigger", name=subject.removeprefix("trigger "))
    key = f"subject_{subject}"
    return say(key) if knows(key) else subject


def catalog() -> dict[str, str]:
    """Return every sentence of the present language."""
    return dict(_CATALOGS[language()])


def every(parts: Iterable[str]) -> str:
    """Join with commas and a last "and"."""
    return _joined(list(parts), "and")


def either(parts: Iterable[str]) -> str:
    """Join with commas and a last "or"."""
    return _joined(list(parts), "or")


def _joined(parts: list[str], word: str) -> str:
    if len(parts) < 2:
        return "".join(parts)
    return say(f"join_{word}", first=some(parts[:-1]), last=parts[-1])


def span(seconds: int) -> str:
    """Return a length of time, in the largest unit that divides it."""
    units = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
    unit = next(name for name, size in units.items() if seconds % size == 0)
    return say(f"span_{unit}", count=seconds // units[unit])
