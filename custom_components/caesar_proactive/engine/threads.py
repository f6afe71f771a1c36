"""Find what a reply is about: the news, its incident, its run and earlier answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from homeassistant.util import dt as dt_util

from ..agent.background import Background
from ..agent.facts import BODY, done_already
from ..audit.history import History
from ..delivery.sent import Item, SentLog
from ..incidents.loop import Incidents
from ..incidents.wording import clock
from ..runs.run import Talk
from ..sources.base import Occurrence
from ..sources.roster import Roster
from ..tools.home import Home
from ..tools.sent_news import is_secret
from ..util.text import quote

_MAX_ANSWERS = 3
_MAX_LATELY = 5


class Threads:
    """Goes by the log of what was sent, so a message can be answered after its end."""

    def __init__(
        self,
        home: Home,
        history: History,
        roster: Roster,
        incidents: Incidents,
        sent: SentLog,
    ) -> None:
        self._home = home
        self._history = history
        self._roster = roster
        self._incidents = incidents
        self._sent = sent

    def news_behind(self, phone: str, tag: str) -> list[Item]:
        """Return the news in a phone's message, or that which an answer was about."""
        own = list(self._sent.newest([phone]))
        shown = [one.item for one in own if tag in one.places]
        tags = {tag for item in shown for tag in item.answers or [item.tag]}
        return [one.item for one in own if one.item.tag in tags]

    async def background(self, talk: Talk, about: Sequence[Item]) -> Background:
        """Return what the model is to know before it answers."""
        if not talk.phone:
            news = (one for one in self._sent.newest() if not one.item.answers)
            shown = (one for one in news if not is_secret(self._home, one.item))
            lately = list(islice(shown, _MAX_LATELY))
            return Background(sent=lately[::-1], needs_overview=True)

        tags = {item.tag for item in about}
        own = list(self._sent.newest([talk.phone]))
        answers = [one for one in own if tags.intersection(one.item.answers)]
        thread = [*answers[:_MAX_ANSWERS], *(s for s in own if s.item.tag in tags)]
        background = Background(
            sent=thread[::-1],
            entity_ids=[entity_id for one in about for entity_id in one.entity_ids],
        )
        if len(about) > 1 or is_secret(self._home, about[0]):
            return background
        return await self._with_run(background, about[0], is_admin=talk.is_admin)

    async def _with_run(
        self, background: Background, item: Item, *, is_admin: bool
    ) -> Background:
        """Add the run's event. Its other turns may quote what was sent to others."""
        details = await self._history.details(item.decision_id)
        background = replace(
            background,
            decision_id=item.decision_id,
            notes=list(self._notes(item, is_admin=is_admin)),
        )
        if "data" in details:
            at = dt_util.parse_datetime(details["at"], raise_on_error=True)
            seen = Occurrence(at, details["cause"], details["data"])
            return replace(background, occurrence=seen)
        first = next(iter(details.get("messages", ())), {"content": ""})
        return replace(background, body=first["content"].partition(BODY)[2])

    def _notes(self, item: Item, *, is_admin: bool) -> Iterator[str]:
        incident = self._incidents.register.incidents.get(item.tag)
        if incident and incident.entities:
            yield f"This began at {clock(incident.opened_at)}, and is still so."
        if incident and incident.answer and incident.answer.by:
            yield f"{quote(incident.answer.by)} has seen it, and deals with it."
        run = self._history.get(item.decision_id)
        if run and (fixed := [step for step in run.steps if "key" in step]):
            yield done_already(self._home, fixed, run.present)
        # Only an admin can read a trigger's prompt.
        trigger = self._roster.triggers.get(item.trigger_id)
        if is_admin and trigger and trigger.prompt:
            yield f"It was sent for an earlier task (data): {quote(trigger.prompt)}"
