"""Search earlier runs and the notifications that they sent."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import voluptuous as vol

from homeassistant.util import dt as dt_util

from ..audit.record import Record
from ..delivery.sent import Item
from ..util.clock import local
from . import inputs
from .base import Caller, Input, Tool, ToolContext
from .home import Home
from .sent_news import is_secret, sent_words

_MAX_RUNS = 10


@dataclass(frozen=True, slots=True)
class _Memory:
    run: Record
    sent: list[Item]
    """What the phones were last shown of it, fixed alerts too."""

    @property
    def text(self) -> str:
        run = self.run
        said = (f"{item.title}: {item.message}" for item in self.sent)
        about = (run.trigger_id, run.outcome, run.entity_id, run.check)
        return " ".join(filter(None, (*about, *run.notifications, *said)))

    def is_secret(self, home: Home) -> bool:
        """Whether a hidden entity fired the run, or is named in it."""
        return (
            home.is_hidden(self.run.entity_id or "")
            or any(is_secret(home, item) for item in self.sent)
            or home.without_hidden(self.text) != self.text
        )

    def line(self, home: Home) -> str:
        run = self.run
        at = local(dt_util.utc_from_timestamp(run.ended_at))
        about = f" for {run.entity_id}" if run.entity_id else ""
        if self.sent:
            words = " ".join(sent_words(home, item) for item in self.sent)
        elif run.notifications:
            words = " ".join(map(home.quoted, run.notifications))
        else:
            words = home.quoted(run.check) if run.check else ""
        line = f"{at} {run.trigger_id}{about}, {run.outcome}"
        return f"{line}: {words}" if words else line


def _memories(
    context: ToolContext, phones: Collection[str] | None
) -> Iterator[_Memory]:
    """Yield the runs of triggers; for a housemate, only what was sent to them."""
    sent: dict[str, list[Item]] = {}
    for one in context.sent.newest(phones):
        sent.setdefault(one.item.decision_id, []).insert(0, one.item)
    for run in context.history.newest():
        items = sent.get(run.decision_id, [])
        if run.dry_run or run.request:
            continue
        if phones is None:
            yield _Memory(run, items)
        elif items:
            yield _Memory(run.without_words(), items)


def _search(
    context: ToolContext, given: Input, phones: Collection[str] | None = None
) -> list[_Memory]:
    """Return the runs that have the most of the query's words, the latest first."""
    words = set(given.get("query", "").casefold().split())
    scored = []
    for memory in _memories(context, phones):
        text = memory.text.casefold()
        score = sum(word in text for word in words)
        if (score or not words) and not memory.is_secret(context.home):
            scored.append((score, memory))
    return [memory for _, memory in sorted(scored, key=lambda pair: -pair[0])]


def _entities(context: ToolContext, given: Input) -> list[str]:
    found = _search(context, given)[:_MAX_RUNS]
    return sorted({one.run.entity_id for one in found if one.run.entity_id})


async def _run(context: ToolContext, caller: Caller, given: Input) -> str:
    found = _search(context, given, caller.phones)
    lines = [memory.line(context.home) for memory in found[:_MAX_RUNS]]
    if len(found) > _MAX_RUNS:
        lines.append(f"The list was cut: {len(found) - _MAX_RUNS} more.")
    return "\n".join(lines) or "No earlier run matches."


MEMORY_RECALL = Tool(
    name="memory_recall",
    usage='{"query"}: earlier runs',
    schema=vol.Schema({vol.Optional("query"): inputs.text(255)}),
    run=_run,
    reads=_entities,
)
