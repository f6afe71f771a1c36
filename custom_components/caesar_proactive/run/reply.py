"""Find the calls in a reply as models really write it. Never raises; linear time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
import json
import math
import re
from typing import Any

from ..text import clamp, plain, too_deep
from ..tools.base import Call

_THINKING = re.compile(r"<(think(?:ing)?)>.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_THINKING_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_OPENING = re.compile(r"""\{\s*+(?:["'“]|\w{1,20}:)""")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]', re.DOTALL)
_MEANT_AS_CALL = re.compile(r"""\b(tool|check|arguments|input|message)["'”]?\s?:""")
_NOTHING = re.compile(
    r"\W*+(?:(?:there is|there's|i have) )?(?:nothing to report|none)\W*+",
    re.IGNORECASE,
)
_INPUT_KEYS = ("input", "arguments", "parameters", "args")
_SHAPE = 'Write it as {"check": "...", "tool": "...", "input": {...}}.'


@dataclass(frozen=True, slots=True)
class Malformed:
    """Something that was meant as a call."""

    reason: str


@dataclass(slots=True)
class Reading:
    """What a reply amounts to."""

    text: str
    """The reply without its reasoning."""
    calls: list[Call | Malformed] = field(default_factory=list)
    declined: bool = False
    """Whether it says outright that there is nothing to do."""
    check: str | None = None


def read(reply: str) -> Reading:
    """Return the calls in a reply, in order."""
    # Some chat templates open the reasoning block themselves, so only its end shows.
    text = _THINKING_END.split(_THINKING.sub("", reply))[-1].strip()
    reading = Reading(text, declined=bool(_NOTHING.fullmatch(text)))
    for span in _objects(text):
        found = _decode(span)
        calls = list(_calls(found))
        if not calls and _MEANT_AS_CALL.search(span):
            fault = "is cut off or not valid JSON" if found is None else "names no tool"
            calls = [Malformed(f"The call {fault}. {_SHAPE}")]
        for call in calls:
            if isinstance(call, Call):
                reading.check = call.check or reading.check
            if isinstance(call, Call) and call.tool == "none":
                reading.declined = True
            else:
                reading.calls.append(call)
    return reading


def _objects(text: str) -> Iterator[str]:
    """Yield each outermost {...}; one that never closes runs to the end."""
    end = 0
    while opening := _OPENING.search(text, end):
        depth, end = 0, len(text)
        for token in _TOKEN.finditer(text, opening.start()):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                end = token.end()
                break
        yield text[opening.start() : end]


def _finite(number: str) -> float | str:
    return value if math.isfinite(value := float(number)) else number


# Not strict: models break lines inside strings.
_JSON = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=str)


def _decode(span: str) -> Any:
    try:
        found = _JSON.decode(span)
    except ValueError, RecursionError:
        return None
    return None if too_deep(found) else plain(found)


def _calls(found: Any) -> Iterator[Call | Malformed]:
    match found:
        case {"tool": _} | {"name": str()} if call := _call(found):
            yield call
        case {"function": dict(inner)} | {"tool_call": dict(inner)}:
            yield from _calls(inner)
        case {"tool_calls": list(several)} | {"calls": list(several)}:
            for inner in several:
                yield from _calls(inner)


def _call(found: dict[str, Any]) -> Call | Malformed | None:
    key = next((key for key in _INPUT_KEYS if key in found), None)
    if "tool" not in found and not key and found["name"] != "none":
        return None
    name = found.get("tool", found.get("name")) or "none"
    if not isinstance(name, str):
        return Malformed(f"tool must be a tool's name. {_SHAPE}")
    name = name.strip().lower()
    if key:
        given = found[key] or {}
        given = _decode(given) if isinstance(given, str) else given
    else:
        given = {k: value for k, value in found.items() if k not in ("tool", "check")}
    if not isinstance(given, dict):
        if name != "none":
            return Malformed(f"input must be an object. {_SHAPE}")
        given = {}
    check = found.get("check")
    return Call(clamp(name, 64), given, clamp(str(check), 1024) if check else None)
