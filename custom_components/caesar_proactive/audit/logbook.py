"""Write the logbook: one line for each thing that has happened."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from homeassistant.core import Context, HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..const import EVENT_LOGBOOK
from ..util.loop import Timer
from ..util.text import truncate
from ..util.words import every, say

GATHER_TIME = timedelta(seconds=3)
"""How long a message's line waits for the others of its recipients."""


@dataclass(slots=True)
class _Sending:
    """One message, and those whom it has reached so far."""

    trigger_id: str
    context: Context
    kind: str
    recipients: list[str]


class Logbook:
    """`subject_of` gives the name and the switch under which a trigger's lines go."""

    def __init__(
        self, hass: HomeAssistant, subject_of: Callable[[str], tuple[str, str]]
    ) -> None:
        self._hass = hass
        self._subject_of = subject_of
        self._sendings: dict[tuple[str, str], _Sending] = {}
        self._timer = Timer(hass, self.flush)

    @callback
    def write(self, trigger_id: str, context: Context, message: str) -> None:
        """Write a line, after those of the trigger's messages that came before it."""
        for key, sending in list(self._sendings.items()):
            if sending.trigger_id == trigger_id:
                self._write_sent(key)
        self._fire(trigger_id, context, message)

    @callback
    def note_sent(
        self, trigger_id: str, context: Context, *, tag: str, kind: str, to: str
    ) -> None:
        """Note a recipient of an `alert`, the model's `words`, or any other message."""
        sending = self._sendings.setdefault(
            (tag, kind), _Sending(trigger_id, context, kind, recipients=[])
        )
        if to not in sending.recipients:
            sending.recipients.append(to)
        if not self._timer.due:
            self._timer.set(dt_util.utcnow() + GATHER_TIME)

    @callback
    def flush(self, _now: datetime | None = None) -> None:
        """Write the lines that wait for further recipients."""
        self._timer.cancel()
        for key in list(self._sendings):
            self._write_sent(key)

    def _write_sent(self, key: tuple[str, str]) -> None:
        sending = self._sendings.pop(key)
        message = say(f"log_sent_{sending.kind}", names=every(sending.recipients))
        self._fire(sending.trigger_id, sending.context, message)

    def _fire(self, trigger_id: str, context: Context, message: str) -> None:
        name, entity_id = self._subject_of(trigger_id)
        data = {
            "name": name,
            "message": truncate(message, 1000),
            "entity_id": entity_id,
        }
        self._hass.bus.async_fire(EVENT_LOGBOOK, data, context=context)
