"""The audit event: always small enough for the recorder, and never a flood."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Self

from homeassistant.const import Platform
from homeassistant.core import CALLBACK_TYPE, Context, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.json import json_bytes
from homeassistant.util import dt as dt_util

from ..const import DOMAIN, EVENT_AUDIT, HUB_ID, SWITCH_KEY
from ..text import plain

MAX_STRING_BYTES = 16 * 1024
# The recorder stores event data over 32,768 bytes as {}.
MAX_PAYLOAD_BYTES = 32_000
REPEAT_SECONDS = 60


@dataclass(frozen=True)
class Trace:
    """Whose audit event this is."""

    trigger_id: str | None = None
    decision_id: str | None = None
    context: Context | None = None

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Return a stored trace."""
        context = stored["context"] and Context(**stored["context"])
        return cls(stored["trigger_id"], stored["decision_id"], context)

    def sequence_id(self, slot: int | str) -> str:
        """Return the name of one of this run's notifications; 0 is its first."""
        return f"{str(self.decision_id).rpartition('-')[2]}-{slot}"


@dataclass(slots=True)
class _Repeat:
    cancel: CALLBACK_TYPE
    count: int = 0
    payload: dict[str, Any] = field(default_factory=dict)


type _RepeatKey = tuple[str, str | None, str]


class Audit:
    """Writes `caesar_proactive_audit` events."""

    def __init__(self, hass: HomeAssistant, entry_id: str) -> None:
        self.last_skips: dict[str | None, dict[str, Any]] = {}
        """For each trigger, why it last turned something away."""
        self._hass = hass
        self._entry_id = entry_id
        self._repeats: dict[_RepeatKey, _Repeat] = {}

    def switch_of(self, trigger_id: str | None) -> str:
        """Return a trigger's switch or the hub's, which the user may have renamed."""
        owner = trigger_id or HUB_ID
        found = er.async_get(self._hass).async_get_entity_id(
            Platform.SWITCH, DOMAIN, f"{self._entry_id}:{owner}:{SWITCH_KEY}"
        )
        return found or f"switch.caesar_{owner}"

    @callback
    def note_skip(self, trigger_id: str | None, reason: str) -> None:
        """Remember why a trigger did not fire."""
        self.last_skips[trigger_id] = {"reason": reason, "at": dt_util.utcnow()}

    @callback
    def write(self, kind: str, trace: Trace, /, **payload: Any) -> None:
        """Write one event."""
        self._hass.bus.async_fire(
            EVENT_AUDIT,
            {
                "type": kind,
                "trigger_id": trace.trigger_id,
                "decision_id": trace.decision_id,
                "entity_id": self.switch_of(trace.trigger_id),
                "payload": fit({"trigger_id": trace.trigger_id, **payload}),
            },
            context=trace.context,
        )

    @callback
    def write_repeating(
        self, kind: str, trigger_id: str | None, reason: str, **payload: Any
    ) -> None:
        """Write an event at once, and its repeats as one event a minute."""
        self.note_skip(trigger_id, reason)
        key = (kind, trigger_id, reason)
        if repeat := self._repeats.get(key):
            repeat.count += 1
            repeat.payload = payload
            return
        self._watch(key)
        self.write(kind, Trace(trigger_id), reason=reason, count=1, **payload)

    @callback
    def close(self) -> None:
        """Write what is still being counted."""
        for key, repeat in list(self._repeats.items()):
            repeat.cancel()
            self._flush(key)

    def _watch(self, key: _RepeatKey) -> None:
        self._repeats[key] = _Repeat(
            async_call_later(self._hass, REPEAT_SECONDS, partial(self._tick, key))
        )

    @callback
    def _tick(self, key: _RepeatKey, _now: datetime) -> None:
        if self._flush(key):
            self._watch(key)

    def _flush(self, key: _RepeatKey) -> bool:
        kind, trigger_id, reason = key
        repeat = self._repeats.pop(key)
        if repeat.count:
            payload = {"reason": reason, "count": repeat.count, **repeat.payload}
            self.write(kind, Trace(trigger_id), **payload)
        return bool(repeat.count)


def fit(payload: dict[str, Any]) -> dict[str, Any]:
    """Shorten a payload's largest values until the recorder stores it whole."""
    limits = dict.fromkeys(payload, MAX_STRING_BYTES)
    fitted = {key: plain(value, MAX_STRING_BYTES) for key, value in payload.items()}
    while len(json_bytes(fitted)) > MAX_PAYLOAD_BYTES:
        key = max(fitted, key=lambda key: len(json_bytes(fitted[key])))
        limits[key] //= 2
        fitted[key] = plain(fitted[key], limits[key])
    return fitted
