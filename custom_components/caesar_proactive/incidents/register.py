"""Every incident, and each way in which its facts can change. It needs no home."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from ..util.store import Table
from . import storms
from .facts import CROWDED, RECOVERED, Ending, Incident, Report
from .plan import note, plan
from .situation import Plan, Situation
from .storms import PER_TRIGGER, Allowance, Sounding
from .waiting import is_listable

# Of one trigger, those that no recovery will end.
MAX_WITHOUT_MATCH = 50
# Of one trigger, those that wait to be lines of one message.
MAX_LISTED = 1000


@dataclass(frozen=True, slots=True)
class Folded:
    """An incident has gone into a storm's message."""

    storm: Incident
    reports: list[Report]


class Register:
    """Keeps incidents, and finds them by trigger, entity and run."""

    def __init__(
        self, incidents: Table[Incident], sounded: Table[list[Sounding]]
    ) -> None:
        self.incidents = incidents
        self._allowance = Allowance(sounded)
        self._of_trigger: defaultdict[str, dict[Incident, None]] = defaultdict(dict)
        self._of_entity: dict[str, dict[Incident, None]] = {}
        self._of_run: dict[str, Incident] = {}
        self._untold: dict[tuple[str, str], Incident] = {}
        """By trigger and entity, one that the same entity's next match may join."""
        self._gathering: dict[str, Incident] = {}
        """By trigger, the storm that has not been sent."""
        self._held: defaultdict[str, set[Incident]] = defaultdict(set)

    def index(self) -> None:
        """Take up what the table was loaded with."""
        for incident in self.incidents.values():
            self._index(incident)

    def of_trigger(self, trigger_id: str) -> list[Incident]:
        """Return a trigger's, the oldest first."""
        return list(self._of_trigger.get(trigger_id, ()))

    def of_entity(self, entity_id: str) -> Collection[Incident]:
        """Return those that this entity keeps open."""
        return self._of_entity.get(entity_id, ())

    def of_run(self, decision_id: str) -> Incident | None:
        """Return the one in which a run that has not ended speaks."""
        return self._of_run.get(decision_id)

    def about(self, trigger_id: str, entity_id: str) -> Incident | None:
        """Return a trigger's open news about an entity."""
        for incident in self.of_entity(entity_id):
            if incident.trigger_id == trigger_id and not incident.question:
                return incident
        return None

    def has(self, incident: Incident) -> bool:
        """Whether it is still kept."""
        return self.incidents.get(incident.id) is incident

    def save(self, incident: Incident) -> None:
        """Have its changes stored."""
        self.incidents.save(incident.id)

    def add(self, incident: Incident) -> None:
        """Keep a new one."""
        self.incidents[incident.id] = incident
        self._index(incident)

    def open(self, new: Incident) -> Incident:
        """Return the one that this problem has already, or else keep the new one."""
        key = (new.trigger_id, new.subject or "")
        known = self.about(*key) or self._untold.get(key) if new.match else None
        if not known:
            self.add(new)
            return new
        if known.ending:
            known.times += 1
            known.results = {key: known.results[key] for key in known.failures}
        known.ending = None
        self.watch(known, new.entities)
        for decision_id in new.runs:
            self.join(known, decision_id)
        return known

    def join(self, incident: Incident, decision_id: str) -> None:
        """Note that a run may speak in an incident."""
        if decision_id not in self._of_run:
            incident.runs.append(decision_id)
            self._of_run[decision_id] = incident
            self.save(incident)

    def leave(self, decision_id: str) -> Incident | None:
        """Note that a run has ended, and return its incident."""
        if incident := self._of_run.pop(decision_id, None):
            incident.runs.remove(decision_id)
            self.save(incident)
        return incident

    def watch(self, incident: Incident, entity_ids: Iterable[str]) -> None:
        """Keep it open while these match too, unless they have news of their own."""
        for entity_id in entity_ids:
            if incident.question or not self.about(incident.trigger_id, entity_id):
                if incident.subject not in (None, entity_id):
                    # It is a group's now, which one member's match must not reword.
                    self._settle(incident)
                    incident.subject = None
                incident.entities[entity_id] = None
                incident.ending = None
                self._of_entity.setdefault(entity_id, {})[incident] = None
        self.save(incident)

    def release(self, incident: Incident, entity_id: str) -> None:
        """Stop watching an entity."""
        del incident.entities[entity_id]
        if entity_id != incident.subject:
            incident.note_named([entity_id])
        del self._of_entity[entity_id][incident]
        if not self._of_entity[entity_id]:
            del self._of_entity[entity_id]
        self.save(incident)

    def rename(self, old: str, new: str) -> list[Incident]:
        """Follow an entity to its new id, and return its incidents."""
        self._allowance.rename(old, new)
        found = list(self.of_entity(old))
        for incident in found:
            self._unindex(incident)
            incident.entities = {
                new if k == old else k: None for k in incident.entities
            }
            if incident.subject == old:
                incident.subject = new
            self.add(incident)
        return found

    def move(self, incident: Incident, trigger_id: str) -> None:
        """Follow a trigger to its new id."""
        self._unindex(incident)
        incident.trigger_id = trigger_id
        self.add(incident)

    def move_allowance(self, trigger_id: str, heir: str) -> None:
        """Count what a trigger has sounded under its new id."""
        self._allowance.move(trigger_id, heir)

    def end(self, incident: Incident, ending: Ending) -> None:
        """Note that it is over."""
        incident.ending = ending
        for entity_id in list(incident.entities):
            self.release(incident, entity_id)
        # An alarm's is still sent, as its trace.
        if not (incident.terms.critical and ending.reason == RECOVERED):
            incident.reports = [
                report
                for report in incident.reports
                if not (report.needs_match and report.due_at > ending.at)
            ]
        if ending.reason != RECOVERED:
            self._settle(incident)
        self.save(incident)

    def crowd_out(self, trigger_id: str, now: float) -> Incident | None:
        """End the oldest of a trigger's that cannot recover, if it has too many."""
        found = [
            one
            for one in self._of_trigger[trigger_id]
            if one.told and not (one.match or one.question or one.ending)
        ]
        if len(found) <= MAX_WITHOUT_MATCH:
            return None
        self.end(found[0], Ending(reason=CROWDED, at=now))
        return found[0]

    def remove(self, incident: Incident) -> None:
        """Forget it."""
        self._unindex(incident)
        del self.incidents[incident.id]

    def is_done(self, incident: Incident) -> bool:
        """Whether nothing more can come of it."""
        if incident.runs or incident.in_flight or incident.owed:
            return False
        if any(not report.was_sent for report in incident.reports):
            return False
        return bool(incident.ending) or not (incident.told or incident.question)

    def advance(self, incident: Incident, home: Situation, now: float) -> Plan | Folded:
        """Return what is to be done about it now, and take that as done."""
        trigger_free_at = self._allowance.trigger_free_at(incident, now)
        entity_free_at = self._allowance.entity_free_at(incident, now)
        home = replace(
            home,
            storm_until=max(trigger_free_at, entity_free_at),
            is_flapping=entity_free_at > now,
            busy_until=self._allowance.repeat_free_at(incident, now),
        )
        found = plan(incident, home, now)

        held = self._held[incident.trigger_id]
        held.discard(incident)
        is_waiting = incident.unsent(now) and not (found.spent or incident.told)
        if is_waiting and not (incident.storm or incident.question):
            room = MAX_LISTED if is_listable(incident) else PER_TRIGGER
            if found.is_held and len(held) >= room:
                return self._fold(incident, now, now)
            if trigger_free_at > now and not (found.is_held or home.is_flapping):
                return self._fold(incident, trigger_free_at, now)
            if found.is_held:
                held.add(incident)

        if found.sound_to and not found.listable_to:
            self._allowance.spend(incident, now)
        has_changed = found.shown or found.spent or found.withdraws
        waits_anew = (found.is_held, found.owed) != (incident.was_held, incident.owed)
        if has_changed or waits_anew or found.ending is not incident.ending:
            note(incident, found, now)
            self.save(incident)
        if found.sound_to:
            self._settle(incident)
        return found

    def _fold(self, incident: Incident, due_at: float, now: float) -> Folded:
        self.remove(incident)
        if not (storm := self._gathering.get(incident.trigger_id)):
            storm = storms.new_storm(incident, due_at, now)
            storm.ending = incident.ending
            self.add(storm)
        storms.count_in(storm, incident, now)
        if storm.is_aside and not incident.is_aside:
            storm.is_aside = False
            storm.terms = incident.terms
        storm.results |= incident.results
        storm.failures = sorted({*storm.failures, *incident.failures})
        storm.match = storm.match or incident.match
        storm.note_named(filter(None, [incident.subject, *incident.named]))
        self.watch(storm, incident.entities)
        for decision_id in incident.runs:
            self.join(storm, decision_id)
        return Folded(storm, incident.unsent(now))

    def _index(self, incident: Incident) -> None:
        trigger_id = incident.trigger_id
        self._of_trigger[trigger_id][incident] = None
        for entity_id in incident.entities:
            self._of_entity.setdefault(entity_id, {})[incident] = None
        self._of_run |= dict.fromkeys(incident.runs, incident)
        if incident.told or incident.question:
            return
        if incident.storm:
            self._gathering[trigger_id] = incident
        elif incident.subject and incident.match:
            self._untold[trigger_id, incident.subject] = incident

    def _settle(self, incident: Incident) -> None:
        """Let nothing more join it unasked."""
        trigger_id = incident.trigger_id
        if self._gathering.get(trigger_id) is incident:
            del self._gathering[trigger_id]
        if self._untold.get(key := (trigger_id, incident.subject or "")) is incident:
            del self._untold[key]

    def _unindex(self, incident: Incident) -> None:
        self._settle(incident)
        self._held[incident.trigger_id].discard(incident)
        del self._of_trigger[incident.trigger_id][incident]
        for entity_id in incident.entities:
            del self._of_entity[entity_id][incident]
            if not self._of_entity[entity_id]:
                del self._of_entity[entity_id]
        for decision_id in incident.runs:
            del self._of_run[decision_id]
