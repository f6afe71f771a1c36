"""What the panel's pages show, in their reader's language."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
import logging
from typing import Any, Protocol

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..audit.history import History
from ..audit.pictures import Pictures
from ..audit.record import ALERT, COMPLETED, RECORD, RUNNING, STATUSES, WORDS, Record
from ..audit.sentences import why
from ..config.naming import Naming
from ..const import HUB_ID
from ..delivery.recipients import Recipients
from ..editor.summary import summary
from ..engine.budget import Budget
from ..engine.folder import Folder
from ..engine.home_check import HomeCheck
from ..engine.manager import TriggerManager
from ..engine.watchdog import Watchdog
from ..incidents.chronicle import Chronicle
from ..incidents.facts import Incident
from ..incidents.loop import Incidents
from ..incidents.plan import expiry
from ..runs.model import ModelDriver
from ..runs.questions import Questions
from ..runs.run import RunStatus
from ..runs.store import RunStore
from ..sources.base import BUTTON, Trigger
from ..sources.roster import Roster
from ..tools.call_descriptions import localized
from ..tools.home import Home
from ..util.clock import keeps_home_time
from ..util.journal import Json
from ..util.words import every, knows, say, some

_LOGGER = logging.getLogger(__name__)

_MAX_INCIDENTS = 50


class Shown(Protocol):
    """The parts that the panel shows."""

    audit: Audit
    budget: Budget
    chronicle: Chronicle
    folder: Folder
    history: History
    home: Home
    incidents: Incidents
    model: ModelDriver
    names: HomeCheck
    pictures: Pictures
    questions: Questions
    recipients: Recipients
    roster: Roster
    runs: RunStore
    triggers: TriggerManager
    watchdog: Watchdog


def _time(epoch: float) -> datetime:
    return dt_util.utc_from_timestamp(epoch)


def _statuses(run: Record) -> list[str]:
    """Return those that are true of a run. A dry run has notified and done nothing."""
    return ["dry_run"] if run.dry_run and run.outcome in COMPLETED else run.statuses


def _row(hub: Shown, run: Record) -> Json:
    return RECORD.dump(run) | {  # type: ignore[no-any-return]
        "at": _time(run.ended_at),
        "status": _statuses(run)[0],
        "steps": [localized(hub.home, step) for step in run.present],
        "why": run.reason and why(run.reason),
    }


def _all_runs(hub: Shown) -> Iterator[Record]:
    for run in sorted(hub.runs.find(), key=lambda run: run.occurrence.at, reverse=True):
        if not hub.history.get(run.id):
            yield Record(
                decision_id=run.id,
                trigger_id=run.trigger_id,
                ended_at=run.occurrence.at.timestamp(),
                outcome=RUNNING if run.status is RunStatus.RUNNING else "queued",
                entity_id=run.occurrence.entity_id,
            )
    yield from hub.history.newest(running=True)


def trigger_card(hub: Shown, trigger: Trigger) -> Json:
    """Return how a trigger is set, and how it stands."""
    runtime = hub.triggers.runtimes[trigger.id]
    source = trigger.source.summary()
    last_run = hub.history.latest.get(trigger.id)
    blindness = hub.watchdog.warnings.get(trigger.id)
    is_stand_in = trigger.id in hub.folder.reading.stand_ins
    more = {
        "when": trigger.when and trigger.when.text,
        "cooldown_seconds": trigger.cooldown_seconds,
        "allowed_services": trigger.allowed_services,
    }
    return {
        "id": trigger.id,
        "name": trigger.name,
        "kind": trigger.source.kind,
        "prompt": trigger.prompt,
        "critical": trigger.critical,
        "once": trigger.once,
        "lapses_at": (at := runtime.once.lapses_at) and _time(at),
        "has_fixed_calls": bool(trigger.fixed_calls),
        "auth": source.pop("auth", []),
        "source": source | {key: value for key, value in more.items() if value},
        "status": runtime.status,
        "is_on": not {"disabled", "off"} & {*runtime.holds},
        "snoozed_until": runtime.snoozed_until,
        "switch": hub.audit.switch_of(trigger.id),
        "next_run": runtime.next_run,
        "waiting": len(hub.runs.find(trigger.id, RunStatus.WAITING)),
        "last_run": last_run and _row(hub, last_run),
        "last_skip": runtime.last_skip,
        "webhook_path": trigger.source.path(trigger.id),
        "warnings": [
            *([say("stands_in")] if is_stand_in else ()),
            *hub.names.warnings.get(f"trigger {trigger.id}", ()),
            *filter(None, (runtime.intake.failing, runtime.fault, blindness)),
        ],
        "can_backtest": trigger.source.can_replay,
        "watches": trigger.source.watches_entities,
        "is_editable": hub.folder.is_editors(trigger.id),
        # Changes with each edit, so that a backtest on show is done anew.
        "edition": hash(repr(trigger)),
    }


def _card_in_words(hub: Shown, trigger: Trigger, naming: Naming) -> Json:
    card = trigger_card(hub, trigger)
    card["snoozes"] = _snoozes(hub, trigger)
    card["task"] = naming.in_prose(trigger.prompt)
    try:
        card["summary"] = summary(
            trigger, naming, hub.recipients, has_model=hub.model.has_model
        )
    except Exception:
        # What a user may write has no end, and one card must not hide the alarms.
        _LOGGER.debug("%s cannot be put into words", trigger.id, exc_info=True)
        card["summary"] = {}
        card["warnings"].append(say("card_has_no_words"))
    return card


def _snoozes(hub: Shown, trigger: Trigger) -> list[Json]:
    """Return the parts of a trigger that are snoozed, each with its end."""
    runtime = hub.triggers.runtimes[trigger.id]
    ends = {hub.home.name(key): end for key, end in runtime.snoozed_entities.items()}
    for incident, end in runtime.snoozed_incidents.items():
        names = some([hub.home.name(entity_id) for entity_id in incident.entities])
        ends[names or trigger.name] = end
    return [{"name": name, "until": _time(end)} for name, end in ends.items()]


def _approval(hub: Shown, incident: Incident) -> Json:
    question = incident.question
    assert question
    expires_at = expiry(incident)
    return {
        "id": incident.id,
        "trigger_id": incident.trigger_id,
        "decision_id": incident.trace.decision_id,
        "title": incident.terms.name,
        "summary": question.summary,
        "rule": question.rule,
        "running": question.running and not incident.ending,
        "expires_at": expires_at and _time(expires_at),
        "obstacle": hub.roster.obstacle(incident.trigger_id, question.excused),
        "input": question.call.input,
        "check": question.call.check,
    }


def _incident(incident: Incident) -> Json:
    body = incident.body
    return {
        "id": incident.id,
        "trigger_id": incident.trigger_id,
        "decision_id": incident.trace.decision_id,
        "entity_id": next(iter(incident.entities), None),
        "title": body.title if body else incident.terms.name,
        "message": body.message if body else "",
        "since": _time(incident.opened_at),
        "answer": incident.answer and incident.answer.line,
        "has_buttons": incident.terms.has_buttons,
        "critical": incident.terms.critical,
    }


def _urgency(incident: Incident) -> tuple[bool, bool]:
    """Sort unanswered alarms first, so that no number of others can hide one."""
    return not incident.terms.critical, bool(incident.answer)


async def overview(hub: Shown, hass: HomeAssistant, _message: Json) -> Json:
    """Return all that the pages have in common."""
    naming = await Naming.of_reader(hass)
    today = hub.budget.today()
    open_ = sorted(hub.incidents.open_matters(), key=_urgency)
    return {
        "has_model": hub.model.has_model,
        "paused": hub.triggers.paused,
        "switch": hub.audit.switch_of(HUB_ID),
        "runs_today": today.runs,
        "tokens_today": today.tokens,
        "brain_error": hub.model.outage.error,
        "errors": list(map(str, hub.folder.problems)),
        "notes": [
            say("other_zone", file=file, zone=zone, home=hass.config.time_zone)
            for file, zone in hub.folder.reading.zones.items()
            if not keeps_home_time(zone)
        ],
        "triggers": [
            _card_in_words(hub, one, naming) for one in hub.triggers.loaded.values()
        ],
        # So that the timeline is told of each run that starts, changes or ends.
        "latest": [(r.decision_id, r.outcome) for r in islice(_all_runs(hub), 50)],
        "changes": hub.history.changes,
        "incidents": list(map(_incident, islice(open_, _MAX_INCIDENTS))),
        "approvals": [_approval(hub, one) for one, _ in hub.questions.pending],
        "ended_approvals": {
            one.id: _approval(hub, one) | {"ending": step}
            for one, step in hub.chronicle.ended_questions
        },
    }


async def runs(hub: Shown, _hass: HomeAssistant, message: Json) -> Json:
    """Return the runs that pass the filters."""
    found = [
        run
        for run in _all_runs(hub)
        if message["trigger_id"] in ("", run.trigger_id)
        and message["outcome"] in ("", run.outcome)
        and (not message["status"] or message["status"] in _statuses(run))
        and message["decision_id"].strip().lower() in run.decision_id
    ]
    return {
        "runs": [
            _row(hub, run)
            | {"name": _name(hub, run), "by_hand": await _by_hand(hub, run)}
            for run in found[: message["limit"]]
        ],
        "total": len(found),
        "statuses": [*STATUSES, "dry_run"],
    }


def _name(hub: Shown, run: Record) -> str:
    """Return what its trigger is called, or was: a one-off is gone soon after."""
    return hub.audit.names.get(run.trigger_id, run.trigger_id)


async def _by_hand(hub: Shown, run: Record) -> str | None:
    """Say so if a run is a request, the press of a button, or a test."""
    if request := run.request:
        name = request["by"] or say("somebody_lower")
        return say(f"cause_{request['kind']}", name=name)
    trigger = hub.triggers.find(run.trigger_id)
    watches = trigger and trigger.source.watches_entities
    is_one_own_call = len(run.steps) == 1 and "key" in run.steps[0]
    # Details are read from disk, so only those of a run that may be either.
    if run.entity_id or not (watches or is_one_own_call):
        return None
    cause = (await hub.history.details(run.decision_id)).get("cause", {})
    return say("ui_test") if "test" in cause else _press(cause)


def _press(cause: Json) -> str | None:
    if cause.get("source_kind") != BUTTON:
        return None
    name = cause.get("user") or say("somebody")
    return say("result_pressed", name=name, button=cause["button"])


async def run(hub: Shown, hass: HomeAssistant, message: Json) -> Json | None:
    """Return one run, whole."""
    wanted = message["decision_id"]
    if not (
        found := next((r for r in _all_runs(hub) if r.decision_id == wanted), None)
    ):
        return None
    details: Json = {"cause": {}, "messages": [], "calls": []}
    details |= await hub.history.details(wanted)
    more = {
        "name": _name(hub, found),
        "woken_by": await _by_hand(hub, found)
        if found.request
        else _cause(details, await Naming.of_reader(hass)),
        "pictures": [one.url for one in hub.pictures.runs.get(wanted, ())],
        "can_replay": "data" in details,
        "sent": [
            {
                "kind": about.partition("-")[0],
                "to": to or say("its_recipients"),
                "reach": reach,
            }
            for about, reaches in found.deliveries.items()
            if about.startswith((ALERT, WORDS, "question"))
            for to, reach in reaches.items()
        ],
    }
    return details | _row(hub, found) | more


def _cause(details: dict[str, Any], naming: Naming) -> str | None:
    cause = details["cause"]
    if press := _press(cause):
        return press
    if "test" in cause:
        return say("cause_test")
    if "is_event" in cause:
        return say("cause_fired")
    if entity_id := cause.get("entity_id"):
        names = every(map(naming.name, details.get("entities") or [entity_id]))
        return f"{names}: {naming.state(entity_id, str(cause['to']))}"
    key = f"cause_{cause.get('source_kind')}"
    return (
        say(key, name=cause.get("event_type") or cause.get("trigger"))
        if knows(key)
        else None
    )


async def samples(hub: Shown, hass: HomeAssistant, message: Json) -> Json | None:
    """Return what a dry run of a trigger can be given."""
    if not (trigger := hub.triggers.find(message["trigger_id"])):
        return None
    real = (
        run
        for run in hub.history.newest()
        if run.trigger_id == trigger.id and not (run.dry_run or run.request)
    )
    return {
        "entities": [one.entity_id for one in trigger.source.watched(hass)[:200]],
        "runs": [_row(hub, one) for one in islice(real, 10)],
    }
