"""Take what runs have to say into their incidents."""

import asyncio
from dataclasses import replace
from typing import Any

from homeassistant.core import callback

from ..audit.bus import Trace
from ..audit.history import History
from ..audit.record import ALERT
from ..delivery.base import Notification
from ..delivery.outbox import Delivery
from ..sources.base import Occurrence, Trigger
from ..tools.gate import Gate
from ..util.clock import now
from . import alerts, reports
from .alerts import Alerts, Wanted
from .facts import Incident, Report, Terms
from .loop import Incidents
from .wording import QUIET, trigger_tag

_MINOR_SECONDS = 3600
_MAX_MINOR_LINES = 8


class News:
    """Opens an incident when a match is admitted, so that no run can lose its alert."""

    def __init__(
        self, alerts: Alerts, gate: Gate, history: History, incidents: Incidents
    ) -> None:
        self._alerts = alerts
        self._gate = gate
        self._history = history
        self._incidents = incidents
        self._register = incidents.register

    def is_answered(self, trigger: Trigger, seen: Occurrence) -> str | None:
        """Return why a reminder is not wanted, if somebody has answered."""
        incident = self._register.about(trigger.id, seen.entity_id or "")
        if not (seen.is_reminder and incident and incident.answer):
            return None
        return "snoozed" if incident.answer.until else "acknowledged"

    @callback
    def admit(
        self, trigger: Trigger, trace: Trace, seen: Occurrence, starts_at: float
    ) -> bool:
        """Take a match that has a run, and return whether it has an incident yet.

        Call it again when the run's group has grown. An alert that waits for the model
        does so for one runtime, queue or no queue.
        """
        kind = alerts.wanted(trigger, seen)
        if kind and kind.is_minor:
            kind = None
        if not (kind or any(map(trigger.source.can_recover, seen.entity_ids))):
            return False
        fills = self._alerts.fills(trigger, seen)
        incident = self._incident(trigger, trace, seen, fills)
        if kind:
            wait = 0 if kind.send == "first" else trigger.max_runtime_seconds
            alert = self._alert(trigger, trace, seen, kind, fills, starts_at + wait)
            reports.add_alert(incident, alert)
        self._incidents.review(incident)
        return True

    @callback
    def refuse(self, trigger: Trigger, trace: Trace, seen: Occurrence) -> bool:
        """Take a match that a limit denies its run. Return whether it has an alert."""
        if not (kind := alerts.wanted(trigger, seen)):
            return False
        if kind.is_minor:
            self.mention_failure(trigger, trace, seen)
            return False
        self._without_run(trigger, trace, seen, kind, now(), is_past_limit=True)
        return True

    @callback
    def after_cooldown(
        self, trigger: Trigger, trace: Trace, seen: Occurrence, seconds: float
    ) -> Incident | None:
        """Take a match that a cooldown holds back. Return its incident, if it gets one.

        It does if the phones would otherwise show that all is well.
        """
        entity_id = seen.entity_id or ""
        kind = alerts.wanted(trigger, seen)
        if not kind or kind.is_minor or not trigger.source.can_recover(entity_id):
            return None
        is_sure_alarm = trigger.critical and kind.send != "on_failure"
        cleared_at = self._incidents.recoveries.cleared_at(trigger.id, entity_id)
        dropped_at = self._incidents.recoveries.dropped_at(trigger.id, entity_id)
        is_back = now() - max(cleared_at, dropped_at) < trigger.cooldown_seconds
        if is_back and dropped_at > cleared_at and trigger.digest:
            # Nobody has been told, and the digest must not go without it.
            seconds = 0
        if self._register.about(trigger.id, entity_id) or not (
            is_sure_alarm or is_back
        ):
            return None
        self._without_run(trigger, trace, seen, kind, now() + seconds, needs_match=True)
        return self._register.about(trigger.id, entity_id)

    async def tell(
        self,
        trigger: Trigger,
        trace: Trace,
        seen: Occurrence,
        words: Notification,
        about: str,
        *,
        is_first: bool,
    ) -> Delivery:
        """Send the model's words. Its first go in the place of its match."""
        words = alerts.marked(words, seen)
        incident = self._register.of_run(trace.decision_id)
        if is_first and not incident:
            fills = self._alerts.fills(trigger, seen)
            incident = self._incident(trigger, trace, seen, fills)
        if incident and incident.storm:
            self._history.note_delivery(trace.decision_id, about, "", "counted")
            return Delivery(delivered=False)
        report = Report(
            trace=trace,
            about=about,
            notification=words,
            happened_at=_happened_at(seen),
            due_at=now(),
            is_reminder=is_first and _is_reminder(seen),
            is_test=seen.is_test,
            needs_grant=True,
        )
        if is_first and incident:
            reports.add_words(incident, report)
        else:
            if incident and incident.told and (incident.answer or incident.ending):
                priority = min(words.priority, QUIET)
                report.notification = replace(words, priority=priority)
            incident = self._aside(trigger, trace, words.tag)
            incident.reports.append(report)
        self._register.save(incident)
        sending = self._incidents.review(incident)
        return await asyncio.shield(sending) if sending else Delivery(delivered=False)

    @callback
    def conclude(
        self, trace: Trace, *, is_unheard: bool, ran: bool
    ) -> list[asyncio.Task[Delivery]]:
        """Take the end of a run, and return what is being sent of its incident.

        `is_unheard` means that the model had no say.
        """
        run = trace.decision_id
        if not (incident := self._register.leave(run)):
            return []
        reports.conclude(incident, run, now(), is_unheard=is_unheard, ran=ran)
        self._incidents.review(incident)
        return self._incidents.sendings(incident)

    def rehearse(
        self, trigger: Trigger, seen: Occurrence, *, failed: bool, told: bool
    ) -> dict[str, Any] | None:
        """Return the alert that would go out, and send nothing."""
        if not (kind := alerts.wanted(trigger, seen)):
            return None
        is_due = {
            "first": True,
            "on_failure": failed and not told,
            "unless_told": trigger.critical or not told,
        }
        if not is_due[kind.send]:
            return None
        fills = self._alerts.fills(trigger, seen)
        alert = self._alerts.notification(trigger, kind, fills)
        decision = self._gate.judge_notification(
            alert, trigger.id, is_critical=trigger.critical, needs_grant=kind.is_default
        )
        return {
            "title": alert.title,
            "message": alert.message,
            "priority": alert.priority,
            "allowed": decision.is_allowed,
        }

    def _incident(
        self, trigger: Trigger, trace: Trace, seen: Occurrence, fills: dict[str, str]
    ) -> Incident:
        """Return the incident in which a run speaks, which is opened if need be."""
        entities = list(filter(trigger.source.can_recover, seen.entity_ids))
        if incident := self._register.of_run(trace.decision_id):
            self._register.watch(incident, entities)
        else:
            incident = self._register.open(
                Incident(
                    id=trace.tag(0),
                    trigger_id=trigger.id,
                    trace=trace,
                    opened_at=(seen.since or seen.at).timestamp(),
                    terms=Terms.of(trigger, is_aside=seen.is_test),
                    is_aside=seen.is_test,
                    match=trigger.source.match if entities else None,
                    entities=dict.fromkeys(entities),
                    subject=seen.entity_id,
                    runs=[trace.decision_id],
                )
            )
        if not (incident.storm or incident.told):
            incident.fills = fills
        incident.note_named(self._alerts.named_in(trigger, seen))
        return incident

    def _aside(self, trigger: Trigger, trace: Trace, tag: str) -> Incident:
        incident = Incident(
            id=tag,
            trigger_id=trigger.id,
            trace=trace,
            opened_at=now(),
            terms=Terms.of(trigger, is_aside=True),
            is_aside=True,
        )
        self._register.add(incident)
        return incident

    def _alert(
        self,
        trigger: Trigger,
        trace: Trace,
        seen: Occurrence,
        kind: Wanted,
        fills: dict[str, str],
        due_at: float,
    ) -> Report:
        words = self._alerts.notification(trigger, kind, fills)
        return Report(
            trace=trace,
            about=ALERT,
            notification=alerts.marked(replace(words, picture=seen.picture), seen),
            happened_at=_happened_at(seen),
            due_at=due_at,
            send=kind.send,
            is_reminder=_is_reminder(seen),
            is_test=seen.is_test,
            needs_grant=kind.is_default,
        )

    def _without_run(
        self,
        trigger: Trigger,
        trace: Trace,
        seen: Occurrence,
        kind: Wanted,
        due_at: float,
        *,
        is_past_limit: bool = False,
        needs_match: bool = False,
    ) -> None:
        fills = self._alerts.fills(trigger, seen)
        incident = self._incident(trigger, trace, seen, fills)
        self._register.leave(trace.decision_id)
        alert = self._alert(trigger, trace, seen, kind, fills, due_at)
        alert.send = "first"
        alert.is_past_limit = is_past_limit
        alert.needs_match = needs_match
        reports.add_alert(incident, alert)
        self._incidents.review(incident)

    @callback
    def mention_failure(self, trigger: Trigger, trace: Trace, seen: Occurrence) -> None:
        """Say that the model could not judge a match that has no other alert.

        That has one place for the trigger, and goes at most hourly.
        """
        kind = alerts.wanted(trigger, seen)
        if not (kind and kind.is_minor and self._gate.grants_notify):
            return
        tag = trigger_tag(trigger.id, "unjudged")
        incident = self._register.incidents.get(tag)
        if not incident or incident.ending:
            if incident:
                self._register.remove(incident)
            incident = self._aside(trigger, trace, tag)
        due_at = max(now(), (incident.rang_at or 0) + _MINOR_SECONDS)
        fills = self._alerts.fills(trigger, seen)
        alert = self._alert(trigger, trace, seen, kind, fills, due_at)
        alert.is_reminder = False
        alert.send = "first"
        waiting = [report for report in incident.reports if not report.was_sent]
        for report in waiting:
            incident.reports.remove(report)
            lines = [
                *report.notification.message.split("\n"),
                alert.notification.message,
            ]
            message = "\n".join(lines[-_MAX_MINOR_LINES:])
            alert.notification = replace(alert.notification, message=message)
        incident.reports.append(alert)
        self._register.save(incident)
        self._incidents.review(incident)


def _happened_at(seen: Occurrence) -> float:
    return (seen.others[-1] if seen.others else seen).at.timestamp()


def _is_reminder(seen: Occurrence) -> bool:
    return all(one.is_reminder for one in (seen, *seen.others))
