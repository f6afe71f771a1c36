"""The part of the plan that holds news for a digest, or for each person's own hours."""

from collections.abc import Sequence
from dataclasses import replace

from ..delivery.base import Notification
from ..util.lists import union
from . import wording
from .facts import ACKNOWLEDGED, REMOVED, Ending, Incident, Terms
from .situation import DENIED_SECONDS, Plan, Situation


def waiting(
    incident: Incident, home: Situation, to: Sequence[str], now: float
) -> Plan | None:
    """Return the plan to wait, if it may sound for none of these yet."""
    first_awake = min((_wakes_at(incident, home, one) for one in to), default=0)
    if (until := max(first_awake, _digest_at(incident, now))) > now:
        return Plan(is_held=True, next_at=until)
    if incident.was_held and home.is_silenced:
        return Plan(is_held=True)
    # What has waited becomes one message, which is no storm.
    if home.storm_until > now and not (incident.was_held and is_listable(incident)):
        return Plan(next_at=home.storm_until)
    return None


def for_each_person(
    incident: Incident, found: Plan, home: Situation, now: float
) -> Plan:
    """Spare those who are asleep, and tell those who have woken since."""
    asleep = [one for one in found.sound_to if _wakes_at(incident, home, one) > now]
    awake = [one for one in found.sound_to if one not in asleep]
    still_owed = _still_owed(incident, found)
    owed = [one for one in union(still_owed, asleep) if one not in awake]
    has_waited = awake if incident.was_held else [*{*awake} & {*still_owed}]
    found = replace(
        found,
        is_round=bool(found.sound_to),
        sound_to=awake,
        quietly_to=union(found.quietly_to, filter(incident.has_place, asleep)),
    )

    if home.is_silenced:
        listable_to = has_waited if is_listable(incident) else ()
        return replace(found, owed=owed, listable_to=listable_to)
    woken = [one for one in owed if _wakes_at(incident, home, one) <= now]
    # A plan has one wording, so they follow whatever else it has to do.
    is_free = not (found.shown or found.withdraws or found.spent)
    again_at = now + (DENIED_SECONDS if is_free else 1)
    if woken and is_free and (shown := _late_words(incident, found.ending, home, now)):
        found = replace(found, shown=shown, sound_to=woken)
        has_waited = woken
    if is_free and (found.shown or found.ending):
        owed = [one for one in owed if one not in woken]

    times = [_wakes_at(incident, home, one) for one in owed]
    times = [at if at > now else again_at for at in times]
    return replace(
        found,
        owed=owed,
        listable_to=has_waited if is_listable(incident) else (),
        next_at=min(filter(None, [found.next_at, *times]), default=None),
    )


def is_listable(incident: Incident) -> bool:
    """Whether a line can say all of it: it has no picture, and no call to press."""
    has_picture = any(report.notification.picture for report in incident.reports)
    return not (incident.question or incident.terms.buttons or has_picture)


def first_chance(terms: Terms, quiet_until: float, now: float) -> float:
    """Return the earliest time at which news of this moment could sound."""
    digest_at = terms.digest.next_after(now) if terms.digest else 0
    return max(digest_at, quiet_until if terms.keeps_hours else 0)


def _wakes_at(incident: Incident, home: Situation, address: str) -> float:
    has_asked = incident.question and incident.question.asked_from == address
    if has_asked or not incident.terms.keeps_hours:
        return 0
    return home.quiet_until(address)


def _digest_at(incident: Incident, now: float) -> float:
    """Return the time of the first digest after its oldest unsent news."""
    digest = incident.terms.digest
    times = [one.due_at for one in incident.unsent(now) if not one.is_test]
    if not (digest and times) or incident.question:
        return 0
    return digest.next_after(min(times))


def _still_owed(incident: Incident, found: Plan) -> list[str]:
    """Return those who slept, unless somebody has seen to it or it has cleared."""
    ending = found.ending
    if incident.answer and not found.is_anew:
        return []
    if not ending:
        return incident.owed
    if (
        incident.question
        or ending.reason in (ACKNOWLEDGED, REMOVED)
        or incident.is_cleared(ending)
    ):
        return []
    return [one for one in incident.owed if one not in incident.told]


def _late_words(
    incident: Incident, ending: Ending | None, home: Situation, now: float
) -> Notification | None:
    if incident.question:
        return incident.shown
    if not (form := home.best_form(incident, now)):
        return None
    words = form.notification
    if ending:
        words = wording.over(words, ending)
        return replace(words, priority=min(words.priority, wording.ORDINARY))
    return wording.while_open(incident, words)
