"""Fire a trigger on an event of Home Assistant's bus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields as dataclass_fields, replace
from datetime import UTC, datetime, tzinfo
from typing import Any, ClassVar, Self

import voluptuous as vol

from homeassistant.const import EVENT_STATE_CHANGED, EVENT_STATE_REPORTED
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.util import dt as dt_util
from homeassistant.util.hass_dict import HassKey

from ..audit.bus import Trace
from ..config import fields
from ..config.names import Name
from ..config.naming import Naming
from ..const import DOMAIN, EVENT_AUDIT, EVENT_LOGBOOK
from ..util.clock import Window, keeps_home_time
from ..util.text import plain
from ..util.words import say
from .base import Inlet, Occurrence, Source

_LISTENING: HassKey[set[str]] = HassKey(f"{DOMAIN}_listening")
_USED_KEYS = ("event_type", "time_window", "timezone")


def _event_type(value: Any) -> str:
    name: str = fields.sized(64)(value)
    if name in ("*", EVENT_AUDIT, EVENT_LOGBOOK, EVENT_STATE_REPORTED):
        raise vol.Invalid(say("fires_without_end"))
    return name


@dataclass(frozen=True)
class BusEvent(Source):
    """Fires on each event of a type. Keys about states are accepted but ignored."""

    kind = "ha_event"
    keys: ClassVar = {
        "event_type": _event_type,
        "entity_id": fields.many(fields.entity_glob),
        "device_class": fields.many(fields.pattern(r"\w+", "shape_class", lower=True)),
        **dict.fromkeys(("label", "to", "from"), fields.many(fields.word)),
        **dict.fromkeys(("above", "below"), fields.number),
        **dict.fromkeys(
            ("for_seconds", "from_seconds", "repeat_seconds"),
            fields.whole(0, 52 * fields.WEEK),
        ),
        "time_window": fields.parsed(Window.parse),
        "timezone": fields.zone,
    }
    needs: ClassVar[tuple[str, ...]] = ("event_type",)

    event_type: str = str(EVENT_STATE_CHANGED)
    time_window: Window | None = None
    timezone: tzinfo = UTC
    ignored: tuple[str, ...] = ()

    @classmethod
    def build(cls, values: dict[str, Any]) -> Self | None:
        """Leave changes of state to their own source."""
        used = {key: value for key, value in values.items() if key in _USED_KEYS}
        ignored = tuple(key for key in values if key not in _USED_KEYS)
        source = cls(**used, ignored=ignored)
        return None if source.event_type == EVENT_STATE_CHANGED else source

    @property
    def lacks_zone(self) -> bool:
        """Whether it has a window and no zone."""
        return bool(self.time_window) and self.timezone is UTC

    def names(self) -> Iterator[tuple[list[str | int], Name]]:
        """Yield a warning for each key that is ignored."""
        for key in self.ignored:
            yield [key], Name("doubt", say("key_ignored", key=key))

    def in_window(self, moment: datetime) -> bool:
        """Whether the trigger may fire at this moment."""
        window = self.time_window
        return not window or window.holds(moment.astimezone(self.timezone))

    def summary(self) -> dict[str, Any]:
        """Return the keys that are set."""
        summary = {}
        for item in dataclass_fields(self):
            value = getattr(self, item.name)
            if value != item.default and item.name not in ("ignored", "is_alarm"):
                summary[item.name.rstrip("_")] = plain(value)
        summary["event_type"] = self.event_type
        return summary

    async def attach(self, inlet: Inlet) -> CALLBACK_TYPE | None:
        """Listen while the trigger is armed, and say so in the audit."""
        if not inlet.armed:
            return None
        listening = inlet.hass.data.setdefault(_LISTENING, set())
        if not listening:
            inlet.audit.write("ha.subscription.opened", Trace())
        listening.add(inlet.id)
        inlet.audit.write(
            "trigger.subscribed",
            Trace(inlet.id),
            source_kind=self.kind,
            **self.summary(),
        )
        stop = self._listen(inlet)

        def detach() -> None:
            stop()
            listening.discard(inlet.id)
            if not listening:
                inlet.audit.write("ha.subscription.closed", Trace())

        return detach

    def describe(self, naming: Naming) -> str:
        """Name the event."""
        return self._windowed(say("when_event", name=self.event_type))

    def sample(
        self, hass: HomeAssistant, given: Mapping[str, Any]
    ) -> Occurrence | None:
        """Take the body for the event's data."""
        return self._occurrence(plain(given["body"])) if "body" in given else None

    def _windowed(self, text: str) -> str:
        if not (window := self.time_window):
            return text
        end = f"{window.end:%H:%M}"
        if not keeps_home_time(self.timezone):
            end += f" ({self.timezone})"
        return say("when_between", text=text, start=f"{window.start:%H:%M}", end=end)

    def _occurrence(self, data: Any) -> Occurrence:
        now = dt_util.utcnow()
        cause = {"source_kind": self.kind, "event_type": self.event_type}
        return Occurrence(now, cause, data, is_outside_window=not self.in_window(now))

    def _listen(self, inlet: Inlet) -> CALLBACK_TYPE:
        @callback
        def handle_event(event: Event[Any]) -> None:
            is_own = inlet.own.caused(inlet.id, event)
            occurrence = self._occurrence(plain(event.data))
            inlet.submit(replace(occurrence, context=event.context, is_own=is_own))

        return inlet.hass.bus.async_listen(self.event_type, handle_event)
