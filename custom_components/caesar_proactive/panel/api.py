"""What the panel reads. It acts only through the public actions."""

from collections.abc import Awaitable, Callable, Iterator
from datetime import datetime
from typing import Any

import voluptuous as vol

from homeassistant.components import webhook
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
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util import dt as dt_util

from ..audit.history import MAX_RUNS, Summary
from ..const import DOMAIN
from ..engine.backtest import can_backtest
from ..engine.hub import Hub, async_get_hub
from ..engine.lane import Lane
from ..sources.webhook import webhook_id
from ..storage import Json
from ..triggers.model import Webhook


def _time(epoch: float) -> datetime:
    return dt_util.utc_from_timestamp(epoch)


def _row(run: Summary) -> Json:
    return {key: getattr(run, key) for key in Summary.__slots__} | {
        "at": _time(run.ended_at)
    }


def _all_runs(hub: Hub) -> Iterator[Summary]:
    for job in sorted(
        hub.shared.endings.running, key=lambda job: job.occurrence.at, reverse=True
    ):
        started = job.occurrence.at.timestamp()
        yield Summary(job.decision_id, str(job.trace.trigger_id), started, "running")
    yield from hub.gate.kit.history.newest()


def _trigger(hub: Hub, lane: Lane) -> Json:
    trigger, audit = lane.trigger, hub.shared.audit
    source = trigger.source.summary()
    more = {
        "when": trigger.when and trigger.when.text,
        "cooldown_seconds": trigger.cooldown_seconds,
        "allowed_services": trigger.allowed_services,
    }
    is_webhook = isinstance(trigger.source, Webhook)
    path = webhook.async_generate_path(webhook_id(trigger.id))
    return {
        "id": trigger.id,
        "name": trigger.name,
        "kind": trigger.source.kind,
        "prompt": trigger.prompt,
        "auth": source.pop("auth", []),
        "source": source | {key: value for key, value in more.items() if value},
        "status": lane.status,
        "snoozed_until": lane.snoozed_until,
        "switch": audit.switch_of(trigger.id),
        "next_run": lane.next_run,
        "waiting": len(lane.intake.queue.waiting),
        "last_run": lane.last_run and _row(lane.last_run),
        "last_skip": audit.last_skips.get(trigger.id),
        "webhook_path": path if is_webhook else None,
        "can_backtest": can_backtest(trigger),
    }


async def _overview(hub: Hub, _message: Json) -> Json:
    shared, today = hub.shared, hub.shared.budget.today()
    return {
        "paused": shared.state.paused,
        "switch": shared.audit.switch_of(None),
        "runs_today": today.runs,
        "tokens_today": today.tokens,
        "brain_error": shared.runner.health.error,
        "errors": list(map(str, hub.folder.problems)),
        "triggers": [_trigger(hub, lane) for lane in hub.lanes.values()],
        "approvals": [
            {key: getattr(approval, key) for key in ("id", "title", "summary", "rule")}
            | {
                "trigger_id": approval.trace.trigger_id,
                "decision_id": approval.trace.decision_id,
                "expires_at": _time(approval.expires_at),
            }
            for approval in hub.approvals.pending.values()
            if not approval.running
        ],
    }


async def _runs(hub: Hub, message: Json) -> Json:
    found = [
        run
        for run in _all_runs(hub)
        if message["trigger_id"] in ("", run.trigger_id)
        and message["outcome"] in ("", run.outcome)
        and message["decision_id"].strip().lower() in run.decision_id
    ]
    return {"runs": list(map(_row, found[: message["limit"]])), "total": len(found)}


async def _run(hub: Hub, message: Json) -> Json | None:
    wanted = message["decision_id"]
    if not (run := next((r for r in _all_runs(hub) if r.decision_id == wanted), None)):
        return None
    details = await hub.gate.kit.history.details(wanted)
    return {"cause": {}, "messages": [], "calls": []} | (details or {}) | _row(run)


def _command(
    name: str, read: Callable[[Hub, Json], Awaitable[Json | None]], fields: Any
) -> WebSocketCommandHandler:
    @require_admin
    @websocket_command({"type": f"{DOMAIN}/{name}", **fields})
    @async_response
    async def handle(
        hass: HomeAssistant, connection: ActiveConnection, message: Json
    ) -> None:
        try:
            result = await read(async_get_hub(hass), message)
        except ServiceValidationError as err:
            connection.send_error(message["id"], "not_loaded", str(err))
            return
        if result is None:
            connection.send_error(message["id"], ERR_NOT_FOUND, "No such run is kept.")
        else:
            connection.send_result(message["id"], result)

    return handle


_FILTERS = {
    **{
        vol.Optional(key, default=""): str
        for key in ("trigger_id", "outcome", "decision_id")
    },
    vol.Optional("limit", default=50): vol.All(int, vol.Range(1, MAX_RUNS)),
}
COMMANDS = (
    _command("overview", _overview, {}),
    _command("runs", _runs, _FILTERS),
    _command("run", _run, {vol.Required("decision_id"): str}),
)
