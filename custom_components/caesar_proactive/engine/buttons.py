"""Take the answers of buttons: from the companion app, and from ntfy's requests."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from aiohttp import web

from homeassistant.auth.models import User
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.http import HomeAssistantView

from ..const import DOMAIN, TOKEN_HEADER
from ..delivery.base import CALL_ANSWER, REPLY_FIELD
from ..delivery.phone import ACTION_PREFIX
from ..incidents.gathering import DIGEST
from ..incidents.loop import Incidents
from ..runs.approvals import Approvals
from ..runs.presses import Presses
from ..runs.questions import Questions
from ..util.clock import now
from ..util.journal import Json
from ..util.people import name_of, user_of
from ..util.text import plain
from .acting import Acting
from .talks import Talks

SNOOZE_SECONDS = 3600
_PRESSED = "mobile_app_notification_action"


class Buttons:
    """A token works once, and for its own incident only."""

    def __init__(
        self,
        hass: HomeAssistant,
        incidents: Incidents,
        questions: Questions,
        approvals: Approvals,
        presses: Presses,
        acting: Acting,
        talks: Talks,
        *,
        one_tap: bool,
    ) -> None:
        self._hass = hass
        self._incidents = incidents
        self._questions = questions
        self._approvals = approvals
        self._presses = presses
        self._acting = acting
        self._talks = talks
        self._one_tap = one_tap

    @callback
    def listen(self) -> CALLBACK_TYPE:
        """Hear the companion app. Any phone can fire any action, so each is checked."""

        @callback
        def is_ours(data: Any) -> bool:
            return str(data.get("action")).startswith(ACTION_PREFIX)

        async def pressed(event: Event[Any]) -> None:
            if not (user := await user_of(self._hass, event.context)):
                return
            match event.data["action"].split("/"):
                case [_, kind, tag, phone, _] if kind == REPLY_FIELD:
                    text = plain(str(event.data.get("reply_text") or ""))
                    self._talks.reply(user, phone, tag, text)
                case [_, kind, key, answer, token]:
                    await self.press(kind, key, answer, token, user)

        return self._hass.bus.async_listen(_PRESSED, pressed, is_ours)

    async def press(
        self, kind: str, key: str, answer: str, token: str, user: User | None = None
    ) -> Json | None:
        """Carry an answer out. Without a user, it comes from a reader of ntfy."""
        name = name_of(self._hass, user)
        if kind == DIGEST:
            return await self._acknowledge_all(token, user, name)
        is_call = answer.startswith(CALL_ANSWER)
        incident = self._incidents.find(key, for_call=is_call)
        is_admitted = incident and incident.admits(token, is_call=is_call)
        if not (incident and is_admitted and (user or self._one_tap)):
            if is_call:
                self._presses.turn_down(user)
            return None
        match kind, answer, bool(incident.question):
            case "approval", "approve" | "reject", True:
                if self._questions.open(key) and (not user or user.is_admin):
                    via = "phone" if user else "one_tap"
                    return await self._approvals.answer(incident, answer, via, name)
            case "incident", "acknowledge", False:
                await self._incidents.acknowledge(incident, name)
                return {"status": "acknowledged"}
            case "incident", "snooze", False:
                self._incidents.snooze(incident, now() + SNOOZE_SECONDS, name)
                return {"status": "snoozed"}
            case "incident", _, False if is_call:
                call_key = answer.removeprefix(CALL_ANSWER)
                if run := self._presses.take(incident, call_key, user, name):
                    self._acting.wake(run.trigger_id)
                    return {"status": "started"}
        return None

    async def _acknowledge_all(
        self, token: str, user: User | None, name: str | None
    ) -> Json | None:
        """Answer each incident that one message has listed."""
        listed = [one for one in self._incidents.open_news() if one.admits(token)]
        if not (listed and (user or self._one_tap)):
            return None
        for incident in listed:
            await self._incidents.acknowledge(incident, name)
        return {"status": "acknowledged"}


class ButtonView(HomeAssistantView):
    """Takes one answer from whoever holds the token."""

    url = f"/api/{DOMAIN}/{{kind:approval|incident|{DIGEST}}}/{{key}}/{{answer}}"
    name = f"api:{DOMAIN}:button"
    requires_auth = False

    def __init__(self, buttons: Callable[[], Buttons]) -> None:
        self._buttons = buttons

    async def post(
        self, request: web.Request, kind: str, key: str, answer: str
    ) -> web.Response:
        """Answer alike for a wrong token and an incident that is gone."""
        try:
            buttons = self._buttons()
        except ServiceValidationError:
            return self.json_message("Try again soon.", HTTPStatus.SERVICE_UNAVAILABLE)
        token = request.headers.get(TOKEN_HEADER, "")
        if result := await buttons.press(kind, key, answer, token):
            return self.json(result)
        return self.json_message("No such question is open.", HTTPStatus.NOT_FOUND)
