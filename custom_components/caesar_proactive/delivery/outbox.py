"""Store allowed notifications, and try until ntfy has them."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from weakref import WeakValueDictionary

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_track_point_in_utc_time
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..const import CONF_FALLBACK_NOTIFY
from ..errors import EndpointError
from ..outage import Outage
from ..storage import SOON, Vault
from .fallback import send_fallback
from .ntfy import Notification, Ntfy
from .parcels import Backlog, Parcel


@dataclass(frozen=True, slots=True)
class Delivery:
    """How the first attempt went."""

    delivered: bool
    id: str | None = None


def _now() -> float:
    return dt_util.utcnow().timestamp()


class Outbox:
    """The way to the phone."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry, audit: Audit) -> None:
        self._hass = hass
        self._entry = entry
        self._audit = audit
        self._ntfy = Ntfy(hass, entry.data)
        self._outage = Outage("ntfy")
        self._backlog = Backlog()
        self._vault = Vault(
            hass, "outbox", lambda: {"parcels": [*self._backlog.values()]}
        )
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._cancel_timer: CALLBACK_TYPE | None = None
        self._retrying: asyncio.Task[None] | None = None
        self._closed = False

    def __len__(self) -> int:
        return len(self._backlog)

    async def load(self) -> None:
        """Take up what was waiting."""
        stored = await self._vault.load(
            lambda data: list(map(Parcel.from_json, data["parcels"]))
        )
        for parcel in stored or ():
            self._backlog.put(parcel)
        self._plan()

    async def flush(self) -> None:
        """See that what waits is on disk."""
        if self._backlog:
            await self._vault.flush()

    async def close(self) -> None:
        """Stop trying; what waits stays stored."""
        self._closed = True
        self._plan()
        if self._retrying:
            self._retrying.cancel()
        await self._vault.close()

    async def send(
        self,
        notification: Notification,
        trace: Trace,
        *,
        keep: bool = False,
        urgent: bool = False,
    ) -> Delivery:
        """Try once, and go on alone; raise `EndpointError` if ntfy refuses for good.

        An urgent one is stored while it is sent, so that a slow disk cannot hold it up.
        """
        parcel = Parcel(notification, trace, _now(), keep)
        self._backlog.put(parcel)
        self._vault.touch(SOON)
        try:
            if not urgent:
                await self._vault.commit()
            return Delivery(True, await self._attempt(parcel))
        except EndpointError as err:
            self._write("notify.failed", parcel, error=str(err))
            stored = self._hass.async_create_task(self._vault.commit())
            notifier = self._entry.options.get(CONF_FALLBACK_NOTIFY)
            if delivered := bool(notifier) and await send_fallback(
                self._hass, str(notifier), notification, trace.context
            ):
                self._write("notify.called", parcel, id=None, via=notifier)
            await asyncio.shield(stored)
            if not err.transient:
                raise
            return Delivery(delivered)
        except asyncio.CancelledError:
            self._postpone(parcel)
            raise

    @callback
    def withdraw(self, sequence_id: str, trace: Trace) -> None:
        """Take a notification off the phone, or out of the backlog."""
        blank = Notification(sequence_id, "", "", 1)
        self._backlog.put(Parcel(blank, trace, _now(), True, withdraws=True, due=0))
        self._vault.touch(SOON)
        self._retry_now()

    async def _attempt(self, parcel: Parcel) -> str | None:
        parcel.due = None
        sequence_id = parcel.notification.sequence_id
        try:
            # In turns, so that a replacement cannot overtake what it replaces.
            async with self._turns.setdefault(sequence_id, asyncio.Lock()):
                if parcel.withdraws:
                    await self._ntfy.clear(sequence_id)
                    ntfy_id = None
                else:
                    ntfy_id = await self._ntfy.publish(parcel.shown)
        except EndpointError as err:
            self._outage.note(str(err))
            if err.refused_credential:
                self._entry.async_start_reauth(self._hass)
            if err.transient:
                self._postpone(parcel)
            else:
                self._drop(parcel)
            raise
        self._outage.note(None)
        self._drop(parcel)
        self._write("notify.called", parcel, id=ntfy_id)
        return ntfy_id

    def _drop(self, parcel: Parcel) -> None:
        self._backlog.drop(parcel)
        self._vault.touch()

    def _postpone(self, parcel: Parcel) -> None:
        parcel.postpone(_now())
        for older in self._backlog.collapse(parcel.trace.trigger_id):
            self._write("notify.failed", older, error="It is counted in a newer one")
        self._give_up()
        self._plan()

    def _give_up(self) -> None:
        for parcel, reason in self._backlog.expire(_now()).items():
            self._write("notify.failed", parcel, error=reason)
            self._vault.touch()

    def _plan(self) -> None:
        if self._cancel_timer:
            self._cancel_timer()
            self._cancel_timer = None
        dues = [p.due for p in self._backlog.values() if p.due is not None]
        if dues and not (self._closed or self._retrying):
            self._cancel_timer = async_track_point_in_utc_time(
                self._hass,
                HassJob(self._retry_now, cancel_on_shutdown=True),
                dt_util.utc_from_timestamp(max(min(dues), _now())),
            )

    @callback
    def _retry_now(self, _due: datetime | None = None) -> None:
        if not (self._closed or self._retrying):
            self._retrying = self._entry.async_create_background_task(
                self._hass, self._retry(), "outbox", eager_start=False
            )

    async def _retry(self) -> None:
        """Send all that waits, the most urgent first, until ntfy fails again."""
        try:
            self._give_up()
            while waiting := [p for p in self._backlog.values() if p.due is not None]:
                parcel = max(waiting, key=lambda one: one.notification.priority)
                try:
                    await self._attempt(parcel)
                except EndpointError as err:
                    if err.transient:
                        for other in waiting:
                            other.due = parcel.due
                        return
                    self._write("notify.failed", parcel, error=str(err))
        finally:
            self._retrying = None
            self._plan()

    def _write(self, kind: str, parcel: Parcel, **more: Any) -> None:
        if not parcel.withdraws:
            shown = parcel.shown
            words = {"title": shown.title, "message": shown.message}
            self._audit.write(
                kind, parcel.trace, **words, priority=shown.priority, **more
            )
