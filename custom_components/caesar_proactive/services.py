"""The actions, for admins and automations."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse, callback
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service
from homeassistant.util import dt as dt_util

from .agent.result import Ending
from .brains.reply import Call
from .const import DOMAIN
from .engine import manual
from .engine.backtest import backtest, can_backtest
from .engine.hub import Hub, async_get_hub
from .errors import ToolError
from .incidents.approval import Approval
from .text import plain

type Response = dict[str, Any]

_TEXT = vol.All(cv.string, vol.Strip)


async def _reload(hub: Hub, _call: ServiceCall) -> Response:
    await hub.async_reload()
    return {
        "armed": [lane.trigger.id for lane in hub.lanes.values() if lane.armed],
        "errors": [str(problem) for problem in hub.folder.problems],
    }


async def _check_policy(hub: Hub, call: ServiceCall) -> Response:
    trigger_id = call.data.get("trigger_id")
    trigger = hub.lane(trigger_id).trigger if trigger_id else None
    asked = Call(call.data["tool"].lower(), plain(call.data["input"]))
    try:
        request, decision = await hub.gate.judge(asked, trigger)
    except ToolError as err:
        raise ServiceValidationError(
            translation_domain=DOMAIN,
            translation_key="invalid_call",
            translation_placeholders={"reason": str(err)},
        ) from err
    return {**decision.summary(), "entities": request.entities}


async def _fire(hub: Hub, call: ServiceCall) -> Response:
    lane, shared = hub.lane(call.data["trigger_id"]), hub.shared
    cause = manual.occurrence(call.data.get("body"), call.context)
    when = manual.when_holds(shared, lane.trigger, cause)
    if call.data["dry_run"]:
        ending: Ending | None = await manual.rehearse(shared, lane.trigger, cause)
    else:
        job = manual.fire(lane, cause)
        if not call.return_response:
            return {}
        ending = await shared.endings.wait(job)
    if not ending:
        raise HomeAssistantError(translation_domain=DOMAIN, translation_key="restarted")
    return {
        "decision_id": ending.job.decision_id,
        "outcome": ending.outcome,
        "reason": ending.reason,
        "output": ending.payload().get("output", ""),
        "calls": ending.calls(),
        "when": when,
    }


async def _backtest(hub: Hub, call: ServiceCall) -> Response:
    trigger = hub.lane(call.data["trigger_id"]).trigger
    if not can_backtest(trigger):
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="cannot_backtest"
        )
    if "recorder" not in call.hass.config.components:
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="no_recorder"
        )
    return await backtest(call.hass, trigger, call.data["days"])


async def _snooze(hub: Hub, call: ServiceCall) -> Response:
    duration = call.data["duration"]
    until = dt_util.utcnow() + duration if duration else None
    hub.lane(call.data["trigger_id"]).snooze(until)
    return {"until": until.isoformat() if until else None}


async def _approve(hub: Hub, call: ServiceCall) -> Response:
    return await hub.approvals.approve(_approval(hub, call), "action")


async def _reject(hub: Hub, call: ServiceCall) -> Response:
    return hub.approvals.reject(_approval(hub, call), "action")


def _approval(hub: Hub, call: ServiceCall) -> Approval:
    if not (approval := hub.approvals.open(call.data["approval_id"].lower())):
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="unknown_approval"
        )
    return approval


_TRIGGER = {vol.Required("trigger_id"): _TEXT}
_APPROVAL = {vol.Required("approval_id"): _TEXT}
_ACTIONS: dict[str, tuple[Callable[[Hub, ServiceCall], Awaitable[Response]], Any]] = {
    "reload": (_reload, {}),
    "check_policy": (
        _check_policy,
        {
            vol.Required("tool"): _TEXT,
            vol.Optional("input", default=dict): dict,
            vol.Optional("trigger_id"): _TEXT,
        },
    ),
    "fire": (
        _fire,
        {
            **_TRIGGER,
            vol.Optional("body"): vol.Any(dict, list, str),
            vol.Optional("dry_run", default=False): cv.boolean,
        },
    ),
    "backtest": (
        _backtest,
        {
            **_TRIGGER,
            vol.Optional("days", default=7): vol.All(
                vol.Coerce(float), vol.Range(1, 90)
            ),
        },
    ),
    "snooze": (
        _snooze,
        {
            **_TRIGGER,
            vol.Required("duration"): vol.All(
                cv.positive_time_period, vol.Range(max=timedelta(days=366))
            ),
        },
    ),
    "approve": (_approve, _APPROVAL),
    "reject": (_reject, _APPROVAL),
}


async def _handle(call: ServiceCall) -> Response:
    hub = async_get_hub(call.hass)
    hub.refuse_brain(call.context)
    return await _ACTIONS[call.service][0](hub, call)


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register every action."""
    for name, (_, fields) in _ACTIONS.items():
        async_register_admin_service(
            hass, DOMAIN, name, _handle, vol.Schema(fields), SupportsResponse.OPTIONAL
        )
