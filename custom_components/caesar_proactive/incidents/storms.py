"""How often one trigger may sound, so that no storm uses up a channel's quota."""

from collections.abc import MutableMapping
from dataclasses import replace

from ..audit.record import ALERT
from ..util.words import say, some
from . import wording
from .facts import Incident, Report, Storm

MINUTE = 60
PER_TRIGGER = 10
PER_ENTITY = 5
_REPEATS = 8
_MAX_NAMES = 8
# In place of an entity: the one message that a minute has on top of its limit.
_THE_REST = "*"

type Sounding = tuple[float, str | None]
"""When a trigger sounded, and about which entity."""


class Allowance:
    """Knows what has sounded in the last minute."""

    def __init__(self, sounded: MutableMapping[str, list[Sounding]]) -> None:
        self._sounded = sounded

    def spend(self, incident: Incident, now: float) -> None:
        """Count that an incident is about to sound."""
        if not incident.question:
            about = _THE_REST if _is_the_rest(incident) else incident.subject
            recent = self._recent(incident.trigger_id, now)
            self._sounded[incident.trigger_id] = [*recent, (now, about)]

    def move(self, trigger_id: str, heir: str) -> None:
        """Count a trigger's soundings under its new id."""
        if trigger_id in self._sounded:
            self._sounded[heir] = self._sounded[trigger_id]
            del self._sounded[trigger_id]

    def rename(self, old: str, new: str) -> None:
        """Count an entity's soundings under its new id."""
        for trigger_id, sounded in list(self._sounded.items()):
            if any(entity_id == old for _, entity_id in sounded):
                self._sounded[trigger_id] = [
                    (at, new if entity_id == old else entity_id)
                    for at, entity_id in sounded
                ]

    def trigger_free_at(self, incident: Incident, now: float) -> float:
        """Return when its trigger may next sound."""
        if incident.question:
            return 0
        recent = self._recent(incident.trigger_id, now)
        if _is_the_rest(incident):
            return _free_at([at for at, about in recent if about == _THE_REST], 1)
        times = [at for at, about in recent if about != _THE_REST]
        is_past_limit = _is_past_limit(incident, now) and not incident.subject
        return _free_at(times, 1 if is_past_limit else PER_TRIGGER)

    def repeat_free_at(self, incident: Incident, now: float) -> float:
        """Return when it may ring again, and still leave room for what is new."""
        recent = self._recent(incident.trigger_id, now)
        return _free_at([at for at, about in recent if about != _THE_REST], _REPEATS)

    def entity_free_at(self, incident: Incident, now: float) -> float:
        """Return when its entity may next sound. A storm sounds once a minute."""
        if incident.storm:
            return (incident.rang_at or 0) + MINUTE
        if incident.question or not incident.subject:
            return 0
        recent = self._recent(incident.trigger_id, now)
        times = [at for at, entity_id in recent if entity_id == incident.subject]
        return _free_at(times, 1 if _is_past_limit(incident, now) else PER_ENTITY)

    def _recent(self, trigger_id: str, now: float) -> list[Sounding]:
        sounded = self._sounded.get(trigger_id, ())
        return [one for one in sounded if 0 <= now - one[0] < MINUTE]


def _is_the_rest(incident: Incident) -> bool:
    return bool(incident.storm and not incident.told)


def _is_past_limit(incident: Incident, now: float) -> bool:
    return any(report.is_past_limit for report in incident.unsent(now))


def _free_at(times: list[float], limit: int) -> float:
    return times[-limit] + MINUTE if len(times) >= limit else 0


def new_storm(first: Incident, due_at: float, now: float) -> Incident:
    """Return the incident that will stand for this one and those after it."""
    said = wording.current(first, now)[-1]
    report = Report(
        trace=said.trace,
        about=ALERT,
        notification=replace(said.notification, title=first.terms.name, picture=None),
        happened_at=said.happened_at,
        due_at=due_at,
        was_judged=True,
    )
    return Incident(
        id=f"{first.id}-storm",
        trigger_id=first.trigger_id,
        trace=first.trace,
        opened_at=first.opened_at,
        terms=first.terms,
        is_aside=first.is_aside,
        match=first.match,
        storm=Storm(),
        reports=[report],
    )


def count_in(storm: Incident, folded: Incident, now: float) -> None:
    """Have a storm's message stand for one more incident."""
    assert storm.storm
    tally = storm.storm
    said = [report.notification for report in wording.current(folded, now)]
    name = folded.fills.get("name") if folded.subject or folded.match else None
    if name not in tally.names:
        tally.count += len(folded.entities) or 1
        if name and len(tally.names) < _MAX_NAMES:
            tally.names.append(name)
    names = some(tally.names, tally.count) if tally.names else said[-1].message
    [report] = storm.reports
    report.notification = replace(
        report.notification,
        message=say("storm", count=tally.count, names=names),
        priority=max(one.priority for one in (report.notification, *said)),
    )
