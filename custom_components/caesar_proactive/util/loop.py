"""Signals, timers and tasks on Home Assistant's event loop."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from datetime import datetime
from typing import Any

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import CALLBACK_TYPE, Event, HassJob, HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.event import async_track_point_in_utc_time
from homeassistant.util.signal_type import SignalType, SignalTypeFormat

from ..const import DOMAIN, HUB_ID

SIGNAL_ADDED: SignalType[list[Any]] = SignalType(f"{DOMAIN}_added")
SIGNAL_CHANGED: SignalTypeFormat[()] = SignalTypeFormat(f"{DOMAIN}_changed_{{}}")
SIGNAL_INCIDENTS: SignalType[()] = SignalType(f"{DOMAIN}_incidents")
SIGNAL_PANEL: SignalType[()] = SignalType(f"{DOMAIN}_panel")


@callback
def async_changed(hass: HomeAssistant, owner: str | None = HUB_ID) -> None:
    """Update the panel, and the entities of a trigger or of the hub."""
    if owner:
        async_dispatcher_send(hass, SIGNAL_CHANGED.format(owner))
    async_dispatcher_send(hass, SIGNAL_PANEL)


async def run_shielded[T](hass: HomeAssistant, work: Coroutine[Any, Any, T]) -> T:
    """Await work that goes on to its end even if the caller is cancelled."""
    return await asyncio.shield(hass.async_create_task(work))


class Timer:
    """Calls a function once, at a time that can be changed."""

    def __init__(
        self, hass: HomeAssistant, action: Callable[[datetime], object]
    ) -> None:
        self._hass = hass
        self._action = action
        self.due: datetime | None = None
        self._cancel: CALLBACK_TYPE | None = None

    @callback
    def set(self, due: datetime | None) -> None:
        """Fire at this time instead; with None, never."""
        if due == self.due:
            return
        self.cancel()
        if due:
            self.due = due
            job = HassJob(self._fire, cancel_on_shutdown=True)
            self._cancel = async_track_point_in_utc_time(self._hass, job, due)

    @callback
    def cancel(self) -> None:
        """Do not fire."""
        if self._cancel:
            self._cancel()
        self.due = None
        self._cancel = None

    @callback
    def _fire(self, due: datetime) -> None:
        self.due = None
        self._cancel = None
        self._action(due)


class StateListener:
    """Listens to changes of state only while it is needed, since each change pays."""

    def __init__(
        self,
        hass: HomeAssistant,
        action: Callable[[Event[Any]], None],
        is_wanted: Callable[[Mapping[str, Any]], bool],
    ) -> None:
        self._hass = hass
        self._action = action
        self._is_wanted = is_wanted
        self._is_open = False
        self._stop: CALLBACK_TYPE | None = None

    @callback
    def open(self, *, is_needed: bool) -> CALLBACK_TYPE:
        """Allow it to listen, until the returned function is called."""
        self._is_open = True
        self.update(is_needed=is_needed)
        return self._close

    @callback
    def update(self, *, is_needed: bool) -> None:
        """Start or stop listening."""
        if is_needed and self._is_open and not self._stop:
            self._stop = self._hass.bus.async_listen(
                EVENT_STATE_CHANGED, self._action, self._is_wanted
            )
        elif self._stop and not is_needed:
            self._stop()
            self._stop = None

    @callback
    def _close(self) -> None:
        self._is_open = False
        self.update(is_needed=False)
