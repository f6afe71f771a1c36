"""What the panel reads. It acts only through the public actions."""

from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime
from functools import partial, update_wrapper
from itertools import islice
import logging
from typing import Any, Protocol

import voluptuous as vol

from homeassistant.components.websocket_api.connection import ActiveConnection
from homeassistant.components.websocket_api.const import (
    ERR_NOT_FOUND,
    WebSocketCommandHandler,
)
from homeassistant.components.websocket_api.decorators import (
    async_response,
    require_admin,
    websocket_command,
)
from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.util import dt as dt_util

from ..agent.runner import Runner
from ..audit.bus import Audit
from ..audit.history import MAX_RUNS, History
from ..audit.record import RECORD, Record
from ..const import DOMAIN, HUB_ID
from ..engine.budget import Budget
from ..engine.folder import Folder
from ..engine.home_check import HomeCheck
from ..engine.jobs import JobStatus, JobStore
from ..engine.manager import TriggerManager
from ..incidents.approvals import Approvals
from ..sources.base import Trigger
from ..util.journal import Json
from ..util.loop import SIGNAL_PANEL

_LOGGER = logging.getLogger(__name__)
_SETTLE_SECONDS = 0.3


class Shown(Protocol):
    """The parts that the panel shows."""

    approvals: Approvals
    audit: Audit
    budget: Budget
    folder: Folder
    history: History
    jobs: JobStore
    names: HomeCheck
    runner: Runner
    triggers: TriggerManager


def _time(epoch: float) -> datetime:
    return dt_util.utc_from_timestamp(epoch)


def _row(run: Record) -> Json:
    return {**RECORD.dump(run), "at": _time(run.ended_at)}


def _all_runs(hub: Shown) -> Iterator[Record]:
    running = hub.jobs.find(status=JobStatus.RUNNING)
    for job in sorted(running, key=lambda job: job.occurrence.at, reverse=True):
        started = job.occurrence.at.timestamp()
        if not hub.history.get(key := job.trace.decision_id):
            yield Record(key, job.trace.trigger_id, started, "running")
    yield from hub.history.newest(running=True)


def trigger_card(hub: Shown, trigger: Trigger) -> Json:
    """Return how a trigger is set, and how it stands."""
    runtime, source = hub.triggers.runtimes[trigger.id], trigger.source.summary()
    last_run = hub.history.latest.get(trigger.id)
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
        "auth": source.pop("auth", []),
        "source": source | {key: value for key, value in more.items() if value},
        "status": runtime.status,
        "snoozed_until": runtime.snoozed_until,
        "switch": hub.audit.switch_of(trigger.id),
        "next_run": runtime.next_run,
        "waiting": len(hub.jobs.find(trigger.id, JobStatus.WAITING)),
        "last_run": last_run and _row(last_run),
        "last_skip": runtime.last_skip,
        "webhook_path": trigger.source.path(trigger.id),
        "warnings": [
            *hub.names.warnings.get(f"trigger {trigger.id}", ()),
            *([f"Its {runtime.intake.failing}."] if runtime.intake.failing else ()),
            *filter(None, [runtime.fault]),
        ],
        "can_backtest": trigger.source.can_replay,
    }


async def _overview(hub: Shown, _message: Json) -> Json:
    today = hub.budget.today()
    return {
        "paused": hub.triggers.paused,
        "switch": hub.audit.switch_of(HUB_ID),
        "runs_today": today.runs,
        "tokens_today": today.tokens,
        "brain_error": hub.runner.outage.error,
        "errors": list(map(str, hub.folder.problems)),
        "triggers": [trigger_card(hub, one) for one in hub.triggers.loaded.values()],
        # So that the timeline is told of each run that starts or ends.
        "latest": [(r.decision_id, r.outcome) for r in islice(_all_runs(hub), 50)],
        "ended_approvals": {key: step["words"] for key, step in hub.approvals.ended},
        "approvals": [
            {key: getattr(approval, key) for key in ("title", "summary", "rule")}
            | {
                "id": incident.id,
                "trigger_id": incident.trace.trigger_id,
                "decision_id": incident.trace.decision_id,
                "expires_at": _time(approval.expires_at),
            }
            for incident, approval in hub.approvals.pending
            if not approval.running
        ],
    }


async def _runs(hub: Shown, message: Json) -> Json:
    found = [
        run
        for run in _all_runs(hub)
        if message["trigger_id"] in ("", run.trigger_id)
        and message["outcome"] in ("", run.outcome)
        and message["decision_id"].strip().lower() in run.decision_id
    ]
    return {"runs": list(map(_row, found[: message["limit"]])), "total": len(found)}


async def _run(hub: Shown, message: Json) -> Json | None:
    wanted = message["decision_id"]
    if not (run := next((r for r in _all_runs(hub) if r.decision_id == wanted), None)):
        return None
    details = await hub.history.details(wanted)
    return {"cause": {}, "messages": [], "calls": []} | (details or {}) | _row(run)


async def _answer(
    read: Callable[[Shown, Json], Awaitable[Json | None]],
    get_hub: Callable[[], Shown],
    _hass: HomeAssistant,
    connection: ActiveConnection,
    message: Json,
) -> None:
    try:
        result = await read(get_hub(), message)
    except ServiceValidationError as err:
        connection.send_error(message["id"], "not_loaded", str(err))
        return
    if result is None:
        connection.send_error(message["id"], ERR_NOT_FOUND, "No such run is kept.")
    else:
        connection.send_result(message["id"], result)


async def _subscribe(
    get_hub: Callable[[], Shown],
    hass: HomeAssistant,
    connection: ActiveConnection,
    message: Json,
) -> None:
    """Send the overview now, and again whenever it is different."""
    sent = None

    async def push() -> None:
        nonlocal sent
        try:
            event = {"overview": await _overview(get_hub(), message)}
        except ServiceValidationError:
            event = {"error": {"code": "not_loaded"}}
        if event != sent:
            connection.send_event(message["id"], sent := event)

    later = Debouncer(
        hass, _LOGGER, cooldown=_SETTLE_SECONDS, immediate=False, function=push
    )
    changed = callback(lambda *_: later.async_schedule_call())
    stops = [
        async_dispatcher_connect(hass, SIGNAL_PANEL, changed),
        async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, changed),
        later.async_shutdown,
    ]
    connection.subscriptions[message["id"]] = lambda: [stop() for stop in stops]
    connection.send_result(message["id"])
    await push()


_FILTERS = {
    **{
        vol.Optional(key, default=""): str
        for key in ("trigger_id", "outcome", "decision_id")
    },
    vol.Optional("limit", default=50): vol.All(int, vol.Range(1, MAX_RUNS)),
}
_COMMANDS: dict[str, tuple[Callable[..., Any], Any]] = {
    "overview": (partial(_answer, _overview), {}),
    "runs": (partial(_answer, _runs), _FILTERS),
    "run": (partial(_answer, _run), {vol.Required("decision_id"): str}),
    "subscribe": (_subscribe, {}),
}


def commands(get_hub: Callable[[], Shown]) -> Iterator[WebSocketCommandHandler]:
    """Yield the websocket commands, which are all for admins."""
    for name, (handle, fields) in _COMMANDS.items():
        handler = async_response(update_wrapper(partial(handle, get_hub), _answer))
        typed = websocket_command({"type": f"{DOMAIN}/{name}", **fields})
        yield require_admin(typed(handler))
