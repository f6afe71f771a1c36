"""Search earlier runs and the notifications that they sent."""

import voluptuous as vol

from homeassistant.util import dt as dt_util

from ..audit.record import Record
from ..util.clock import local
from . import inputs
from .base import Caller, Input, Tool, ToolContext
from .home import Home

_MAX_RUNS = 10


def _text(run: Record) -> str:
    about = (run.trigger_id, run.outcome, run.entity_id, run.check, *run.notifications)
    return " ".join(filter(None, about))


def _is_secret(home: Home, run: Record) -> bool:
    """Whether a hidden entity fired the run, or is named in it."""
    text = _text(run)
    return bool(run.entity_id and home.is_hidden(run.entity_id)) or (
        home.without_hidden(text) != text
    )


def _search(context: ToolContext, given: Input) -> list[Record]:
    """Return the runs that have the most of the query's words, the latest first."""
    words = set(given.get("query", "").casefold().split())
    scored = []
    for run in context.history.newest():
        text = _text(run).casefold()
        score = sum(word in text for word in words)
        if (
            (score or not words)
            and not run.dry_run
            and not _is_secret(context.home, run)
        ):
            scored.append((score, run))
    return [run for _, run in sorted(scored, key=lambda pair: -pair[0])]


def _line(home: Home, run: Record) -> str:
    at = local(dt_util.utc_from_timestamp(run.ended_at))
    about = f" for {run.entity_id}" if run.entity_id else ""
    said = run.notifications or filter(None, [run.check])
    words = " ".join(map(home.quoted, said))
    return f"{at} {run.trigger_id}{about}, {run.outcome}{words and ': '}{words}"


async def _run(context: ToolContext, _caller: Caller, given: Input) -> str:
    runs = _search(context, given)
    lines = [_line(context.home, run) for run in runs[:_MAX_RUNS]]
    if len(runs) > _MAX_RUNS:
        lines.append(f"The list was cut: {len(runs) - _MAX_RUNS} more.")
    return "\n".join(lines) or "No earlier run matches."


MEMORY_RECALL = Tool(
    "memory_recall",
    '{"query"}: earlier runs',
    vol.Schema({vol.Optional("query"): inputs.text(255)}),
    _run,
    reads=lambda context, given: sorted(
        {run.entity_id for run in _search(context, given)[:_MAX_RUNS] if run.entity_id}
    ),
)
