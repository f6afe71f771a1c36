"""Make a conversation fit a model's context. Only data is shortened, and says so."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
import json
from typing import Any

from ..brains.base import Message, Role
from ..brains.failures import ModelError
from ..brains.tokens import estimate, estimate_turns
from ..util.text import truncate
from ..util.words import say

MAX_DATA_BYTES = 128 * 1024
_NOTE = "(Shortened to fit: parts are left out.)\n"
_LEAST_TOKENS = 40
# Characters of a string, items of a list, and levels; each step keeps less.
_STEPS = ((1000, 20, 16), (300, 8, 8), (120, 4, 5), (80, 3, 3), (80, 2, 2), (80, 1, 1))


@dataclass(frozen=True)
class Data:
    """Text or JSON from outside."""

    value: Any

    @cached_property
    def text(self) -> str:
        """All of it."""
        text = self.value
        if not isinstance(text, str):
            text = json.dumps(text, sort_keys=True, indent=2, ensure_ascii=False)
        return truncate(text, MAX_DATA_BYTES)

    @cached_property
    def tokens(self) -> int:
        """The size of all of it."""
        return estimate(self.text)

    def within(self, tokens: int | None) -> str:
        """Return as much as fits."""
        if tokens is None or self.tokens <= tokens:
            return self.text
        tokens -= estimate(_NOTE)
        text = self.text
        for text in self._prunings():
            if len(text) < tokens * 8 and estimate(text) <= tokens:
                return _NOTE + text
        keep = min(len(text), tokens * 8)
        # The end of a log or a list says as much as its start.
        while (size := estimate(cut := _ends(text, keep))) > tokens:
            keep = keep * tokens // size - 1
        return _NOTE + cut

    def _prunings(self) -> Iterator[str]:
        if isinstance(self.value, dict | list):
            for step in _STEPS:
                yield json.dumps(_pruned(self.value, *step), ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class Turn:
    """One message. Its plain strings are never shortened."""

    role: Role
    parts: Sequence[str | Data]

    def message(self, share: int | None = None) -> Message:
        """Return it, with at most `share` tokens of each piece of data."""
        texts = (p if isinstance(p, str) else p.within(share) for p in self.parts)
        return {"role": self.role, "content": "".join(texts)}


def fit(
    system: Turn, examples: Sequence[Turn], turns: Sequence[Turn], tokens: int | None
) -> list[Message]:
    """Return the messages. The examples go before the data gets less than they take."""
    if tokens is None:
        return [turn.message() for turn in (system, *examples, *turns)]
    sizes = sorted(p.tokens for t in turns for p in t.parts if isinstance(p, Data))
    room = tokens - _fixed([system, *turns])
    lesson = _fixed(examples)
    if room - lesson >= min(sum(sizes), max(lesson, _LEAST_TOKENS * len(sizes))):
        room -= lesson
    else:
        examples = ()
    if room < sum(min(size, _LEAST_TOKENS) for size in sizes):
        raise ModelError(say("prompt_too_long"))
    share = _share(sizes, room)
    return [turn.message(share) for turn in (system, *examples, *turns)]


def _fixed(turns: Sequence[Turn]) -> int:
    """Return the size of what is never shortened."""
    texts = ("".join(p for p in turn.parts if isinstance(p, str)) for turn in turns)
    return sum(map(_size_of_turn, texts))


@lru_cache(maxsize=256)
def _size_of_turn(text: str) -> int:
    # The system message and the examples are the same in every run.
    return estimate_turns([text])


def _share(sizes: list[int], room: int) -> int | None:
    """Return the size above which a piece is cut, so that small ones stay whole."""
    for index, size in enumerate(sizes):
        if size > (share := room // (len(sizes) - index)):
            return share
        room -= size
    return None


def _ends(text: str, keep: int) -> str:
    return f"{text[: keep - keep // 4]}\n…\n{text[len(text) - keep // 4 :]}"


def _pruned(value: Any, length: int, items: int, levels: int) -> Any:
    if isinstance(value, str):
        return truncate(value, length)
    if not isinstance(value, dict | list):
        return value
    if not levels:
        return "…"
    if isinstance(value, list):
        kept = [_pruned(one, length, items, levels - 1) for one in value[:items]]
        return kept + ([f"… {len(value) - items} more"] if value[items:] else [])
    # Addresses are most of what senders such as GitHub post, and decide nothing.
    return {
        key: _pruned(item, length, items, levels - 1)
        for key, item in value.items()
        if item not in (None, "", [], {})
        and not (isinstance(item, str) and item.startswith(("http://", "https://")))
    }
