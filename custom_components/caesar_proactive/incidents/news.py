"""Put alerts and the model's words into incidents: what is due, and how much of it."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from homeassistant.core import HomeAssistant, callback

from ..audit.bus import Trace
from ..audit.history import History
from ..audit.record import ALERT, WORDS
from ..const import CONF_DEFAULT_PRIORITY, CONF_DEFAULT_RECIPIENTS
from ..delivery.base import Notification
from ..delivery.outbox import Delivery, Outbox
from ..delivery.pending import Envelope
from ..sources.base import Occurrence, Trigger
from ..sources.schema import PLACEHOLDER
from ..tools.gate import Gate
from ..tools.home import Home, local
from ..util.text import clamp
from ..util.words import say, some
from .incident import Incident, Owed
from .tracker import Incidents, adopt, now

MINUTE = 60
# A flapping sensor, or a house full of them, must not use up a channel's quota.
PER_ENTITY, PER_TRIGGER = 5, 10
MAX_PLAIN = 50
_MAX_NAMES = 8


class Case(Protocol):
    """A job, as far as its news is concerned."""

    trace: Trace
    occurrence: Occurrence
    alerted: bool
    counted: bool


class News:
    """Decides, once, whether a job's alert is due."""

    def __init__(
        self,
        hass: HomeAssistant,
        config: Mapping[str, Any],
        home: Home,
        gate: Gate,
        outbox: Outbox,
        history: History,
        incidents: Incidents,
    ) -> None:
        self._hass, self._config = hass, config
        self._home, self._gate, self._outbox = home, gate, outbox
        self._history, self._incidents = history, incidents
        self._sent: defaultdict[str, list[tuple[float, str | None]]] = defaultdict(list)
        """By trigger, the time and entity of each alert of the last minute."""

    def recipients(self, trigger: Trigger | None) -> list[str]:
        """Return who is told."""
        own = trigger and trigger.recipients
        return list(own or self._config[CONF_DEFAULT_RECIPIENTS])

    def is_answered(self, trigger: Trigger, seen: Occurrence) -> str | None:
        """Return why a reminder is not wanted, if somebody has answered."""
        if not (seen.is_reminder and seen.entity_id):
            return None
        for incident in self._incidents.news(trigger.id, seen.entity_id):
            if incident.answer:
                return "snoozed" if incident.snoozed_until else "acknowledged"
        return None

    @callback
    def offer(
        self, trigger: Trigger, job: Case, *, failed: bool = False, runs: bool = True
    ) -> bool:
        """See to a job's alert if it is due, and say whether it goes out now.

        `failed` means that no word will come from the model.
        """
        if job.alerted or not (trigger.alerts_first or (trigger.alert and failed)):
            return False
        job.alerted, entity_id = True, job.occurrence.entity_id
        sent = self._sent[trigger.id]
        sent[:] = [one for one in sent if abs(now() - one[0]) < MINUTE]
        own = [at for at, about in sent if about == entity_id]
        is_rationed = len(own) >= (PER_ENTITY if runs else 1) and entity_id
        is_storm = len(sent) >= PER_TRIGGER or (own and not (runs or entity_id))
        words = self.alert(trigger, job.occurrence)
        at_once = not (is_rationed or is_storm)
        if at_once:
            sent.append((now(), entity_id))
        if not self._gate.allows_alert(words, trigger, job.trace if at_once else None):
            return at_once
        if at_once:
            self._incidents.tell(incident := self._stage(trigger, job, words, ALERT))
            self._incidents.review(incident)
        elif is_rationed:
            # The last one of a burst may be the one that stays wet.
            if self._hold(trigger, job, words, due := own[-1] + MINUTE):
                sent.append((due, entity_id))
        else:
            self._count(trigger, job, words, sent[0][0] + MINUTE)
        return at_once

    @callback
    def remind(self, trigger: Trigger, job: Case, seconds: float) -> None:
        """Tell again, when a cooldown ends, a match that came back after its end."""
        ago = self._incidents.since_recovery(trigger.id, job.occurrence.entity_id or "")
        if trigger.alert and ago < trigger.cooldown_seconds:
            words = self.alert(trigger, job.occurrence)
            if self._gate.allows_alert(words, trigger, None):
                self._hold(trigger, job, words, now() + seconds)

    async def pass_on(
        self, trigger: Trigger, job: Case, words: Notification, number: int
    ) -> Delivery:
        """Send the model's words. Its first take the incident's place."""
        about, entities = f"{WORDS}-{number}", self._recoverable(trigger, job)
        if job.counted and entities:
            self._history.note_delivery(job.trace.decision_id, about, "", "counted")
            return Delivery(True)
        if trigger.alerts_first and not number:
            if not (entities or job.counted or self._find(trigger, job)):
                # Its alert has been acknowledged, so nothing may ring again.
                words = replace(words, priority=min(words.priority, 2))
                return await self.send(trigger, job.trace, words, about)
            least = self.alert(trigger, job.occurrence).priority
            words = replace(words, priority=max(words.priority, least))
        recovered = partial(self._incidents.has_recovered, trigger.id)
        if number or (entities and all(map(recovered, entities))):
            return await self.send(trigger, job.trace, words, about)
        incident = self._stage(trigger, job, words, about)
        return await asyncio.shield(self._incidents.tell(incident, urgent=False))

    async def send(
        self, trigger: Trigger, trace: Trace, words: Notification, about: str
    ) -> Delivery:
        """Send words that belong to no incident."""
        envelope = Envelope(trace, about, trigger.critical)
        sending = self._outbox.send(words, self.recipients(trigger), envelope)
        return await asyncio.shield(sending)

    def alert(self, trigger: Trigger, seen: Occurrence) -> Notification:
        """Fill the placeholders. What fills one is never read for more of them."""
        alert = trigger.alert
        assert alert
        home, entities = self._home, seen.entity_ids
        areas = dict.fromkeys(area.name for area in map(home.area, entities) if area)
        new = seen.cause.get("to")
        values = {
            "name": some(self._names(trigger, seen)),
            "area": some(list(areas)) or self._hass.config.location_name,
            "state": home.spoken(entities[0], new) if new and entities else "",
            "time": local(seen.since or seen.at),
        }
        fill = partial(PLACEHOLDER.sub, lambda found: values[found[1]])
        message = fill(alert.message).strip() or trigger.name
        if seen.others and (len(entities) != 1 and "{name}" not in alert.message):
            message += f"\n{values['name']}"
        return Notification(
            "",
            clamp(fill(alert.title) if alert.title else trigger.name, 400),
            message,
            int(alert.priority or self._config.get(CONF_DEFAULT_PRIORITY, 3)),
            link=trigger.click,
            picture=seen.picture,
        )

    def rehearse(
        self, trigger: Trigger, seen: Occurrence, *, failed: bool
    ) -> dict[str, Any] | None:
        """Return the alert that would go out, and send nothing."""
        if not (trigger.alerts_first or (trigger.alert and failed)):
            return None
        words = self.alert(trigger, seen)
        shown = {key: getattr(words, key) for key in ("title", "message", "priority")}
        return shown | {"allowed": self._gate.allows_alert(words, trigger, None)}

    def _names(self, trigger: Trigger, seen: Occurrence) -> list[str]:
        if not seen.entity_ids and seen.others:
            return [say("times", name=trigger.name, count=len(seen.others) + 1)]
        return list(map(self._home.name, seen.entity_ids)) or [trigger.name]

    def _recoverable(self, trigger: Trigger, job: Case) -> list[str] | None:
        entities = job.occurrence.entity_ids
        return list(filter(trigger.source.can_recover, entities)) or None

    def _find(self, trigger: Trigger, job: Case) -> Incident | None:
        entities, tag = {*(self._recoverable(trigger, job) or ())}, job.trace.tag(0)
        for one in self._incidents.news(trigger.id):
            if not one.count and (one.id == tag or entities & {*(one.entities or ())}):
                return one
        return None

    def _stage(
        self,
        trigger: Trigger,
        job: Case,
        words: Notification,
        about: str,
        at: float = 0,
    ) -> Incident:
        """Make these the words of the job's incident, which is opened if need be."""
        entities = self._recoverable(trigger, job)
        if not (incident := self._find(trigger, job)):
            incident = self._open(trigger, job.trace.tag(0), job, words)
            rings = False
        else:
            is_new = incident.trace.decision_id != job.trace.decision_id
            rings = is_new or words.priority > incident.words.priority
            if is_new and not (job.occurrence.is_reminder or incident.snoozed_until):
                incident.answer = None
        if entities:
            incident.entities = list(
                dict.fromkeys([*(incident.entities or ()), *entities])
            )
        incident.trace, incident.words = job.trace, replace(words, tag=incident.id)
        incident.owed = Owed(at, about, rings and not incident.answer)
        reached = incident.escalate[: incident.escalated]
        incident.recipients = self.recipients(trigger)
        incident.recipients += [name for step in reached for name in step.recipients]
        return incident

    def _open(
        self, trigger: Trigger, tag: str, job: Case, words: Notification
    ) -> Incident:
        plain = self._incidents.news(trigger.id)
        plain = [one for one in plain if one.entities is None and not one.has_buttons]
        if len(plain) >= MAX_PLAIN:
            self._incidents.end(plain[0], "crowded")
        incident = Incident(tag, job.trace, now(), replace(words, tag=tag), None)
        incident.recipients = self.recipients(trigger)
        adopt(incident, trigger)
        self._incidents.add(incident)
        return incident

    def _hold(
        self, trigger: Trigger, job: Case, words: Notification, at: float
    ) -> bool:
        """Have an alert go out later, unless one will already."""
        if (incident := self._find(trigger, job)) and incident.owed:
            return False
        self._incidents.save(incident := self._stage(trigger, job, words, ALERT, at))
        self._incidents.review(incident)
        return True

    def _count(
        self, trigger: Trigger, job: Case, words: Notification, at: float
    ) -> None:
        """Count an alert in the one message that the rest of a storm becomes."""
        job.counted, incidents = True, self._incidents
        entities = self._recoverable(trigger, job) or []
        storms = [one for one in incidents.news(trigger.id) if one.count]
        if not (storm := next((one for one in storms if not one.told), None)):
            storm = self._open(trigger, job.trace.tag("storm"), job, words)
            storm.owed = Owed(at, "")
        for older in storms:
            if older.told and older.entities and {*entities} & {*older.entities}:
                older.entities = [one for one in older.entities if one not in entities]
                incidents.save(older)
                if not older.entities:
                    incidents.end(older, "replaced")
        self._history.note_delivery(job.trace.decision_id, ALERT, "", "counted")
        if entities and {*entities} <= {*(storm.entities or ())}:
            return
        storm.entities = [*(storm.entities or ()), *entities] or None
        storm.count += len(job.occurrence.entity_ids) or 1
        names = job.occurrence.entity_ids and self._names(trigger, job.occurrence)
        storm.names = [*storm.names, *names][:_MAX_NAMES]
        named = some(storm.names, storm.count) if storm.names else words.message
        storm.words = replace(
            storm.words,
            title=trigger.name,
            message=say("storm", count=storm.count, names=named),
        )
        incidents.save(storm)
        incidents.review(storm)
