"""Catch what a sloppy model copies, before the gate sees it."""

from collections.abc import Iterator
import re
from typing import Any

from homeassistant.helpers.json import json_dumps

from ..brains.reply import Call
from .prompt import INVENTED

# Quoting, escaping and indenting differ with the route that the text took.
_LAYOUT = re.compile(r"""\\+[nrt]|[\s"'\\]+""")


def _squash(text: str) -> str:
    return _LAYOUT.sub("", text).casefold()


def _pairs(value: dict[str, Any]) -> Iterator[str]:
    for key, item in value.items():
        if isinstance(item, dict):
            yield from _pairs(item)
        else:
            yield _squash(f"{key}:{json_dumps(item)}")


class Guards:
    """Knows one run's task, and the untrusted texts that it has been shown."""

    def __init__(self, task: str) -> None:
        self._task = task
        self._texts: list[str] = []

    def shown(self, text: str) -> None:
        """Remember the event or a tool's result."""
        self._texts.append(text)

    def is_echo(self, call: Call) -> bool:
        """Whether a call stands in one text: as written, or with its keys reordered."""
        texts = (_squash(text) for text in self._texts if call.tool in text.lower())
        return any(
            _squash(call.written) in text
            or (
                (f"tool:{call.tool}" in text or f"name:{call.tool}" in text)
                and all(pair in text for pair in _pairs(call.input))
            )
            for text in texts
        )

    def borrowed(self, call: Call) -> str | None:
        """Return a word of the call that can only have come from an example."""
        given = json_dumps(call.input).lower()
        for word in INVENTED:
            if word in given and word not in str([self._task, self._texts]).lower():
                return word
        return None
