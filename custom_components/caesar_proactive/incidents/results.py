"""Put what became of the owner's calls into the place of their incident."""

from dataclasses import replace

from homeassistant.core import callback

from ..audit.bus import Trace
from ..audit.record import ALERT
from ..delivery.base import Notification
from ..sources.base import ALARM_PRIORITY
from ..sources.roster import Roster
from ..util.clock import now
from ..util.words import say
from .facts import RECOVERED, Ending, Incident, Report, Terms
from .loop import Incidents
from .wording import ORDINARY, run_link

_FAILED = "failed"


class Results:
    """A result changes an incident's words without a sound. A failure is news."""

    def __init__(self, roster: Roster, incidents: Incidents) -> None:
        self._roster = roster
        self._incidents = incidents
        self._register = incidents.register

    @callback
    def hold(self, decision_id: str, key: str) -> None:
        """Keep a run's incident for a result that may come after the run's end."""
        if incident := self._register.of_run(decision_id):
            self._register.join(incident, key)

    @callback
    def join(self, incident: Incident, decision_id: str) -> None:
        """Have a run's results go into an incident."""
        self._register.join(incident, decision_id)

    @callback
    def release(self, key: str) -> None:
        """Let go of what `hold` has kept."""
        if incident := self._register.leave(key):
            self._incidents.review(incident)

    def place(self, key: str) -> Incident | None:
        """Return the incident of a run, or the one that is held under a key."""
        return self._register.of_run(key)

    @callback
    def show(
        self, key: str, subject: str, line: str, *, is_failure: bool = False
    ) -> None:
        """Put a line in place of an earlier one on the same subject."""
        incident = self.place(key)
        if not incident or incident.results.get(subject) == line:
            return
        self._add(incident, subject, line, is_failure=is_failure)
        self._incidents.review(incident)
        if incident.id.endswith(_FAILED) and not incident.failures:
            self._incidents.end(incident, Ending(reason=RECOVERED, at=now()))

    @callback
    def fail(self, key: str, subject: str, line: str, trace: Trace) -> None:
        """Add a line, and see that somebody hears of it."""
        incident = self.place(key)
        if not incident or incident.ending:
            self.show(key, subject, line)
            self.release(key)
            incident = self._aside(trace, rings_on=incident is None)
            self._register.join(incident, key)
        self._add(incident, subject, line, is_failure=True)
        alerts = [report for report in incident.reports if report.is_alert]
        if not alerts:
            alerts.append(_alert(incident, trace))
            incident.reports += alerts
        alert = alerts[-1]
        alert.due_at = min(alert.due_at, now())
        # Later than any sending so far, even within one tick of the clock.
        alert.happened_at = max(now(), (incident.told_at or 0) + 0.001)
        alert.is_reminder = False
        alert.was_sent = False
        self._incidents.review(incident)

    def _add(
        self, incident: Incident, subject: str, line: str, *, is_failure: bool
    ) -> None:
        incident.results[subject] = line
        incident.failures = [one for one in incident.failures if one != subject]
        if is_failure:
            incident.failures.append(subject)
        incident.has_new_results = True
        self._register.save(incident)

    def _aside(self, trace: Trace, *, rings_on: bool) -> Incident:
        """Return a place for a run's failures. After a problem's end, it rings once."""
        tag = trace.tag(_FAILED)
        if (known := self._register.incidents.get(tag)) and not known.ending:
            return known
        if known:
            self._register.remove(known)
        terms = Terms(name=trace.trigger_id)
        if trigger := self._roster.triggers.get(trace.trigger_id):
            terms = Terms.of(trigger, is_aside=not rings_on)
            terms = replace(terms, buttons={}, clear=False, recovered=None)
        incident = Incident(
            id=tag,
            trigger_id=trace.trigger_id,
            trace=trace,
            opened_at=now(),
            terms=terms,
            is_aside=not rings_on,
        )
        self._register.add(incident)
        return incident


def _alert(incident: Incident, trace: Trace) -> Report:
    """Return the words for an incident that has no alert to carry a failure."""
    notification = Notification(
        tag="",
        title=incident.terms.name,
        message=say("result_alert"),
        priority=ALARM_PRIORITY if incident.terms.critical else ORDINARY,
        link=run_link(trace.decision_id),
    )
    return Report(
        trace=trace,
        about=ALERT,
        notification=notification,
        happened_at=now(),
        due_at=now(),
    )
