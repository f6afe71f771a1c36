"""The first message of a reply or a question: what the person may be talking about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
import re
from typing import Any

from homeassistant.util import dt as dt_util

from ..brains.reply import Call
from ..delivery.sent import Sent
from ..sources.base import Occurrence
from ..tools.home import Home
from ..tools.sent_news import sent_line
from .facts import BODY, body_of, event_of, named
from .fitting import Data, Turn

_MAX_ENTITIES = 10
_STEM = re.compile(r"\b\w{4}")


@dataclass(frozen=True, kw_only=True)
class Background:
    """What code knows of it. It may hold what is hidden."""

    sent: Sequence[Sent] = ()
    """The messages that it may be about, the oldest first."""
    notes: Sequence[str] = ()
    """How their incidents stand, and what was done. These hold nothing hidden."""
    occurrence: Occurrence | None = None
    """What set off the run that is replied to."""
    body: Any = None
    """Its body as the model was shown it, if the event itself was too large to keep."""
    decision_id: str = ""
    entity_ids: Sequence[str] = ()
    needs_overview: bool = False


def reads_for(home: Home, text: str, background: Background) -> Iterator[Call]:
    """Yield the reads that save a model call for the usual questions.

    A small model takes "it" for what it read last, so the message's entities end it.
    """
    if home.has_domain("person"):
        yield Call("state", {"domain": "person"})
    if background.needs_overview:
        yield Call("overview", {})
    entity_ids = list(filter(home.get, background.entity_ids))[: _MAX_ENTITIES // 2]
    entity_ids += [one.entity_id for own in named(home, text).values() for one in own]
    entity_ids += _called_by_name(home, text)
    if wanted := list(dict.fromkeys(entity_ids))[:_MAX_ENTITIES]:
        yield Call("state", {"entity_id": wanted[::-1]})


def _called_by_name(home: Home, text: str) -> list[str]:
    """Return the entities whose names share words with a text, the most first."""
    stems = _stems(text)
    shared = {
        state.entity_id: count
        for state in home.all()
        if (count := len(stems & _stems(state.name)))
        and state.domain != "person"
        and not home.is_ours(state.entity_id)
    }
    return sorted(shared, key=lambda entity_id: -shared[entity_id])


def _stems(text: str) -> set[str]:
    """Return the starts of its words, so that "hall" finds "Hallway"."""
    return set(_STEM.findall(text.casefold()))


def opening_of_talk(
    home: Home, text: str, background: Background, fetched: Sequence[str]
) -> Turn:
    """Return the first message. The body is last, so it can pose as nothing else."""
    parts: list[str | Data] = [f"Now: {dt_util.now():%A %Y-%m-%d %H:%M}"]
    for result in fetched:
        parts += ["\n\n", Data(result)]
    facts = []
    if background.sent:
        facts.append("Sent earlier (data):")
        facts += [sent_line(home, one) for one in background.sent]
    body = home.without_hidden(background.body)
    if seen := background.occurrence:
        if event := event_of(home, seen):
            facts.append(f"Event (data): {event}")
        body = body_of(home, seen)
    if facts := facts + list(background.notes):
        parts += ["\n\n", Data("\n".join(facts))]
    parts.append(f"\n\nTask: {text}")
    if body:
        parts += [BODY, Data(body)]
    return Turn("user", parts)
