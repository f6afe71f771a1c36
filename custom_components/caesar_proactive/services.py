"""The actions, for admins and automations."""

from collections.abc import Awaitable, Callable
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service

from .const import DOMAIN
from .engine.hub import Hub, async_get_hub
from .errors import ToolError
from .run.approval import Approval
from .text import plain
from .tools.base import Call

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
    "approve": (_approve, _APPROVAL),
    "reject": (_reject, _APPROVAL),
}


async def _handle(call: ServiceCall) -> Response:
    hub = async_get_hub(call.hass)
    # Else a brain could approve its own request through a script that it may call.
    if hub.gate.kit.footprints.whose(call.context):
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="called_by_brain"
        )
    return await _ACTIONS[call.service][0](hub, call)


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register every action."""
    for name, (_, fields) in _ACTIONS.items():
        async_register_admin_service(
            hass, DOMAIN, name, _handle, vol.Schema(fields), SupportsResponse.OPTIONAL
        )
