"""Keep each incident until it is over, and send what it owes when that is due."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..delivery.base import Button, Notification
from ..delivery.outbox import Delivery, Outbox
from ..delivery.pending import Envelope
from ..delivery.recipients import Recipients
from ..sources.base import Trigger
from ..tools.home import local
from ..util.loop import Timer, async_changed
from ..util.store import ConfirmedStore, Table
from ..util.words import say, some
from .incident import DAY, INCIDENT, Incident, Owed, from_approvals


def now() -> float:
    """Return the present as an epoch."""
    return dt_util.utcnow().timestamp()


class Incidents:
    """The open incidents, questions among them."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        audit: Audit,
        outbox: Outbox,
        recipients: Recipients,
        find: Callable[[str], Trigger | None],
    ) -> None:
        """`find` gives a trigger as it is now."""
        self.commit = store.commit
        self.on_close: list[Callable[[Incident, str], None]] = []
        self._hass, self._store, self._audit = hass, store, audit
        self._outbox, self._recipients, self._find = outbox, recipients, find
        self._timers: dict[Incident, Timer] = {}
        self._watches: dict[Incident, tuple[list[str], CALLBACK_TYPE]] = {}
        self._hushed: set[str] = set()
        self._started = self._closed = False

    async def load(self) -> None:
        """Take over the questions that release 0.1 kept in a store of their own."""
        formats = {"incident": INCIDENT}
        old = ConfirmedStore(self._hass, "approvals", formats, [from_approvals])
        await old.load()
        for incident in (found := old.table("incident")).values():
            self._table(incident)[incident.id] = incident
        if not found or await self.commit():
            await old.close(remove=True)
        for incident in self.all():
            if incident.in_flight:
                incident.in_flight, incident.owed = 0, incident.owed or Owed(0, "")

    @callback
    def resume(self) -> None:
        """Go on with them, now that every entity has its state."""
        self._started = True
        for incident in list(self.all()):
            self.review(incident)

    async def close(self) -> None:
        """Stop watching."""
        self._closed = True
        for incident in list(self._timers):
            self._unwatch(incident)
        await self._outbox.flush()
        if not self._started:
            return
        for incident in self.all():
            if incident.in_flight:
                incident.in_flight = 0
                self.save(incident)

    def all(self, trigger_id: str = "") -> Iterator[Incident]:
        """Yield one trigger's, or everyone's."""
        for owner in [trigger_id] if trigger_id else self._store.owners("incident"):
            yield from self._store.table("incident", owner).values()

    def news(self, trigger_id: str, entity_id: str | None = None) -> list[Incident]:
        """Return a trigger's that are no questions, perhaps about one entity."""
        return [
            one
            for one in self.all(trigger_id)
            if not one.question and entity_id in (None, *(one.entities or ()))
        ]

    def get(self, incident_id: str) -> Incident | None:
        """Return one that is still open."""
        found = next((one for one in self.all() if one.id == incident_id), None)
        if found:
            self.review(found)
        return found if found and self.is_open(found) else None

    def is_open(self, incident: Incident) -> bool:
        """Whether it has not closed."""
        return self._table(incident).get(incident.id) is incident

    def has_recovered(self, trigger_id: str, entity_id: str) -> bool:
        """Whether an entity's match is over. This is the one idea of recovery."""
        trigger, state = self._find(trigger_id), self._hass.states.get(entity_id)
        return bool(
            trigger and state and trigger.source.has_recovered(self._hass, state)
        )

    def since_recovery(self, trigger_id: str, entity_id: str) -> float:
        """Return how long ago its recovery cleared news, or ended an escalation."""
        return now() - float(
            self._store.table("recovered", trigger_id).get(entity_id, 0)
        )

    @callback
    def drop(self, trigger_id: str) -> None:
        """Close the news of a trigger that was removed."""
        for incident in self.news(trigger_id):
            self.end(incident, "removed")
        self._store.table("recovered", trigger_id).clear()

    @callback
    def add(self, incident: Incident) -> None:
        """Keep a new incident."""
        self._table(incident)[incident.id] = incident

    @callback
    def save(self, incident: Incident) -> None:
        """Have its changes stored and shown."""
        self._table(incident).save(incident.id)
        async_changed(self._hass, None)

    @callback
    def follow(self, trigger_id: str, *, hushed: bool) -> None:
        """Take a change of a trigger. One that is hushed escalates nothing."""
        (self._hushed.add if hushed else self._hushed.discard)(trigger_id)
        for incident in list(self.all(trigger_id)) if self._started else ():
            if (trigger := self._find(trigger_id)) and not incident.question:
                adopt(incident, trigger)
                self.save(incident)
            self.review(incident)

    @callback
    def shift(self, seconds: float) -> None:
        """Follow a step of the clock, so that what was five minutes away still is."""
        for incident in list(self.all()):
            incident.opened_at += seconds
            if incident.owed:
                incident.owed.at += seconds
            self._unwatch(incident)
            self.save(incident)
            self.review(incident)

    @callback
    def review(self, incident: Incident) -> None:
        """Close it if it is over; else send what is due, and wait for what is next."""
        if self._closed or not self.is_open(incident):
            return
        if incident.question and incident.question.running:
            self._unwatch(incident)
            return
        owed = incident.owed
        # What nobody has been told yet is looked at only when its time comes.
        if incident.told or not owed or owed.at <= now():
            if reason := self._ending(incident):
                if owed and incident.count and not incident.clear:
                    self.tell(incident)
                self.end(incident, reason)
                return
            if incident.trace.trigger_id not in self._hushed:
                self._press(incident)
            if incident.owed and incident.owed.at <= now():
                self.tell(incident)
        self._watch(incident)

    @callback
    def tell(
        self, incident: Incident, *, urgent: bool = True
    ) -> asyncio.Task[Delivery]:
        """Hand what it owes to the outbox."""
        owed, incident.owed = incident.owed or Owed(0, ""), None
        told, to = incident.told, owed.to or [*incident.told, *incident.recipients]
        if incident.answer:
            to = told or to
        incident.told = list(dict.fromkeys([*told, *self._recipients.resolve(to)]))
        if not (told or incident.question):
            incident.opened_at = now()
            self._write("opened", incident, critical=incident.critical)
        keep = bool(incident.question or incident.count)
        envelope = Envelope(
            incident.trace, owed.about, incident.critical, keep, True, owed.rings
        )
        sending = self._outbox.send(
            _shown(incident), to, envelope, told=told, urgent=urgent
        )
        incident.in_flight += 1
        self.save(incident)
        self._watch(incident)
        return self._hass.async_create_task(self._landed(incident, sending))

    async def acknowledge(self, incident: Incident, by: str | None) -> None:
        """Stop its reminders and escalation, and show the others who has answered."""
        if incident.answer and not incident.snoozed_until:
            return
        incident.snoozed_until = None
        self._answered(incident, say("acknowledged_by", name=by or say("somebody")))
        # Nobody may be escalated to once this is known, even after a crash.
        await asyncio.gather(self.commit(), self._outbox.flush())
        self._write("acknowledged", incident, by=by)
        if incident.entities is None and self.is_open(incident):
            self.end(incident, "acknowledged")

    @callback
    def snooze(self, incident: Incident, until: float | None, by: str | None) -> None:
        """Keep it quiet until a time, and then tell it again; or end its snooze."""
        if until:
            incident.snoozed_until, time = (
                until,
                local(dt_util.utc_from_timestamp(until)),
            )
            name = by or say("somebody")
            self._answered(incident, say("snoozed_by", name=name, time=time))
        elif incident.snoozed_until:
            incident.snoozed_until = now()
            self.review(incident)

    @callback
    def end(self, incident: Incident, reason: str) -> None:
        """Close it. With `clear`, news that is over leaves the phones."""
        self.forget(incident)
        tag, trace = incident.words.tag, incident.trace
        self._outbox.unpin(tag)
        if not (incident.told or incident.question):
            return
        if reason == "replaced" or (
            incident.clear and reason in ("recovered", "removed")
        ):
            envelope = Envelope(trace, critical=incident.critical, keep=True)
            self._outbox.withdraw(tag, incident.told, envelope)
        if not incident.question:
            self._write("closed", incident, reason=reason)
        for hear in self.on_close:
            hear(incident, reason)

    @callback
    def forget(self, incident: Incident) -> None:
        """Delete it, and tell nobody."""
        self._unwatch(incident)
        del self._table(incident)[incident.id]
        async_changed(self._hass, None)

    def _table(self, incident: Incident) -> Table[Incident]:
        return self._store.table("incident", incident.trace.trigger_id)

    def _answered(self, incident: Incident, answer: str) -> None:
        incident.answer, incident.digests, incident.owed = answer, [], Owed(0, "")
        self.tell(incident)

    async def _landed(
        self, incident: Incident, sending: asyncio.Task[Delivery]
    ) -> Delivery:
        delivery = await sending
        await self._outbox.flush()
        if incident.in_flight and self.is_open(incident):
            incident.in_flight -= 1
            self.save(incident)
        return delivery

    def _ending(self, incident: Incident) -> str | None:
        if (expires_at := incident.expires_at) and now() >= expires_at:
            return "timeout"
        if (entities := incident.entities) is None:
            return None
        # An entity that was deleted will never say that it has recovered.
        is_old = not incident.question and now() - incident.opened_at >= DAY
        left = [
            one
            for one in entities
            if not self.has_recovered(incident.trace.trigger_id, one)
            and not (is_old and self._hass.states.get(one) is None)
        ]
        if left != entities:
            trigger = self._find(trigger_id := incident.trace.trigger_id)
            matters = incident.told and (incident.clear or incident.escalate)
            if matters and trigger and trigger.cooldown_seconds:
                for entity_id in {*entities} - {*left}:
                    self._store.table("recovered", trigger_id)[entity_id] = now()
            incident.entities = left
            self.save(incident)
        return None if left else "recovered"

    def _press(self, incident: Incident) -> None:
        """Ring again at the end of a snooze, and take each step that is due."""
        if incident.snoozed_until and incident.snoozed_until <= now():
            incident.snoozed_until = incident.answer = None
            incident.owed = Owed(0, "", rings=True)
        while (due := incident.escalates_at) and due <= now():
            to = list(incident.escalate[incident.escalated].recipients)
            incident.escalated += 1
            incident.recipients += [one for one in to if one not in incident.recipients]
            # Whoever was owed something already still is.
            earlier = incident.owed.to if incident.owed else []
            only = [*earlier, *to] if to and earlier is not None else None
            incident.owed = Owed(0, "escalation", True, only)
            names = some([self._recipients.name(one) for one in to or incident.told])
            self._write("escalated", incident, step=incident.escalated, recipient=names)

    def _watch(self, incident: Incident) -> None:
        times = [incident.expires_at, incident.owed.at if incident.owed else None]
        if incident.trace.trigger_id not in self._hushed:
            times += [incident.snoozed_until, incident.escalates_at]
        if incident.entities and incident.opened_at + DAY > now():
            times.append(incident.opened_at + DAY)
        due = min(filter(None, times), default=None)
        review = callback(lambda _: self.review(incident))
        if not self._closed:
            timer = self._timers.setdefault(incident, Timer(self._hass, review))
            timer.set(dt_util.utc_from_timestamp(due + 0.001) if due else None)
        entities = [] if self._closed else list(incident.entities or ())
        watched, stop = self._watches.get(incident, ([], None))
        if not {*entities} <= {*watched}:
            if stop:
                stop()
            stop = async_track_state_change_event(self._hass, entities, review)
            self._watches[incident] = (entities, stop)

    def _unwatch(self, incident: Incident) -> None:
        if timer := self._timers.pop(incident, None):
            timer.set()
        if watch := self._watches.pop(incident, None):
            watch[1]()

    def _write(self, kind: str, incident: Incident, **more: Any) -> None:
        self._audit.write(
            f"incident.{kind}",
            incident.trace,
            incident_id=incident.id,
            entity_id=next(iter(incident.entities or ()), None),
            **more,
        )


def adopt(incident: Incident, trigger: Trigger) -> None:
    """Copy what it needs of its trigger, which a typo may take away."""
    incident.critical, incident.escalate = trigger.critical, trigger.escalate
    incident.clear = bool(trigger.alert and trigger.alert.clear)
    incident.has_buttons = bool(
        trigger.critical or trigger.escalate or trigger.source.reminds
    )


def _shown(incident: Incident) -> Notification:
    words = incident.words
    if incident.answer:
        return replace(words, message=f"{incident.answer}\n{words.message}", priority=1)
    kind, answers = "incident", ("acknowledge", "snooze")
    if incident.question:
        kind, answers = "approval", ("approve", "reject")
    elif not incident.has_buttons:
        return words
    token, for_admins = incident.new_token(), bool(incident.question)
    buttons = [
        Button(say(f"button_{one}"), f"{kind}/{incident.id}/{one}", token, for_admins)
        for one in answers
    ]
    return replace(words, buttons=buttons)
