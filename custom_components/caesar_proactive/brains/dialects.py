"""Find what is written like a call: in JSON, in Python or in XML. Linear time."""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass
import json
import math
import re
from typing import Any
import warnings

from ..util.text import plain, too_deep

_OPENING = re.compile(
    r"""(?P<json>\{\s*+(?:["'“]|\w{1,20}:))"""
    r'|<(?:function=|invoke name="|tool_call>\s{0,8})(?P<xml>[\w.]{1,64}+)"?>?'
    r"\s*+(?=<(?:parameter|arg_key))"
    r"|\b(?P<python>\w{1,64}+)\(\s*+(?=\w{1,64}\s?=)"
)
_STRING = r'"(?:[^"\\]|\\.)*+"?'
# An apostrophe opens a string only where a value or a key can begin.
_TOKEN = re.compile(
    rf"{_STRING}|(?<=[{{\[(,:=])\s*+'(?:[^'\\]|\\.)*+'?|[{{}}()]", re.DOTALL
)
_XML_INPUT = re.compile(
    r'\s*+(?:<parameter(?:=| name=")(\w+)"?>|<arg_key>(\w+)</arg_key>\s*+<arg_value>)'
    r"([^<]*+(?:<(?!/parameter>|/arg_value>)[^<]*+)*+)</\w+>"
)
_XML_END = re.compile(r"\s*+</(?:function|invoke|tool_call)>")
_MAX_PYTHON = 16 * 1024


@dataclass(frozen=True, slots=True)
class Span:
    """A part of a reply, and its value; that is None if it cannot be decoded."""

    start: int
    end: int
    value: Any


def spans(text: str, tools: Collection[str]) -> Iterator[Span]:
    """Yield each outermost structure; one that never closes runs to the end."""
    end = 0
    while opening := _OPENING.search(text, end):
        start, end = opening.span()
        if opening["xml"]:
            value, end = _read_xml(text, opening["xml"], end)
        elif opening["json"] or opening["python"] in tools:
            end = _find_end(text, start)
            value = decode(text[start:end]) or _read_python(text[start:end])
        else:
            continue
        yield Span(start, end, value)


def _finite(number: str) -> float | str:
    value = float(number)
    return value if math.isfinite(value) else number


# Not strict: models break lines inside strings.
_JSON = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=str)


def decode(text: str) -> Any:
    """Return JSON that can be stored, or None."""
    try:
        found = _JSON.decode(text)
    except ValueError, RecursionError:
        return None
    return None if too_deep(found) else plain(found)


def _find_end(text: str, start: int) -> int:
    """Return where the structure at `start` ends, or else where the text does."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("{", "("):
            depth += 1
        elif token[0] in ("}", ")"):
            depth -= 1
        if not depth:
            return token.end()
    return len(text)


def _read_python(text: str) -> Any:
    """Read a literal, or a call of literals. Allows single quotes and a last comma."""
    if len(text) > _MAX_PYTHON:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(text, mode="eval").body
        match node:
            case ast.Call(func=ast.Name(id=name), args=[], keywords=keywords):
                given = {one.arg: ast.literal_eval(one.value) for one in keywords}
                found = {"tool": name, "input": given}
            case _:
                found = ast.literal_eval(node)
        return decode(json.dumps(found))
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        return None


def _read_xml(text: str, name: str, end: int) -> tuple[Any, int]:
    """Read the inputs that begin at `end`; return the call and where it ends."""
    given = {}
    while found := _XML_INPUT.match(text, end):
        key = found[1] or found[2]
        value = plain(found[3].strip())
        end = found.end()
        decoded = decode(value) if value.startswith(("{", "[")) else None
        given[key] = value if decoded is None else decoded
    if closed := _XML_END.match(text, end):
        return {"tool": name, "input": given}, closed.end()
    return None, len(text)
