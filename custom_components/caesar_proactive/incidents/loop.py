"""After any change, make the phones agree with an incident's plan."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util import dt as dt_util

from ..delivery.outbox import Delivery, Outbox
from ..delivery.pending import Envelope
from ..delivery.recipients import Recipients
from ..sources.base import Trigger
from ..sources.roster import Roster
from ..tools.gate import Gate
from ..tools.home import Home
from ..util.clock import now
from ..util.loop import SIGNAL_INCIDENTS, StateListener, Timer, async_changed
from ..util.store import ConfirmedStore
from ..util.words import say
from . import wording
from .alerts import Alerts
from .chronicle import Chronicle
from .facts import Answer, Ending, Incident, Report, Terms
from .gathering import Entry, Gathering
from .judge import Judge
from .plan import DAY
from .recoveries import Recoveries
from .register import Folded, Register
from .situation import Plan, Situation
from .waiting import first_chance

# A sensor that flaps all day would leave thousands.
MAX_WITH_BUTTONS = 50


class Incidents:
    """Looks at the home, asks the plan, and hands what it says to the outbox."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        roster: Roster,
        home: Home,
        alerts: Alerts,
        gate: Gate,
        recipients: Recipients,
        outbox: Outbox,
        chronicle: Chronicle,
    ) -> None:
        self.register = Register(store.table("incident"), store.table("sounded"))
        self.recoveries = Recoveries(hass, store, roster, home, self.register)
        self.commit = store.commit
        self._hass = hass
        self._roster = roster
        self._alerts = alerts
        self._gate = gate
        self._recipients = recipients
        self._outbox = outbox
        self._chronicle = chronicle
        self._timers: dict[Incident, Timer] = {}
        self._sendings: dict[Incident, list[asyncio.Task[Delivery]]] = {}
        self._unsure: set[Incident] = set()
        """Those whose last sending a crash may have lost."""
        self._with_buttons: dict[Incident, None] = {}
        """Those that are over and kept for their buttons alone, the oldest first."""
        self._gathering = Gathering(outbox)
        self._listener = StateListener(hass, self._state_changed, self._is_watched)
        self._is_gathering = False
        self._is_started = False
        self._is_closed = False

    @callback
    def load(self) -> None:
        """Take up the stored incidents."""
        self.register.index()
        for incident in self.register.incidents.values():
            if incident.in_flight:
                self._unsure.add(incident)

    @callback
    def listen(self) -> CALLBACK_TYPE:
        """Watch the entities that keep incidents open."""
        return self._listener.open(is_needed=bool(self.register.incidents))

    @callback
    def resume(self) -> None:
        """Go on with them, now that every entity has its state."""
        self._is_started = True
        for incident in list(self.register.incidents.values()):
            self.review(incident, thoroughly=True)

    async def close(self) -> None:
        """Stop, and note what the outbox has safely stored."""
        self._is_closed = True
        while self._timers:
            self._timers.popitem()[1].cancel()
        await self._outbox.flush()
        for incident in self.register.incidents.values():
            if incident.in_flight and self._is_started and incident not in self._unsure:
                incident.in_flight = 0
                self.register.save(incident)

    def find(self, incident_id: str, *, for_call: bool = False) -> Incident | None:
        """Return one that is open at this moment, or whose own buttons still work."""
        if not (incident := self.register.incidents.get(incident_id)):
            return None
        self.review(incident)
        has_buttons = for_call and incident in self._with_buttons
        return incident if has_buttons or not incident.ending else None

    def open_news(self) -> list[Incident]:
        """Return those that somebody was told of, and that are no questions."""
        return [
            incident
            for incident in self.register.incidents.values()
            if incident.told and not (incident.ending or incident.question)
        ]

    def open_matters(self) -> list[Incident]:
        """Return the open news that waits for an answer or for a recovery."""
        return [
            one for one in self.open_news() if one.entities or one.terms.has_buttons
        ]

    def sendings(self, incident: Incident) -> list[asyncio.Task[Delivery]]:
        """Return the first attempts at its latest message, while they last."""
        return self._sendings.get(incident, [])

    def held_until(self, trigger: Trigger) -> dict[str, float]:
        """Return, for each address, how long a trigger's news would wait now."""
        terms = Terms.of(trigger)
        times = {
            address: first_chance(
                terms, self._outbox.hours.quiet_until(trigger.id, address), now()
            )
            for address in self._recipients.resolve_or_default(trigger.recipients)
        }
        return {address: at for address, at in times.items() if at > now()}

    @callback
    def review(
        self, incident: Incident, *, thoroughly: bool = False
    ) -> asyncio.Task[Delivery] | None:
        """Do what its plan says. Return the sending, if there is one.

        `thoroughly` looks at each of its entities, of which a storm has thousands.
        """
        if self._is_closed or not self.register.has(incident):
            return None
        if thoroughly or not incident.storm:
            for entity_id in list(incident.entities):
                self.recoveries.observe(
                    incident, entity_id, is_started=self._is_started
                )
        trigger = self._roster.triggers.get(incident.trigger_id)
        if trigger and thoroughly:
            self._alerts.reword(incident, trigger)
        moment = now()
        judge = Judge(self._gate, incident)
        verdicts = judge.due_alerts(moment)
        was_told = list(incident.told)
        places = incident.places
        steps = incident.escalated
        done = self.register.advance(incident, self._situation(incident, judge), moment)
        # The phones come first, and the record after them.
        sending = None
        if isinstance(done, Plan):
            sending = self._carry_out(incident, done, places, moment)
        for report, decision in verdicts:
            self._gate.record_notification(report.notification, decision, report.trace)
        if isinstance(done, Folded):
            self._forget(incident)
            self._chronicle.folded(done.reports)
            self.review(done.storm)
            return None

        self._chronicle.planned(incident, done, moment, was_told=was_told, steps=steps)
        is_new = done.sound_to and not (was_told or incident.match)
        if is_new and (oldest := self.register.crowd_out(incident.trigger_id, moment)):
            self.review(oldest)
        if done.ending and not done.ending.was_announced:
            self._announce(incident, done.ending)
        self._keep_or_remove(incident, done, moment)
        async_changed(self._hass, None)
        if incident.told:
            async_dispatcher_send(self._hass, SIGNAL_INCIDENTS)
        if self._gathering.has_entries and not self._is_gathering:
            self._gather()
        return sending

    async def acknowledge(self, incident: Incident, by: str | None) -> None:
        """Stop its reminders and escalation, and show the others who has answered."""
        if incident.answer and incident.answer.until is None:
            return
        self.take_on(incident, by)
        self.review(incident)
        # Nobody may be rung once this is known, even after a crash.
        await asyncio.gather(self.commit(), self._outbox.flush())
        self._chronicle.write("acknowledged", incident, by=by)

    @callback
    def take_on(self, incident: Incident, by: str | None) -> None:
        """Note that somebody deals with it, unless somebody does already."""
        if not incident.answer or incident.answer.until:
            line = say("acknowledged_by", name=by or say("somebody"))
            self._answer(incident, Answer(line=line, by=by))
            self._chronicle.taken_on(incident, by)

    @callback
    def snooze(self, incident: Incident, until: float | None, by: str | None) -> None:
        """Keep it quiet until a time, and then tell it again; or end its snooze."""
        if until:
            name = by or say("somebody")
            line = say("snoozed_by", name=name, time=wording.clock(until))
            self._answer(incident, Answer(line=line, by=by, until=until))
            self._chronicle.write("snoozed", incident, by=by, until=until)
        elif incident.answer and incident.answer.until:
            self._answer(incident, replace(incident.answer, until=now()))
        self.review(incident)

    @callback
    def end(self, incident: Incident, ending: Ending) -> None:
        """Close it for a reason that its entities do not show."""
        if not incident.ending:
            self.register.end(incident, ending)
        self.review(incident)

    @callback
    def shift(self, seconds: float) -> None:
        """Follow a step of the clock."""
        for incident in list(self.register.incidents.values()):
            incident.shift(seconds)
            self.register.save(incident)
            self._forget(incident)
            self.review(incident)

    def _keep_or_remove(self, incident: Incident, done: Plan, moment: float) -> None:
        self._note_buttons(incident, are_kept=done.keeps_buttons)
        if self.register.is_done(incident) and not done.keeps_buttons:
            self.register.remove(incident)
            self._forget(incident)
        else:
            self._wait(incident, done.next_at, moment)
        self._listener.update(is_needed=bool(self.register.incidents))

    def _note_buttons(self, incident: Incident, *, are_kept: bool) -> None:
        """Keep track of the buttons that outlast their incident, up to a limit."""
        if not are_kept:
            self._with_buttons.pop(incident, None)
            return
        self._with_buttons[incident] = None
        if len(self._with_buttons) > MAX_WITH_BUTTONS:
            oldest = next(iter(self._with_buttons))
            del self._with_buttons[oldest]
            oldest.pressed = list(oldest.terms.buttons)
            self.review(oldest)

    def _gather(self) -> None:
        """Send what has waited, with all else whose wait ends at this moment."""
        self._is_gathering = True
        try:
            for incident in list(self.register.incidents.values()):
                if incident.was_held or incident.owed:
                    self.review(incident, thoroughly=True)
        finally:
            self._is_gathering = False
            self._chronicle.folded(self._gathering.send())

    def _answer(self, incident: Incident, answer: Answer) -> None:
        incident.answer = answer
        incident.use_up_tokens()
        self.register.save(incident)

    @callback
    def _is_watched(self, data: Mapping[str, Any]) -> bool:
        return bool(self.register.of_entity(data["entity_id"]))

    @callback
    def _state_changed(self, event: Event[Any]) -> None:
        if self._is_closed:
            return
        entity_id = event.data["entity_id"]
        for incident in list(self.register.of_entity(entity_id)):
            # Its state now, which may be newer than the event's, is what counts.
            if self.recoveries.observe(
                incident, entity_id, is_started=self._is_started
            ):
                self.review(incident)

    def _situation(self, incident: Incident, judge: Judge) -> Situation:
        roster = self._roster
        trigger_id = incident.trigger_id
        quiet_until = partial(self._outbox.hours.quiet_until, trigger_id)
        # Until then, a sensor that has recovered may not have said so yet.
        is_early = not self._is_started
        question = incident.question
        trigger = roster.triggers.get(trigger_id)
        return Situation(
            addresses=self._recipients.resolve_or_default,
            allows=judge.allows,
            is_silenced=is_early or roster.is_silenced(trigger_id),
            has_actions=bool(trigger and trigger.actions),
            quiet_until=quiet_until,
            housemates=self._recipients.housemates,
            obstacle=roster.obstacle(trigger_id, question.excused)
            if question
            else None,
        )

    def _carry_out(
        self, incident: Incident, done: Plan, places: list[str], moment: float
    ) -> asyncio.Task[Delivery] | None:
        """Hand a plan to the outbox. `places` are where it was shown before."""
        envelope = _envelope(incident, done)
        if incident in self._unsure and self._is_started:
            self._unsure.remove(incident)
            incident.in_flight = 0
            places = []
            if not done.sound_to:
                done = replace(
                    done,
                    shown=incident.shown,
                    withdraws=not incident.shown,
                    quietly_to=incident.told,
                )
        if done.withdraws:
            self._outbox.withdraw(
                incident.tag, incident.places, replace(envelope, keep=True)
            )
            self._follow(incident, None)
        if not done.shown:
            return None

        reports = done.form.reports if done.form else wording.current(incident, moment)
        envelope = _with_news(envelope, incident, done, reports)
        token = incident.new_token() if done.shown.buttons else ""
        buttons = [replace(button, token=token) for button in done.shown.buttons]
        shown = replace(done.shown, tag=incident.tag, buttons=buttons)
        ringing = replace(envelope, rings=True)

        # Fixed words do not wait for the disk.
        send = partial(self._outbox.send, told=places, urgent=_is_fixed(done))
        sendings = []
        if at_once := [one for one in done.sound_to if one not in done.listable_to]:
            sendings.append(send(shown, at_once, ringing))
        if done.quietly_to:
            sendings.append(send(shown, done.quietly_to, envelope))
        for address in done.listable_to:
            entry = Entry(
                incident=incident,
                shown=shown,
                envelope=ringing,
                reports=reports,
                has_place=address in places,
                sendings=sendings,
            )
            self._gathering.add(address, entry)
        self._follow(incident, sendings)
        return sendings[0] if sendings else None

    def _follow(
        self, incident: Incident, sendings: list[asyncio.Task[Delivery]] | None
    ) -> None:
        """Keep the incident until the outbox has stored what it was handed."""
        incident.in_flight += 1
        if sendings:
            self._sendings[incident] = sendings
        self.register.save(incident)
        self._hass.async_create_task(
            self._landed(incident, sendings), eager_start=False
        )

    async def _landed(
        self, incident: Incident, sendings: list[asyncio.Task[Delivery]] | None
    ) -> None:
        await asyncio.gather(*sendings or ())
        if sendings and self._sendings.get(incident) is sendings:
            del self._sendings[incident]
        await self._outbox.flush()
        if incident.in_flight and not self._is_closed:
            incident.in_flight -= 1
            self.register.save(incident)
            if self.register.has(incident) and self.register.is_done(incident):
                self.review(incident)

    def _announce(self, incident: Incident, ending: Ending) -> None:
        if incident.told or incident.question:
            ending.was_announced = True
            self.register.end(incident, ending)
            self._outbox.calm(incident.tag)
            self._chronicle.ended(incident, ending)

    def _wait(self, incident: Incident, next_at: float | None, moment: float) -> None:
        if incident.entities and (old_at := incident.opened_at + DAY) > moment:
            next_at = min(next_at or old_at, old_at)
        if next_at is None:
            self._forget(incident)
            return
        if incident not in self._timers:
            review = callback(lambda _: self.review(incident, thoroughly=True))
            self._timers[incident] = Timer(self._hass, review)
        self._timers[incident].set(dt_util.utc_from_timestamp(next_at + 0.001))

    def _forget(self, incident: Incident) -> None:
        if timer := self._timers.pop(incident, None):
            timer.cancel()


def _is_fixed(done: Plan) -> bool:
    return all(report.is_alert for report in done.spent)


def _envelope(incident: Incident, done: Plan) -> Envelope:
    question = incident.question
    return Envelope(
        trace=incident.trace,
        critical=incident.terms.critical,
        keep=bool(question or incident.storm),
        pinned=not done.ending,
        is_awaited=incident.terms.is_punctual or bool(question and question.asked_from),
    )


def _with_news(
    envelope: Envelope, incident: Incident, done: Plan, reports: Sequence[Report]
) -> Envelope:
    """Add which run the message tells of, and when that happened."""
    assert done.shown
    if reports and not incident.storm:
        envelope = replace(envelope, about=reports[-1].about, trace=reports[-1].trace)
    if not incident.question:
        item = wording.as_item(incident, done.shown, envelope.trace, envelope.about)
        envelope = replace(envelope, items=[item])
    news = done.spent if done.is_round else reports
    if done.sound_to and news:
        envelope = _dated(envelope, news[-1], done)
    return envelope


def _dated(envelope: Envelope, news: Report, done: Plan) -> Envelope:
    """Let the outbox say when it happened, should it arrive late."""
    assert done.shown
    if done.ending and done.shown.priority <= wording.QUIET:
        return envelope
    is_planned = news.is_alert and news.send == "first" and not news.needs_match
    due_at = news.due_at if is_planned else news.happened_at
    return replace(envelope, happened_at=news.happened_at, due_at=due_at)
