"""Read the calls in a model's reply. An unclear one is sent back to the model."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
import re
from typing import Any

from ..util.text import truncate
from .dialects import decode, spans
from .reasoning import without_reasoning

NOTIFY = "notify"
ACT = "call_service"
NONE = "none"

_NAME_KEYS = ("tool", "tool_name", "name", "action", "function")
_INPUT_KEYS = ("input", "arguments", "parameters", "args", "params", "action_input")
_REASON_KEYS = ("check", "reason", "thought", "numbers")
_ALIASES = {"notification": NOTIFY, "send_notification": NOTIFY, "nothing": NONE}
_SHAPE = 'Write it as {"check": "...", "tool": "...", "input": {...}}.'

_NOTHING = re.compile(
    r"\W*+(?:(?:there is|there's|i have|es gibt) )?"
    r"(?:nothing to report|none|nichts zu melden)\W*+",
    re.IGNORECASE,
)
_MEANT_AS_CALL = re.compile(
    r"""\b(?:tool|check|arguments|input|message|service|notify)["'”]?\s?:"""
    r"|^<(?:function|invoke|tool_call)|^\w+\("
)
# What is left of a call in a dialect that is not known here.
_UNREAD_CALL = re.compile(
    r"<(?:function|invoke|tool|name)\b[^>]{0,40}>?\W{0,8}(?:notify|call_service)"
    r"|<(?:function=\w|invoke |notify\b|call_service\b)"
    r"|\b(?:notify|call_service)\s?[({]"
    r"|(?:tool|name|action|tool_calls?)\W{1,8}(?:notify|call_service)\b",
    re.IGNORECASE,
)
# Only the markers of a chat template may stand between a tool's name and its input.
_LEADS_TO_INPUT = re.compile(
    r"([a-z_]++)(?:[\W\d]|json|ARGS|Action Input|constrain|message|tool_call_\w+)*+\Z"
)
_FOREIGN_BLOCK = re.compile(
    r"(?:[<\[◁]/|<\|end_of_)"
    r"(?!tool|function|answer|response|output|final|json|code|solution|text|s>)\w",
    re.IGNORECASE,
)
# What chat templates and Markdown put around a call.
_MARKUP = re.compile(
    r"<[^<>\n]{1,60}>|\[/?[A-Z_]+\]|```\w*"
    r"|\b(?:assistant|commentary|final|json|to=functions|Action)\b"
)


@dataclass(frozen=True, slots=True)
class Call:
    """A request for a tool."""

    tool: str
    input: dict[str, Any]
    check: str | None = None
    numbers: str = field(default="", compare=False)
    """The comparison that it rests on, as the model wrote it."""
    written: str = field(default="", compare=False, repr=False)
    """The model's own spelling of it."""


@dataclass(frozen=True, slots=True)
class Malformed:
    """Something that was, or may have been, meant as a call."""

    reason: str
    meant: bool = True
    """Whether something is lost if the model does not try again."""


_IN_DOUBT = Malformed(
    "It is not clear that you mean this call, so it did not run. "
    "Reply with your decision alone, in JSON.",
    meant=False,
)


@dataclass(slots=True)
class Reading:
    """What a reply amounts to."""

    text: str
    """The reply without its reasoning."""
    calls: list[Call | Malformed] = field(default_factory=list)
    declined: bool = False
    """Whether it says outright that there is nothing to do."""
    check: str | None = None
    numbers: str = ""


def read(reply: str, tools: Collection[str] = (NOTIFY, ACT)) -> Reading:
    """Return the calls in a reply, in order. Never raises."""
    # In a reply that is all JSON, a marker can only be quoted text.
    text = reply.strip() if decode(reply) else without_reasoning(reply)
    reading = Reading(text, declined=bool(_NOTHING.fullmatch(text)))
    found, prose = _split(text, tools)
    for call in found:
        if isinstance(call, Call):
            reading.check = call.check or reading.check
            reading.numbers = call.numbers or reading.numbers
            if _declines(call):
                reading.declined = True
                continue
        reading.calls.append(call)
    _reject_unclear_calls(reading, prose)
    if _UNREAD_CALL.search(prose):
        reading.calls.append(Malformed(f"A call is not in JSON. {_SHAPE}"))
    return reading


def _split(text: str, tools: Collection[str]) -> tuple[list[Call | Malformed], str]:
    """Return the calls, and the prose around them."""
    found: list[Call | Malformed] = []
    prose = []
    end = 0
    for span in spans(text, tools):
        before = text[end : span.start]
        written = text[span.start : span.end]
        end = span.end
        calls = list(_calls(span.value, tools))
        if not calls and span.value and (name := _name_before(before[-80:], tools)):
            calls = [_call(name, span.value, outer={})]
            before = before[: before.rfind(name)]
        elif not calls and _MEANT_AS_CALL.search(written):
            fault = "names no tool" if span.value else "is cut off or not valid JSON"
            meant = _may_matter(written)
            calls = [Malformed(f"The call {fault}. {_SHAPE}", meant=meant)]
        prose.append(before)
        found += [
            replace(one, written=written) if isinstance(one, Call) else one
            for one in calls
        ]
    return found, "\n".join([*prose, text[end:]])


def _may_matter(written: str) -> bool:
    """Whether a broken call may have been anything but a decision to stay quiet."""
    return not re.search(r"tool\W{1,6}none\b", written) or "message" in written


def _name_before(text: str, tools: Collection[str]) -> str | None:
    for word in re.finditer(r"[a-z_]+", text):
        if word[0] in tools and _LEADS_TO_INPUT.match(text, word.start()):
            return word[0]
    return None


def _declines(call: Call) -> bool:
    message = call.input.get("message") if call.tool == NOTIFY else None
    return call.tool == NONE or bool(_NOTHING.fullmatch(str(message or "")))


def _reject_unclear_calls(reading: Reading, prose: str) -> None:
    """Send back the calls that the model may only have been weighing."""
    # Only the model knows whether its words say "I will" or "I could, but".
    has_words = any(map(str.isalpha, _MARKUP.sub("", prose)))
    all_unclear = _FOREIGN_BLOCK.search(prose) or (has_words and reading.declined)
    for index, call in enumerate(reading.calls):
        if not isinstance(call, Call):
            continue
        if all_unclear or (has_words and call.tool == ACT):
            meant = call.tool == NOTIFY and not reading.declined
            reading.calls[index] = replace(_IN_DOUBT, meant=meant)


def _calls(found: Any, tools: Collection[str]) -> Iterator[Call | Malformed]:
    match found:
        case {"function": dict(inner)} | {"tool_call": dict(inner)}:
            yield from _calls(inner, tools)
        case {"tool": dict(inner)} if list(_calls(inner, tools)):
            yield from _calls(inner, tools)
        case {"tool_calls": list(several)} | {"calls": list(several)}:
            for inner in several:
                yield from _calls(inner, tools)
        case dict() if key := _name_key(found, tools):
            yield _named_call(found, key)
        case dict():
            yield from _keyed_calls(found, tools)


def _name_key(found: dict[str, Any], tools: Collection[str]) -> str | None:
    """Return the key that names the tool. Data, too, has names and actions."""
    has_input = not found.keys().isdisjoint(_INPUT_KEYS)
    for key in _NAME_KEYS:
        name = found.get(key)
        if key == "tool" and key in found:
            return key
        if isinstance(name, str) and (has_input or name in (*tools, NONE)):
            return key
    return None


def _named_call(found: dict[str, Any], name_key: str) -> Call | Malformed:
    """Return the call of an object that names its tool under `name_key`."""
    name = found[name_key] or NONE
    if not isinstance(name, str):
        return Malformed(f"tool must be a tool's name. {_SHAPE}")
    name = name.strip().lower().removeprefix("functions.")
    name = _ALIASES.get(name, name)
    beside = _without(found, name_key, *_REASON_KEYS)
    if name == NONE and isinstance(beside.get(NOTIFY), dict):
        return Malformed(f"That is both none and notify. {_SHAPE}")
    input_key = next((key for key in (*_INPUT_KEYS, name) if key in beside), None)
    if not input_key:
        return _call(name, beside, found)
    given = beside[input_key] or {}
    if isinstance(given, str):
        given = decode(given)
    if name == NOTIFY and isinstance(given, dict):
        strays = beside.keys() & {"title", "message", "priority"}
        given = {key: beside[key] for key in strays} | given
    return _call(name, given, found)


def _keyed_calls(
    found: dict[str, Any], tools: Collection[str]
) -> Iterator[Call | Malformed]:
    """Yield the calls of an object whose keys are the tools' names."""
    for key, given in found.items():
        name = _ALIASES.get(key, key)
        if name == NONE or (name == NOTIFY and given is False):
            yield _call(NONE, {}, found)
        elif name == NOTIFY and given is True:
            yield _call(name, _without(found, key, *_REASON_KEYS), found)
        elif name in tools and isinstance(given, dict):
            yield _call(name, given, found)


def _call(name: str, given: Any, outer: dict[str, Any]) -> Call | Malformed:
    """Make a call of a tool's input, with the reasons in the object around it."""
    if not isinstance(given, dict):
        if name != NONE:
            return Malformed(f"input must be an object. {_SHAPE}")
        given = {}
    # A small model may put all that it has to say into the title.
    if name == NOTIFY and given.keys() - {"priority"} == {"title"}:
        given = _without(given, "title") | {"message": given["title"]}
    check = next(filter(None, map(outer.get, _REASON_KEYS)), None)
    return Call(
        truncate(name, 64),
        given,
        check=truncate(str(check), 1024) if check else None,
        numbers=truncate(str(outer.get("numbers") or ""), 256),
    )


def _without(found: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in found.items() if key not in keys}
