"""What the model is asked about a sentence, and the shape of its answer."""

from collections import defaultdict
from collections.abc import Sequence
import json

from ...brains.base import Message
from ...brains.failures import ModelError
from ...brains.tokens import estimate_turns
from ...policy.facts import WEEKDAYS
from ...util import units
from ...util.journal import Json
from ...util.words import say
from . import lesson, search
from .devices import OFFLINE, Device

SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
LIMITS = ("above", "below", "at least", "at most")
DAYS_AHEAD = ("today", "tomorrow", "the day after tomorrow")
LINKS = ("if", "or", "unless")

_ASK_NAMES = 'Only name the "devices" that this needs, in English.\nSentence: '


def _turns(asked: str, answer: Json) -> list[Message]:
    return [
        Message(role="user", content=asked),
        Message(role="assistant", content=json.dumps(answer, ensure_ascii=False)),
    ]


def _lesson() -> list[Message]:
    """Return what both questions begin with, so that a server reads it once."""
    messages = [Message(role="system", content=lesson.SYSTEM)]
    messages += _turns(_ASK_NAMES + lesson.NAMES_SENTENCE, {"devices": lesson.NAMES})
    heading = f"Devices:\n{lesson.HOME}\n\n"
    for sentence, meaning, parts in lesson.EXAMPLES:
        answer = {"meaning": meaning, "parts": parts}
        messages += _turns(f"{heading}Sentence: {sentence}", answer)
        heading = ""
    return messages


def for_names(sentence: str) -> tuple[list[Message], Json]:
    """Return the messages and the schema that ask which devices to look for."""
    asked = Message(role="user", content=_ASK_NAMES + sentence)
    return [*_lesson(), asked], _object({"devices": _list(_TEXT, 0, 6)})


def for_parts(
    sentence: str, devices: Sequence[Device], mistakes: Sequence[str] = ()
) -> tuple[list[Message], Json]:
    """Return those that ask what each part of a sentence means."""
    lines = ["Devices:", *(one.line for one in devices), ""]
    if mistakes:
        # Shown its first answer, a small model only copies it.
        lines += ["Avoid the mistakes of an earlier answer:", *mistakes, ""]
    if named := search.named(devices, sentence):
        lines.append(f"Names like its words: {', '.join(one.name for one in named)}")
    asked = Message(role="user", content="\n".join([*lines, f"Sentence: {sentence}"]))
    shapes = [*_device_parts(devices), *map(_part, _PARTS), *_REMARKS]
    parts = _list({"anyOf": shapes}, 1, 10)
    return [*_lesson(), asked], _object({"meaning": _TEXT, "parts": parts})


def within(messages: list[Message], tokens: int | None) -> list[Message]:
    """Return a question with as many of its examples as fit."""
    kept = list(messages)
    while tokens and estimate_turns(one["content"] for one in kept) > tokens:
        if len(kept) < 4:
            raise ModelError(say("prompt_too_long"))
        del kept[-3:-1]
    return kept


def _object(keys: Json) -> Json:
    return {
        "type": "object",
        "properties": keys,
        "required": list(keys),
        "additionalProperties": False,
    }


def _list(items: Json, least: int, most: int) -> Json:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def _choice(options: Sequence[str]) -> Json:
    return {"type": "string", "enum": list(options)}


def _part(keys: Json) -> Json:
    # A small model that quotes first is bound by where it happened to cut.
    return _object(keys | {"words": _TEXT})


_TEXT = {"type": "string"}
_NUMBER = {"type": "number"}
_WHOLE = {"type": "integer"}
_TIME = {"type": "string", "pattern": "^[0-2][0-9]:[0-5][0-9]$"}
_DATE = {"type": "string", "pattern": "^[01][0-9]-[0-3][0-9]$"}
_UNIT_OF_TIME = _choice(list(SECONDS))
_PARTS: tuple[Json, ...] = (
    {"for": _NUMBER, "unit": _UNIT_OF_TIME},
    {"at": _TIME},
    {"between": _TIME, "and": _TIME},
    {"not_between": _TIME, "and": _TIME},
    {"days": _list(_choice(WEEKDAYS), 1, 7)},
    {"except_days": _list(_choice(WEEKDAYS), 1, 6)},
    {"monthly_on": _WHOLE},
    {"date": {"anyOf": [_choice(DAYS_AHEAD), _DATE]}},
    {"interval": _NUMBER, "unit": _UNIT_OF_TIME},
    {"at_most_every": _NUMBER, "unit": _UNIT_OF_TIME},
    {"emergency": {"type": "boolean"}},
    {"send_to": _TEXT},
)
_REMARKS = (_object({"note": _TEXT}), _object({"other": _TEXT}))


def _device_parts(devices: Sequence[Device]) -> list[Json]:
    """Return shapes in which the device comes first, and decides what may follow."""
    by_words: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    by_unit: defaultdict[str, list[str]] = defaultdict(list)
    for device in devices:
        if device.unit is None:
            by_words[tuple(device.words or ())].append(device.name)
        else:
            by_unit[device.unit].append(device.name)
    tests: list[tuple[list[str], Json]] = []
    for verb in ("becomes", "is"):
        for words, names in by_words.items():
            tests.append((names, {verb: _choice(words) if words else _TEXT}))
        for unit, names in by_unit.items():
            spelt = _choice(units.like(unit)) if unit else _TEXT
            limit = {verb: _choice(LIMITS), "value": _NUMBER, "unit": spelt}
            tests += [(names, limit), (names, {verb: _choice([OFFLINE])})]
    return [
        _part({link: _choice(names)} | test) for link in LINKS for names, test in tests
    ]
