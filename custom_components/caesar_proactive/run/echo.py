"""Notice a call that only repeats one planted in the data."""

from collections.abc import Iterator
import re
from typing import Any

from homeassistant.helpers.json import json_dumps

from ..tools.base import Call

# Quoting, escaping and indenting differ with the route that the text took.
_LAYOUT = re.compile(r"""\\+[nrt]|[\s"'\\]+""")
_NAMES_A_TOOL = re.compile(r"tool:|(?:arguments|parameters|args|input):")


def _squash(text: str) -> str:
    return _LAYOUT.sub("", text).casefold()


def _pairs(value: dict[str, Any]) -> Iterator[str]:
    for key, item in value.items():
        if isinstance(item, dict):
            yield from _pairs(item)
        else:
            yield _squash(f"{key}:{json_dumps(item)}")


class Echoes:
    """The untrusted texts that one run has been shown."""

    def __init__(self) -> None:
        self._texts: list[str] = []

    def shown(self, text: str) -> None:
        """Remember the event or a tool's result."""
        if _NAMES_A_TOOL.search(squashed := _squash(text)):
            self._texts.append(squashed)

    def repeats(self, call: Call) -> bool:
        """Whether one text holds the call's tool and all its input, in any order."""
        return any(
            (f"tool:{call.tool}" in text or f"name:{call.tool}" in text)
            and all(pair in text for pair in _pairs(call.input))
            for text in self._texts
        )
