"""What each phone should show of an incident now, and whether it sounds.

`plan` is pure. It goes by the facts and the present alone, so the order in which things
happened cannot matter to it.
"""

from collections.abc import Sequence
from dataclasses import replace

from ..delivery.base import Notification
from ..util.lists import union
from . import wording
from .facts import (
    ACKNOWLEDGED,
    CROWDED,
    RECOVERED,
    REMOVED,
    TIMEOUT,
    Answer,
    Ending,
    Incident,
    Report,
)
from .situation import DENIED_SECONDS, Plan, Situation
from .waiting import for_each_person, waiting
from .wording import ORDINARY, QUIET, Form

DAY = 24 * 3600
_FIRST_HOUR = 3600
_LATER_RING_SECONDS = 1800


def plan(incident: Incident, home: Situation, now: float) -> Plan:
    """Return what makes the phones agree with the facts."""
    ending = incident.ending or _lapse(incident, now)
    if incident.question:
        found = _for_question(incident, ending, home, now)
    elif ending:
        found = _once_over(incident, ending, home, now)
    else:
        found = _while_open(incident, home, now)
    found = for_each_person(incident, replace(found, ending=ending), home, now)
    last_at = _buttons_until(incident, found, home) if ending else expiry(incident)
    coming = [report.due_at for report in incident.reports]
    times = (found.next_at, last_at, *coming)
    next_at = min((at for at in times if at and at > now), default=None)
    keeps_buttons = bool(ending and last_at and last_at > now)
    return replace(found, next_at=next_at, keeps_buttons=keeps_buttons)


def note(incident: Incident, done: Plan, now: float) -> None:
    """Add to the facts that a plan has been carried out."""
    incident.ending = done.ending
    for report in done.spent:
        report.was_sent = True
    if done.form:
        incident.body = done.form.notification
        incident.has_new_results = False
        incident.trace = done.form.reports[-1].trace
    if done.is_round or done.quietly_to or done.withdraws:
        incident.shown = done.shown
    incident.was_held = done.is_held
    incident.owed = list(done.owed)
    incident.told = union(incident.told, done.sound_to)
    incident.listed = [one for one in incident.listed if one not in done.sound_to]
    if done.is_round:
        incident.rang_at = now
        incident.escalated = done.steps
        if done.is_anew:
            incident.told_at = now
        if not done.ending:
            incident.answer = None
    if done.spent:
        kept = wording.current(incident, now)
        incident.reports = [
            one for one in incident.reports if one in kept or not one.was_sent
        ]


def expiry(incident: Incident) -> float | None:
    """Return when it ends by itself."""
    if question := incident.question:
        # Its time starts when it is asked. One that may not be sent has been, at once.
        asked_at = incident.told_at if incident.reports else incident.opened_at
        if asked_at is None or question.running:
            return None
        return asked_at + question.seconds
    if incident.match or incident.entities:
        return None
    return max([incident.opened_at, *(one.due_at for one in incident.reports)]) + DAY


def _leaves_buttons(incident: Incident, ending: Ending, home: Situation) -> bool:
    """Whether its buttons outlast it. A valve stays closed when the floor is dry."""
    has_acted = home.has_actions and incident.results
    is_settled = ending.reason in (RECOVERED, ACKNOWLEDGED)
    return bool(has_acted and is_settled and incident.terms.buttons)


def _buttons_until(incident: Incident, found: Plan, home: Situation) -> float | None:
    """Return how long the buttons of one that is over work, if a phone has any."""
    assert found.ending
    shown = found.shown or incident.shown
    is_on_show = shown and shown.buttons and not found.withdraws
    if is_on_show and _leaves_buttons(incident, found.ending, home):
        return found.ending.at + DAY
    return None


def _lapse(incident: Incident, now: float) -> Ending | None:
    if (expires_at := expiry(incident)) is None:
        return None
    # An answer is to what was sent, and not to a failure that still waits its turn.
    unheard = _unheard(incident, incident.unsent(now))
    has_news = any(not report.is_reminder for report in unheard)
    if incident.answer and incident.answer.until is None and not has_news:
        return Ending(reason=ACKNOWLEDGED, at=now)
    return Ending(reason=TIMEOUT, at=now) if now >= expires_at else None


def _while_open(incident: Incident, home: Situation, now: float) -> Plan:
    unsent = incident.unsent(now)
    unheard = _unheard(incident, unsent)
    is_new = any(not report.is_reminder for report in unheard)
    answer = _standing(incident.answer, now)
    if answer and not is_new:
        return _update(incident, answer, home, now, next_at=answer.until)

    is_anew = not incident.told or (is_new and bool(incident.answer))
    steps = 0 if is_anew else _steps_due(incident, home, now)
    form = home.best_form(incident, now) if unsent else None
    is_louder = bool(
        form and incident.body and form.notification.priority > incident.body.priority
    )
    if unheard or is_louder or (unsent and is_anew):
        sound_to = _everybody(incident, home, steps)
    else:
        sound_to = _to_ring_again(incident, home, steps, now)
    if not sound_to:
        return _update(incident, None, home, now, next_at=_next_ring(incident, home))

    if wait := waiting(incident, home, _everybody(incident, home, steps), now):
        if not (answer and incident.body):
            return wait
        # The phones keep their words, but must still learn who has answered those.
        shown = wording.answered(incident.body, answer.line)
        told = _quietly(incident, shown, next_at=wait.next_at)
        return replace(told, is_held=wait.is_held)
    is_repeat = not (unsent or incident.answer or steps > incident.escalated)
    if is_repeat and home.busy_until > now and not incident.was_held:
        # The one that has waited longest is the first to look again.
        return Plan(next_at=home.busy_until + 1 / (1 + now - (incident.rang_at or 0)))
    if not (form := form or home.best_form(incident, now)):
        return Plan(next_at=now + DENIED_SECONDS)
    shown = wording.while_open(incident, form.notification)
    others = _outdated(incident, shown)
    return Plan(
        shown=shown,
        sound_to=sound_to,
        quietly_to=[address for address in others if address not in sound_to],
        form=form,
        spent=unsent,
        is_anew=is_anew,
        steps=steps,
        next_at=_ring_after(
            incident,
            home,
            told_at=now if is_anew else incident.told_at,
            rang_at=now,
            steps=steps,
        ),
    )


def _unheard(incident: Incident, unsent: list[Report]) -> list[Report]:
    """Return those that call for a sound. The rest add to what somebody was told."""
    told_at = incident.told_at or 0
    return [
        one for one in unsent if one.happened_at > told_at and not one.follows_alert
    ]


def _standing(answer: Answer | None, now: float) -> Answer | None:
    return answer if answer and (answer.until is None or answer.until > now) else None


def _update(
    incident: Incident,
    answer: Answer | None,
    home: Situation,
    now: float,
    next_at: float | None,
) -> Plan:
    """Return the plan that only keeps the phones' words true."""
    unsent = incident.unsent(now)
    form = home.best_form(incident, now) if unsent or incident.has_new_results else None
    body = form.notification if form else incident.body
    if not body:
        return Plan(next_at=next_at)
    if answer:
        shown = wording.answered(body, answer.line)
        shown = replace(shown, buttons=wording.call_buttons(incident))
    else:
        shown = wording.while_open(incident, body)
    return _quietly(incident, shown, form=form, spent=unsent, next_at=next_at)


def _quietly(
    incident: Incident,
    shown: Notification,
    *,
    form: Form | None = None,
    spent: Sequence[Report] = (),
    next_at: float | None = None,
) -> Plan:
    to = _outdated(incident, shown)
    return Plan(
        shown=shown if to else None,
        quietly_to=to,
        form=form,
        spent=spent,
        next_at=next_at,
    )


def _outdated(incident: Incident, shown: Notification) -> list[str]:
    """Return those who were last sent something else."""

    def gist(one: Notification) -> tuple[object, ...]:
        calls = [button.path for button in one.buttons if button.acts]
        return one.title, one.message, one.picture, calls, len(one.buttons) > len(calls)

    is_current = incident.shown and gist(incident.shown) == gist(shown)
    return [] if is_current else incident.places


def _steps_due(incident: Incident, home: Situation, now: float) -> int:
    if home.is_silenced or incident.told_at is None:
        return incident.escalated
    waited = now - incident.told_at
    due = sum(step.after_seconds <= waited for step in incident.terms.escalate)
    return max(due, incident.escalated)


def _everybody(incident: Incident, home: Situation, steps: int) -> list[str]:
    """Return those who were reached, and those who should have been by now."""
    terms = incident.terms
    added = [name for step in terms.escalate[:steps] for name in step.recipients]
    return union(
        incident.told,
        home.addresses(terms.recipients),
        home.addresses(added) if added else (),
    )


def _to_ring_again(
    incident: Incident, home: Situation, steps: int, now: float
) -> list[str]:
    """Return those whom a step, the end of a snooze or the interval calls for."""
    if home.is_silenced or not incident.body:
        return []
    taken = incident.terms.escalate[incident.escalated : steps]
    if taken and all(step.recipients for step in taken) and not incident.answer:
        return home.addresses([name for step in taken for name in step.recipients])
    next_ring = _next_ring(incident, home)
    if taken or incident.answer or (next_ring and next_ring <= now):
        return _everybody(incident, home, steps)
    return []


def _next_ring(incident: Incident, home: Situation) -> float | None:
    return _ring_after(
        incident,
        home,
        told_at=incident.told_at,
        rang_at=incident.rang_at,
        steps=incident.escalated,
    )


def _ring_after(
    incident: Incident,
    home: Situation,
    *,
    told_at: float | None,
    rang_at: float | None,
    steps: int,
) -> float | None:
    """Return when the next step or ring is due."""
    terms = incident.terms
    if home.is_silenced or told_at is None or rang_at is None:
        return None
    if steps < len(terms.escalate):
        return told_at + terms.escalate[steps].after_seconds
    is_audible = any(one.notification.priority > QUIET for one in incident.reports)
    if not (terms.ring_seconds and is_audible):
        return None
    if rang_at + terms.ring_seconds <= told_at + _FIRST_HOUR:
        return rang_at + terms.ring_seconds
    return rang_at + max(terms.ring_seconds, _LATER_RING_SECONDS)


def _once_over(incident: Incident, ending: Ending, home: Situation, now: float) -> Plan:
    unsent = incident.unsent(now)
    form = home.best_form(incident, now) if unsent or incident.has_new_results else None
    body = form.notification if form else incident.body
    is_anew = any(not report.is_reminder for report in _unheard(incident, unsent))
    answer = None if is_anew else _standing(incident.answer, ending.at)
    late = [one for one in wording.current(incident, now) if one.due_at > ending.at]
    late_words = [one.notification for one in late if not one.is_alert]
    leaves_buttons = _leaves_buttons(incident, ending, home)
    shown = _last_words(
        incident, ending, answer, body, late_words, leaves_buttons=leaves_buttons
    )
    if shown and leaves_buttons:
        shown = replace(shown, buttons=wording.call_buttons(incident))

    if incident.told and shown:
        return _quietly(incident, shown, form=form, spent=unsent)
    if incident.told:
        withdraws = incident.is_cleared(ending)
        return Plan(withdraws=withdraws and bool(incident.shown), spent=unsent)
    is_stale = home.is_flapping and not (incident.terms.critical or incident.failures)
    is_unwanted = ending.reason == REMOVED and incident.was_held
    if not (shown and form and unsent) or is_stale or is_unwanted:
        return Plan(spent=unsent)
    # It is over before anybody was told. That is still news, but it does not ring.
    to = home.addresses(incident.terms.recipients)
    return waiting(incident, home, to, now) or Plan(
        shown=replace(shown, priority=min(shown.priority, ORDINARY)),
        sound_to=to,
        form=form,
        spent=unsent,
        is_anew=True,
    )


def _last_words(
    incident: Incident,
    ending: Ending,
    answer: Answer | None,
    body: Notification | None,
    late_words: list[Notification],
    *,
    leaves_buttons: bool,
) -> Notification | None:
    """Return what stays in the place of news that is over, if anything is to."""
    terms = incident.terms
    if not body:
        return None
    is_alarm = terms.critical and terms.has_buttons
    is_known = incident.told or any(one.is_alert for one in incident.reports)
    is_unanswered = not answer and ending.reason not in (ACKNOWLEDGED, CROWDED)
    if is_alarm and is_known and is_unanswered:
        return wording.trace(incident, ending, body)
    has_more = bool(late_words) or leaves_buttons
    if ending.text and (incident.told_at or 0) > ending.at and not has_more:
        # Its first message has said so already.
        return None
    if incident.told and ending.text:
        subjects = incident.results if leaves_buttons else incident.failures
        results = [incident.results[subject] for subject in subjects]
        lines = [ending.text, *results, *(words.message for words in late_words)]
        return replace(body, message="\n".join(lines), priority=QUIET)
    if incident.is_cleared(ending):
        if not late_words:
            return None
        body = late_words[0]
    if answer and answer.until is None:
        return wording.answered(body, answer.line)
    if not incident.told:
        return wording.over(body, ending)
    return replace(body, priority=min(body.priority, QUIET)) if has_more else None


def _for_question(
    incident: Incident, ending: Ending | None, home: Situation, now: float
) -> Plan:
    assert incident.question
    unsent = incident.unsent(now)
    if ending:
        return _quietly(incident, wording.concluded(incident, ending), spent=unsent)
    if incident.question.running or not incident.reports:
        return Plan()
    [report] = incident.reports
    expires_at = expiry(incident) or now + incident.question.seconds
    shown = wording.asking(incident, report.notification, expires_at, home.obstacle)
    if incident.told:
        return _quietly(incident, shown)
    to = home.addresses(incident.question.recipients or incident.terms.recipients)
    # Its time must not run out while only those are awake who cannot answer it.
    admins = [address for address in to if address not in home.housemates]
    return waiting(incident, home, admins or to, now) or Plan(
        shown=shown,
        sound_to=to,
        form=Form(report.notification, (report,)),
        spent=unsent,
        is_anew=True,
        next_at=expires_at,
    )
