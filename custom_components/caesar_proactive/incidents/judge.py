"""Put an incident's words to the gate, in the form in which they would go out."""

from ..policy.model import Decision
from ..tools.gate import Gate
from .facts import Incident, Report
from .wording import Form


class Judge:
    """Serves one look at one incident, and so asks about each form only once."""

    def __init__(self, gate: Gate, incident: Incident) -> None:
        self._gate = gate
        self._incident = incident
        self._decisions: dict[tuple[str, tuple[Report, ...]], Decision] = {}

    def allows(self, form: Form) -> bool:
        """Whether this may go out now."""
        return self._decide(form).is_allowed

    def due_alerts(self, now: float) -> list[tuple[Report, Decision]]:
        """Judge each alert whose time has come, and return the verdicts to record."""
        incident = self._incident
        verdicts = []
        for report in incident.unsent(now):
            if report.was_judged or not report.is_alert:
                continue
            report.was_judged = True
            decision = self._decide(Form(report.notification, (report,)))
            # A sensor that flaps past its limits must not fill the logbook.
            if not report.is_past_limit:
                verdicts.append((report, decision))
            # An alarm is put to the gate again, for as long as it lasts.
            if not (decision.is_allowed or incident.terms.critical):
                incident.reports.remove(report)
                for other in incident.reports:
                    other.follows_alert = False
        return verdicts

    def _decide(self, form: Form) -> Decision:
        key = (form.notification.message, form.reports)
        if key not in self._decisions:
            self._decisions[key] = self._gate.judge_notification(
                form.notification,
                self._incident.trigger_id,
                is_critical=self._incident.terms.critical,
                needs_grant=form.needs_grant,
                is_from_model=not form.reports[-1].is_alert,
            )
        return self._decisions[key]
