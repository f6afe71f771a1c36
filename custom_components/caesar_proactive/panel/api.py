"""The panel's websocket commands, which are all for admins."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial, update_wrapper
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
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from ..audit.history import MAX_RUNS
from ..const import DOMAIN
from ..editor.editor import DRAFT, Editor
from ..errors import EditError
from ..util.journal import Json
from ..util.loop import SIGNAL_PANEL
from ..util.words import catalog, in_language, say
from . import views

_LOGGER = logging.getLogger(__name__)

_SETTLE_SECONDS = 0.3


class Served(views.Shown, Protocol):
    """The parts that the panel shows, and the one that it changes."""

    editor: Editor


type _Read = Callable[[Served, HomeAssistant, Json], Awaitable[Json | None]]


async def _answer(
    read: _Read,
    get_hub: Callable[[], Served],
    hass: HomeAssistant,
    connection: ActiveConnection,
    message: Json,
) -> None:
    with in_language(message.get("language")):
        try:
            if (result := await read(get_hub(), hass, message)) is None:
                connection.send_error(message["id"], ERR_NOT_FOUND, say("not_found"))
            else:
                connection.send_result(message["id"], result)
        except EditError as err:
            connection.send_error(message["id"], err.key, str(err))
        except ServiceValidationError as err:
            connection.send_error(message["id"], str(err.translation_key), str(err))


async def _words(
    _get_hub: object, _hass: HomeAssistant, connection: ActiveConnection, message: Json
) -> None:
    with in_language(message.get("language")):
        connection.send_result(message["id"], catalog())


async def _subscribe(
    get_hub: Callable[[], Served],
    hass: HomeAssistant,
    connection: ActiveConnection,
    message: Json,
) -> None:
    """Send the overview now, and again whenever it is different."""
    sent = None

    async def push() -> None:
        nonlocal sent
        try:
            with in_language(message.get("language")):
                event = {"overview": await views.overview(get_hub(), hass, message)}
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


async def _end_snoozes(hub: Served, _hass: HomeAssistant, message: Json) -> Json | None:
    if not (trigger := hub.triggers.find(message["trigger_id"])):
        return None
    await hub.triggers.runtimes[trigger.id].end_snoozes()
    hub.watchdog.review_soon()
    return {}


def _of_editor(method: Callable[[Editor, Json], Awaitable[Json | None]]) -> _Read:
    return lambda hub, _hass, message: method(hub.editor, message)


_FILTERS = {
    **{
        vol.Optional(key, default=""): str
        for key in ("trigger_id", "outcome", "status", "decision_id")
    },
    vol.Optional("limit", default=50): vol.All(int, vol.Range(1, MAX_RUNS)),
}
_TRIGGER = {vol.Required("trigger_id"): str}
_REVISION = {vol.Optional("revision"): vol.Any(str, None)}
_GRANT = {vol.Required("service"): str, vol.Optional("entity_id", default=list): [str]}
_WORK = _REVISION | {
    vol.Exclusive("trigger", "text"): dict,
    vol.Exclusive("yaml", "text"): str,
    vol.Optional("trigger_id"): vol.Any(str, None),
    vol.Optional("copy_of"): str,
    vol.Optional("grants", default=list): [_GRANT],
    vol.Optional("ask", default=True): bool,
    vol.Optional("prove", default=False): bool,
}
_HOURS = {
    vol.Required("person"): cv.entity_domain("person"),
    vol.Required("quiet_hours"): vol.Any(None, False, vol.Match(r"[\d: -]+$")),
}
_READS: dict[str, tuple[_Read, Any]] = {
    "overview": (views.overview, {}),
    "runs": (views.runs, _FILTERS),
    "run": (views.run, {vol.Required("decision_id"): str}),
    "samples": (views.samples, _TRIGGER),
    "choices": (_of_editor(Editor.choices), {}),
    "open": (_of_editor(Editor.open), _TRIGGER | {vol.Optional("copy"): bool}),
    "check": (_of_editor(Editor.check), _WORK),
    "save": (_of_editor(Editor.save), _WORK),
    "delete": (_of_editor(Editor.delete), _TRIGGER | _REVISION),
    "end_snoozes": (_end_snoozes, _TRIGGER),
    "people": (_of_editor(Editor.people), {}),
    "set_hours": (_of_editor(Editor.set_hours), _HOURS),
    "draft": (_of_editor(Editor.draft), DRAFT | {"trigger": dict}),
}


def commands(get_hub: Callable[[], Served]) -> Iterator[WebSocketCommandHandler]:
    """Yield them all. Each takes its reader's `language`."""
    handlers: dict[str, tuple[Callable[..., Any], Any]] = {
        **{
            name: (partial(_answer, read), keys)
            for name, (read, keys) in _READS.items()
        },
        "words": (_words, {}),
        "subscribe": (_subscribe, {}),
    }
    for name, (handle, keys) in handlers.items():
        handler = async_response(update_wrapper(partial(handle, get_hub), _answer))
        schema = {"type": f"{DOMAIN}/{name}", vol.Optional("language"): str, **keys}
        yield require_admin(websocket_command(schema)(handler))
