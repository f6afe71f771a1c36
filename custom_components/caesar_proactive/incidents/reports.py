"""How a run's alert and the model's words become facts of its incident."""

from dataclasses import replace

from .facts import Incident, Report

UNLESS_TOLD = "unless_told"


def add_alert(incident: Incident, alert: Report) -> None:
    """Add a run's alert, in place of the one that it had before its group grew."""
    if incident.storm:
        _remind(incident, alert)
        return
    earlier = incident.alert_of(alert.trace.decision_id)
    if earlier and not earlier.was_sent:
        incident.reports.remove(earlier)
    # A sensor that flaps while its alert waits has one alert, the newest.
    incident.reports = [
        report
        for report in incident.reports
        if report.was_sent
        or not report.is_alert
        or report.trace.decision_id in incident.runs
        or report.due_at > alert.due_at
        or not _take_over(report, alert)
    ]
    incident.reports.append(alert)


def _take_over(older: Report, newer: Report) -> bool:
    """Have a newer alert stand for an older one, if it is as sure to go out."""
    if newer.send != "first" or (newer.needs_match and not older.needs_match):
        return False
    newer.is_reminder = newer.is_reminder and older.is_reminder
    newer.due_at = older.due_at
    return True


def _remind(storm: Incident, alert: Report) -> None:
    """Have a storm's message repeated for one of its entities."""
    [report] = storm.reports
    if report.was_sent and alert.send == "first":
        storm.reports = [replace(alert, notification=report.notification)]


def add_words(incident: Incident, words: Report) -> None:
    """Add what the model has said. An alert that waited for that is then needless."""
    alert = incident.alert_of(words.trace.decision_id)
    if alert and alert.due_at > words.due_at:
        is_sure = alert.send == UNLESS_TOLD and incident.terms.critical
        if is_sure or alert.send == "first":
            alert.due_at = words.due_at
        else:
            incident.reports.remove(alert)
            alert = None
    words.follows_alert = alert is not None
    incident.reports.append(words)


def conclude(
    incident: Incident, decision_id: str, now: float, *, is_unheard: bool, ran: bool
) -> None:
    """Make an alert that waited for its run due, or else drop it."""
    alert = incident.alert_of(decision_id)
    if incident.storm or not alert or alert.due_at <= now:
        return
    if is_unheard or (ran and alert.send == UNLESS_TOLD):
        alert.due_at = now
    elif not (ran and alert.send == "first"):
        incident.reports.remove(alert)
