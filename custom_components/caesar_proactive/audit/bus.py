"""The audit event: always small enough for the recorder, and never a flood."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from secrets import token_hex
from typing import Any, Self

from homeassistant.const import Platform
from homeassistant.core import CALLBACK_TYPE, Context, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.json import json_bytes

from ..const import DOMAIN, EVENT_AUDIT, HUB_ID, SWITCH_KEY, TITLE
from ..util.loop import async_changed
from ..util.store import Format
from ..util.text import plain
from .logbook import Logbook
from .sentences import deed, sentence

MAX_STRING_BYTES = 16 * 1024
# The recorder stores event data over 32,768 bytes as {}.
MAX_PAYLOAD_BYTES = 32_000
REPEAT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Trace:
    """Whose audit event this is."""

    trigger_id: str = ""
    decision_id: str = ""
    context: Context = field(default_factory=Context)

    @classmethod
    def of_run(cls, trigger_id: str, cause: Context | None) -> Self:
        """Give a run its decision id, and a context that names its cause."""
        parent = cause
        if cause and cause.user_id:
            # One more step between them, since the run's acts are not the user's.
            parent = Context(parent_id=cause.id)
        context = Context(parent_id=parent.id if parent else None)
        return cls(trigger_id, f"proactive-{trigger_id}-{token_hex(8)}", context)

    def tag(self, slot: int | str) -> str:
        """Return the name of one of this run's notifications; 0 is its first."""
        return f"{self.decision_id.rpartition('-')[2]}-{slot}"


TRACE = Format(
    lambda trigger_id, decision_id, context: Trace(
        trigger_id or "", decision_id or "", context or Context()
    ),
    *("trigger_id", "decision_id"),
    context=Format(Context, "id", "parent_id", "user_id"),
)


type _RepeatKey = tuple[str, str, str]


class Audit:
    """Writes `caesar_proactive_audit` events."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        self.names = {HUB_ID: TITLE}
        """What each trigger is called, or last was."""
        self.one_offs: set[str] = set()
        """The ids of those that have no switch of their own."""
        self.logbook = Logbook(hass, self._subject_of)
        self._hass = hass
        self._entry_id = entry_id
        self._repeats: dict[_RepeatKey, int] = {}
        self._timers: dict[_RepeatKey, CALLBACK_TYPE] = {}

    def switch_of(self, trigger_id: str) -> str:
        """Return a trigger's switch or the hub's, which the user may have renamed."""
        owner = HUB_ID if trigger_id in self.one_offs else trigger_id or HUB_ID
        found = er.async_get(self._hass).async_get_entity_id(
            Platform.SWITCH, DOMAIN, f"{self._entry_id}:{owner}:{SWITCH_KEY}"
        )
        return found or f"switch.caesar_{owner}"

    @callback
    def write(self, kind: str, trace: Trace, /, **payload: Any) -> None:
        """Write one event."""
        trigger_id = trace.trigger_id or None
        # First, since the logbook takes a context's first event for its cause.
        if message := sentence(self._hass, kind, payload):
            self.logbook.write(trace.trigger_id, trace.context, message)
        self._hass.bus.async_fire(
            EVENT_AUDIT,
            {
                "type": kind,
                "trigger_id": trigger_id,
                "decision_id": trace.decision_id or None,
                "entity_id": self.switch_of(trace.trigger_id),
                "payload": fit({"trigger_id": trigger_id, **payload}),
            },
            context=trace.context,
        )
        async_changed(self._hass, None)

    @callback
    def note_done(self, trace: Trace, service: str, entity_ids: list[str]) -> None:
        """Write into the logbook that an action has been done."""
        message = deed(self._hass, service, entity_ids)
        self.logbook.write(trace.trigger_id, trace.context, message)

    @callback
    def write_repeating(self, kind: str, trigger_id: str, reason: str) -> None:
        """Write an event at once, and its repeats as one event a minute."""
        key = (kind, trigger_id, reason)
        self._repeats[key] = self._repeats.get(key, 0) + 1
        if key not in self._timers:
            self._tick(key)

    @callback
    def close(self) -> None:
        """Write what is still being counted."""
        for key in list(self._repeats):
            self._flush(key)
        while self._timers:
            self._timers.popitem()[1]()
        self.logbook.flush()

    def _subject_of(self, trigger_id: str) -> tuple[str, str]:
        name = self.names.get(trigger_id) or trigger_id or TITLE
        return name, self.switch_of(trigger_id)

    @callback
    def _tick(self, key: _RepeatKey, _now: datetime | None = None) -> None:
        if key in self._repeats:
            tick = partial(self._tick, key)
            self._timers[key] = async_call_later(self._hass, REPEAT_SECONDS, tick)
            self._flush(key)
        else:
            del self._timers[key]

    def _flush(self, key: _RepeatKey) -> None:
        kind, trigger_id, reason = key
        self.write(kind, Trace(trigger_id), reason=reason, count=self._repeats.pop(key))


def fit(payload: dict[str, Any]) -> dict[str, Any]:
    """Shorten a payload's largest values until the recorder stores it whole."""
    limits = dict.fromkeys(payload, MAX_STRING_BYTES)
    fitted = {key: plain(value, MAX_STRING_BYTES) for key, value in payload.items()}
    while len(json_bytes(fitted)) > MAX_PAYLOAD_BYTES:
        key = max(fitted, key=lambda key: len(json_bytes(fitted[key])))
        limits[key] //= 2
        fitted[key] = plain(fitted[key], limits[key])
    return fitted
