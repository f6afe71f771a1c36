"""Write a one-off trigger that sends somebody's own words back to them."""

from collections.abc import Mapping
import secrets
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import State
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util

from ..delivery.registrations import phones_of
from ..errors import EditError, RefusedError
from ..hub import Hub
from ..sources.moment import date_and_time
from ..tools.inputs import number
from ..util.journal import Json
from ..util.people import person_of
from ..util.states import state_meant
from ..util.text import did_you_mean, quote, truncate
from ..util.words import say
from .view import View

_TESTS = ("to", "above", "below")
_MAX_NAME_BYTES = 80
_HOW = "Give either at, or else entity_id with to, above or below."


async def remind(hub: Hub, view: View, given: Mapping[str, Any]) -> Json:
    """Save a reminder and say when it will come, or raise `RefusedError`."""
    if hub.triggers.paused:
        raise RefusedError("All triggers are paused, so no reminder could come.")
    message = _literal(given["message"])
    entry: Json = {
        "id": f"reminder_{secrets.token_hex(4)}",
        "name": truncate(message, _MAX_NAME_BYTES),
        "once": True,
        "alert": {"title": say("reminder_title"), "message": message},
    }
    tests = {key: given[key] for key in _TESTS if key in given}
    state = None
    if "at" in given and not (tests or "entity_id" in given):
        entry |= _moment(view, given["at"])
    elif tests and "entity_id" in given and "at" not in given:
        state = _entity(view, given["entity_id"])
        is_known = state.state not in (STATE_UNAVAILABLE, STATE_UNKNOWN)
        if tests.keys() - {"to"} and is_known and number(state.state) is None:
            raise RefusedError(f"It is {quote(state.state)}, not a number. Use to.")
        if "to" in tests:
            tests["to"] = state_meant(view.hass, state, _literal(tests["to"]))
        entry |= {"entity_id": state.entity_id, **tests}
    else:
        raise RefusedError(_HOW)
    if recipients := _recipients(hub, view):
        entry["recipients"] = recipients

    summary = await _save(hub, entry)
    told = {"when": summary["starts"], "goes_to": summary.get("recipients")}
    if state:
        told["is_now"] = view.home.in_sentence(state)
        match = hub.triggers.loaded[entry["id"]].source.match
        if match and match.holds(state.state):
            told["note"] = (
                "That is so already. It comes the next time that this happens."
            )
    return told


async def _save(hub: Hub, entry: Json) -> Json:
    """Save it as the panel would, unless it could never fire. Return its summary."""
    work = {"trigger": entry, "grants": [], "ask": True, "prove": False}
    try:
        checked = await hub.editor.check(work)
        faults = (
            [checked["error"]["message"]] if "error" in checked else checked["doubts"]
        )
        if not faults and "error" in (saved := await hub.editor.save(work)):
            faults = [saved["error"]["message"]]
    except EditError as err:
        faults = [str(err)]
    if faults:
        raise RefusedError(" ".join(faults))
    return dict(checked["summary"])


def _literal(text: str) -> str:
    """Return text that holds no placeholder, and cannot be read as a `!secret`."""
    return " ".join(text.split()).replace("{", "(").replace("}", ")").lstrip("! ")


def _moment(view: View, text: str) -> Json:
    try:
        at = dt_util.as_local(date_and_time(text))
    except ValueError:
        now = f"{dt_util.now():%Y-%m-%d %H:%M}"
        raise RefusedError(f"at needs a date and a time. Now is {now}.") from None
    return {"at": f"{at:%Y-%m-%d %H:%M:%S}", "timezone": view.hass.config.time_zone}


def _entity(view: View, wanted: str) -> State:
    """Return an entity by its id or by a name, since Assist shows a model no ids."""
    registry = er.async_get(view.hass)
    states = view.states()

    def is_meant(state: State) -> bool:
        entry = registry.async_get(state.entity_id)
        names = [state.entity_id, state.name, *(entry.aliases if entry else ())]
        return wanted.casefold() in (str(name).casefold() for name in names)

    match list(filter(is_meant, states)):
        case [only]:
            return only
        case []:
            hint = did_you_mean(wanted.lower(), (state.name for state in states), 3)
            raise RefusedError(f"No exposed entity is called {quote(wanted)}.{hint}")
        case several:
            ids = ", ".join(state.entity_id for state in several)
            raise RefusedError(f"Several have that name. Use one of: {ids}")


def _recipients(hub: Hub, view: View) -> list[str]:
    """Return whoever has asked. With nobody, the default recipients are told."""
    person = person_of(view.hass, view.user)
    if person and person.entity_id in hub.recipients.known():
        return [person.entity_id]
    return phones_of(view.hass, view.user.id) if view.user else []
