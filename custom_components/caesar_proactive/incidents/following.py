"""Keep incidents with their triggers and entities, through edits and renames."""

from collections.abc import Collection, Iterable

from homeassistant.core import HomeAssistant, callback

from ..sources.base import Trigger
from ..sources.matching import Match
from ..util.clock import now
from .facts import REMOVED, Ending, Incident, Terms
from .loop import Incidents


class Follower:
    """Changes the facts that an edit changes. The plan then does the rest."""

    def __init__(self, hass: HomeAssistant, incidents: Incidents) -> None:
        self._hass = hass
        self._incidents = incidents
        self._register = incidents.register

    def reported(self, trigger_id: str) -> list[str]:
        """Return the entities that a trigger has reported, and that still match."""
        return [
            entity_id
            for incident in self._register.of_trigger(trigger_id)
            if _is_reported(incident)
            for entity_id in incident.entities
        ]

    def reported_at(self, trigger_id: str, entity_id: str) -> float | None:
        """Return when a match that still holds was last reported, if it has been."""
        incident = self._register.about(trigger_id, entity_id)
        if not (incident and _is_reported(incident)):
            return None
        return max([incident.opened_at, *(r.happened_at for r in incident.reports)])

    @callback
    def follow(self, trigger_id: str, trigger: Trigger | None) -> None:
        """Take a change of a trigger, or of whether it is armed."""
        for incident in self._register.of_trigger(trigger_id):
            if trigger and not incident.ending:
                self._adopt(incident, trigger)
            self._incidents.review(incident, thoroughly=True)

    @callback
    def inherit(self, trigger_id: str, heirs: Collection[Trigger]) -> None:
        """Give the incidents of an id that is gone to the one that took its place."""
        for incident in self._register.of_trigger(trigger_id):
            if heir := self._heir(incident, heirs):
                self._register.move(incident, heir.id)
                self._register.move_allowance(trigger_id, heir.id)

    @callback
    def rename(self, old: str, new: str) -> set[str]:
        """Follow an entity to its new id, and return the triggers that it concerns."""
        return {incident.trigger_id for incident in self._register.rename(old, new)}

    @callback
    def drop(self, trigger_id: str) -> None:
        """Close what is open of a trigger that was removed."""
        for incident in self._register.of_trigger(trigger_id):
            if not (incident.question and incident.question.running):
                self._incidents.end(incident, Ending(reason=REMOVED, at=now()))

    @callback
    def keep_runs(self, decision_ids: Collection[str]) -> None:
        """Stop waiting for any other run: a crash has taken it."""
        for incident in self._register.incidents.values():
            for decision_id in {*incident.runs}.difference(decision_ids):
                self._register.leave(decision_id)

    def _adopt(self, incident: Incident, trigger: Trigger) -> None:
        terms = Terms.of(trigger, is_aside=incident.is_aside or bool(incident.question))
        match = incident.match
        if incident.entities and self._fits(incident, trigger.source.match):
            match = trigger.source.match
        if (terms, match) != (incident.terms, incident.match):
            incident.terms = terms
            incident.match = match
            self._register.save(incident)

    def _fits(self, incident: Incident, new: Match | None) -> bool:
        """Whether to go by an edited match. A misspelt state is no recovery."""
        old = incident.match
        if not (new and old):
            return bool(new)
        if (new.to, new.from_) == (old.to, old.from_):
            return new.has_threshold == old.has_threshold
        states = filter(None, map(self._hass.states.get, incident.entities))
        return all(new.is_real(one.state) and new.holds(one.state) for one in states)

    def _heir(self, incident: Incident, heirs: Iterable[Trigger]) -> Trigger | None:
        states = list(filter(None, map(self._hass.states.get, incident.entities)))
        heirs = list(heirs)
        for heir in heirs:
            is_watched = any(heir.source.selects(self._hass, one) for one in states)
            if is_watched and heir.source.match == incident.match:
                return heir
        for heir in heirs:
            is_same_kind = bool(heir.source.match) == bool(incident.match)
            is_watched = any(heir.source.selects(self._hass, one) for one in states)
            is_alone = len(heirs) == 1 and (is_watched or not states)
            if is_same_kind and (is_alone or heir.name == incident.terms.name):
                return heir
        return None


def _is_reported(incident: Incident) -> bool:
    return bool(incident.reports or incident.runs) and not incident.question
