"""The route behind a notification's Approve and Reject buttons."""

from http import HTTPStatus

from aiohttp import web

from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.http import KEY_HASS, HomeAssistantView

from .const import CONF_ONE_TAP_APPROVALS, DOMAIN
from .engine.hub import async_get_hub
from .incidents.approval import ONE_TAP_PATH, TOKEN_HEADER


class OneTapView(HomeAssistantView):
    """Takes one answer from whoever holds the question's token."""

    url = ONE_TAP_PATH.format(
        approval_id="{approval_id}", answer="{answer:approve|reject}"
    )
    name = f"api:{DOMAIN}:approval"
    requires_auth = False

    async def post(
        self, request: web.Request, approval_id: str, answer: str
    ) -> web.Response:
        """Answer alike for a wrong token and a question that is gone."""
        try:
            hub = async_get_hub(request.app[KEY_HASS])
        except ServiceValidationError:
            return self.json_message("Try again soon.", HTTPStatus.SERVICE_UNAVAILABLE)
        approval = hub.approvals.open(approval_id)
        if not (
            hub.gate.kit.config.get(CONF_ONE_TAP_APPROVALS)
            and approval
            and approval.admits(request.headers.get(TOKEN_HEADER, ""))
        ):
            return self.json_message("No such question is open.", HTTPStatus.NOT_FOUND)
        if answer == "approve":
            return self.json(await hub.approvals.approve(approval, "one_tap"))
        return self.json(hub.approvals.reject(approval, "one_tap"))
