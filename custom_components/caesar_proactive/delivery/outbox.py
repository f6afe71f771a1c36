"""Store allowed notifications, and try until ntfy has them."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from weakref import WeakValueDictionary

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..const import CONF_FALLBACK_NOTIFY
from ..errors import EndpointError
from ..util.issues import Outage
from ..util.loop import Timer
from ..util.store import ConfirmedStore
from .fallback import send_fallback
from .ntfy import Ntfy
from .pending import FORMAT, Backlog, Notification, PendingNotification, from_version_1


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
        self._store = ConfirmedStore(
            hass, "outbox", {"pending": FORMAT}, [from_version_1]
        )
        self.pending = self._store.table("pending")
        self._backlog = Backlog(self.pending)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._timer = Timer(hass, self._retry_now)
        self._retrying: asyncio.Task[None] | None = None
        self._closed = False

    async def load(self) -> None:
        """Take up what was waiting."""
        await self._store.load()
        self._plan()

    async def flush(self) -> None:
        """See that what waits is on disk."""
        if self.pending:
            await self._store.flush()

    async def close(self) -> None:
        """Stop trying; what waits stays stored."""
        self._closed = True
        self._plan()
        if self._retrying:
            self._retrying.cancel()
        await self._store.close()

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
        pending = PendingNotification(notification, trace, _now(), keep, due=None)
        self._backlog.put(pending)
        try:
            if not urgent:
                await self._store.commit()
            return Delivery(True, await self._attempt(pending))
        except EndpointError as err:
            self._write("notify.failed", pending, error=str(err))
            stored = self._hass.async_create_task(self._store.commit())
            notifier = self._entry.options.get(CONF_FALLBACK_NOTIFY)
            if delivered := bool(notifier) and await send_fallback(
                self._hass, str(notifier), notification, trace.context
            ):
                self._write("notify.called", pending, id=None, via=notifier)
            await asyncio.shield(stored)
            if not err.transient:
                raise
            return Delivery(delivered)
        except asyncio.CancelledError:
            self._postpone(pending)
            raise

    @callback
    def withdraw(self, tag: str, trace: Trace) -> None:
        """Take a notification off the phone, or out of the backlog."""
        blank = Notification(tag, "", "", 1)
        self._backlog.put(
            PendingNotification(blank, trace, _now(), True, withdraws=True)
        )
        self._retry_now()

    async def _attempt(self, pending: PendingNotification) -> str | None:
        pending.due = None
        tag = pending.notification.tag
        try:
            # In turns, so that a replacement cannot overtake what it replaces.
            async with self._turns.setdefault(tag, asyncio.Lock()):
                if pending.withdraws:
                    await self._ntfy.clear(tag)
                    ntfy_id = None
                else:
                    ntfy_id = await self._ntfy.publish(pending.shown)
        except EndpointError as err:
            self._outage.note(str(err))
            if err.refused_credential:
                self._entry.async_start_reauth(self._hass)
            if err.transient:
                self._postpone(pending)
            else:
                self._backlog.drop(pending)
            raise
        self._outage.note(None)
        self._backlog.drop(pending)
        self._write("notify.called", pending, id=ntfy_id)
        return ntfy_id

    def _postpone(self, pending: PendingNotification) -> None:
        pending.postpone(_now())
        for older in self._backlog.collapse(pending.trace.trigger_id):
            self._write("notify.failed", older, error="It is counted in a newer one")
        self._give_up()
        self._plan()

    def _give_up(self) -> None:
        for pending, reason in self._backlog.expire(_now()).items():
            self._write("notify.failed", pending, error=reason)

    def _plan(self) -> None:
        due = min((one.due or 0 for one in self._backlog.waiting()), default=None)
        idle = due is None or self._closed or self._retrying
        self._timer.set(None if idle else dt_util.utc_from_timestamp(due or _now()))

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
            while waiting := self._backlog.waiting():
                pending = max(waiting, key=lambda one: one.notification.priority)
                try:
                    await self._attempt(pending)
                except EndpointError as err:
                    if err.transient:
                        for other in waiting:
                            other.due = pending.due
                        return
                    self._write("notify.failed", pending, error=str(err))
        finally:
            self._retrying = None
            self._plan()

    def _write(self, kind: str, pending: PendingNotification, **more: Any) -> None:
        if not pending.withdraws:
            shown = pending.shown
            words = {"title": shown.title, "message": shown.message}
            self._audit.write(
                kind, pending.trace, **words, priority=shown.priority, **more
            )
