"""Store allowed notifications, and try each address by itself until it has them."""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from http import HTTPStatus
from typing import Any
from weakref import WeakValueDictionary

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later
from homeassistant.util import dt as dt_util

from ..const import CONF_FALLBACK_NOTIFY, NTFY
from ..errors import EndpointError
from ..util.store import ConfirmedStore
from ..util.words import say
from .base import QUOTA, Channel, Notification
from .notifier import Notifier
from .pending import (
    FORMAT,
    LONGEST_PAUSE,
    Backlog,
    Envelope,
    PendingNotification,
    from_version_1,
    urgency,
)
from .recipients import Recipients
from .reports import Reports


@dataclass(frozen=True, slots=True)
class Delivery:
    """How the first attempt went."""

    delivered: bool
    id: str | None = None
    refusal: str | None = None
    """Why it will never arrive, if it will not."""


def _now() -> float:
    return dt_util.utcnow().timestamp()


class Outbox:
    """The way to the phones."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        recipients: Recipients,
        reports: Reports,
        quiet_until: Callable[[str], datetime | None],
    ) -> None:
        """`quiet_until` gives the end of a trigger's quiet hours, during them."""
        self._hass, self._entry = hass, entry
        self._recipients, self._reports = recipients, reports
        self._quiet_until = quiet_until
        formats = {"pending": FORMAT}
        self._store = ConfirmedStore(hass, "outbox", formats, [from_version_1])
        self.load = self._store.load
        self.pending = self._store.table("pending")
        self._backlog = Backlog(self.pending)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._timers: dict[str, CALLBACK_TYPE] = {}
        self._retrying: set[str] = set()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closed = False

    @callback
    def resume(self) -> None:
        """Try what was waiting."""
        for address in {one.address for one in self.pending.values()}:
            self._retry_now(address)

    async def flush(self) -> None:
        """See that what waits is on disk."""
        if self.pending:
            await self._store.flush()

    async def close(self) -> None:
        """Stop trying; what waits stays stored."""
        self._closed = True
        while self._timers:
            self._timers.popitem()[1]()
        for task in self._tasks:
            task.cancel()
        await self._store.close()

    @callback
    def review(self) -> None:
        """Show what has been waiting for too long."""
        self._reports.review(self.pending.values())

    @callback
    def send(
        self,
        notification: Notification,
        recipients: Iterable[str],
        envelope: Envelope,
        *,
        told: Collection[str] = (),
        urgent: bool = False,
    ) -> asyncio.Task[Delivery]:
        """Queue it at once. The task ends when somebody has it, or all were tried.

        An urgent one is stored while it is sent, so that a slow disk cannot hold it up.
        """
        queued = self._queue(notification, recipients, envelope, told)
        return self._hass.async_create_task(self._first_tries(queued, urgent=urgent))

    @callback
    def withdraw(
        self, tag: str, addresses: Collection[str], envelope: Envelope
    ) -> None:
        """Take a notification off the phones, or out of the backlog."""
        blank = Notification(tag, "", "", 1)
        for one in self._queue(blank, addresses, envelope, addresses, withdraws=True):
            one.due = 0
            self._retry_now(one.address)

    @callback
    def unpin(self, tag: str) -> None:
        """Note that a notification's incident has closed."""
        for pending in self._with_tag(tag):
            pending.envelope = replace(pending.envelope, pinned=False)
            self.pending.save(pending.key)

    def _with_tag(self, tag: str) -> list[PendingNotification]:
        return [one for one in self.pending.values() if one.notification.tag == tag]

    def _queue(
        self,
        notification: Notification,
        recipients: Iterable[str],
        envelope: Envelope,
        told: Collection[str],
        *,
        withdraws: bool = False,
    ) -> list[PendingNotification]:
        addresses, queued = self._recipients.resolve(names := list(recipients)), []
        for name in {*names} - {*addresses}:
            # It waited for this person to have a phone, and now they have one.
            if stale := self.pending.get(f"{notification.tag} {name}"):
                self._backlog.drop(stale)
                self._reports.reach(stale, "")
        for address in addresses:
            pending = PendingNotification(
                *(address, notification, envelope, _now(), withdraws, address in told),
                due=None,
            )
            if replaced := self._backlog.put(pending):
                self._reports.reach(replaced, "withdrawn" if withdraws else "replaced")
            channel = self._recipients.channel(address)
            if pending.withdraws and not (
                pending.replaces and channel and channel.can_clear
            ):
                self._backlog.drop(pending)
            else:
                self._reports.reach(pending, "sending")
                queued.append(pending)
        return queued

    async def _first_tries(
        self, queued: list[PendingNotification], *, urgent: bool
    ) -> Delivery:
        if not urgent:
            await self._store.commit()
        if self._closed:
            return Delivery(False)
        tries = {self._start(self._first_try(one, queued)) for one in queued}
        failures = []
        while tries:
            done, tries = await asyncio.wait(tries, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                failures.append(Delivery(False) if task.cancelled() else task.result())
                if failures[-1].delivered:
                    return failures[-1]
        return min(failures, key=lambda one: bool(one.refusal), default=Delivery(False))

    async def _first_try(
        self, pending: PendingNotification, queued: list[PendingNotification]
    ) -> Delivery:
        try:
            return await self._attempt(pending)
        except EndpointError as err:
            self._reports.failed(pending, str(err))
            self._hass.async_create_task(self._store.flush())
            is_first = pending is next(one for one in queued if one.error)
            helped = is_first and await self._fall_back(pending, queued)
            self.review()
            return Delivery(helped, refusal=None if pending.due else str(err))

    async def _fall_back(
        self, failed: PendingNotification, queued: list[PendingNotification]
    ) -> bool:
        address = self._entry.options.get(CONF_FALLBACK_NOTIFY)
        if not address or any(one.address == address for one in queued):
            return False
        channel = Notifier(self._hass, {})
        pending = replace(failed, address=address, earlier=0)
        try:
            await self._carry(channel, pending)
        except EndpointError:
            return False
        self._arrived(channel, pending, id=None, via=address)
        return True

    async def _attempt(self, pending: PendingNotification) -> Delivery:
        pending.due, address = None, pending.address
        if self._hold(pending):
            return Delivery(False)
        try:
            if not (channel := self._recipients.channel(address)):
                return await self._pass_on(pending)
            # In turns, so that a replacement cannot overtake what it replaces.
            async with self._turns.setdefault(pending.key, asyncio.Lock()):
                message_id = await self._carry(channel, pending)
        except EndpointError as err:
            self._failed(pending, err)
            raise
        self._backlog.drop(pending)
        self._arrived(channel, pending, id=message_id)
        return Delivery(True, message_id)

    async def _carry(
        self, channel: Channel, pending: PendingNotification
    ) -> str | None:
        address, envelope, shown = pending.address, pending.envelope, pending.shown
        if not (envelope.critical or await channel.has_room(address)):
            status = HTTPStatus.TOO_MANY_REQUESTS
            raise EndpointError(say("quota_reserved"), QUOTA, status)
        if pending.withdraws:
            await channel.clear(address, shown.tag, envelope.trace.context)
            return None
        again = envelope.rings and pending.replaces and not pending.failures
        # Even an attempt that fails may have arrived.
        pending.replaces = True
        if newer := self.pending.get(pending.key):
            newer.replaces = True
        return await channel.send(address, shown, envelope.trace.context, again=again)

    async def _pass_on(self, pending: PendingNotification) -> Delivery:
        """Send to a recipient who had no address, if they have one now."""
        name = pending.address
        if self._recipients.resolve([name]) == [name]:
            words = say("reaches_nobody", name=self._recipients.name(name))
            raise EndpointError(words, "cannot_connect")
        return await self.send(pending.shown, [name], pending.envelope)

    def _hold(self, pending: PendingNotification) -> bool:
        envelope, was_held = pending.envelope, pending.held
        is_exempt = envelope.critical or pending.is_silent
        until = not is_exempt and self._quiet_until(envelope.trace.trigger_id)
        pending.held = bool(until)
        if pending.held != was_held:
            pending.created, pending.error = _now(), None
            self.pending.save(pending.key)
            self._reports.reach(pending, "held" if until else "sending")
        if until:
            # It looks again meanwhile, since the hours or the clock may be changed.
            seconds = min(until.timestamp() - _now(), LONGEST_PAUSE)
            pending.due = self._hass.loop.time() + seconds
            self._tidy(pending)
        return pending.held

    def _arrived(
        self, channel: Channel, sent: PendingNotification, **more: Any
    ) -> None:
        for other in self._with_tag(sent.notification.tag):
            other.heard = True
            self.pending.save(other.key)
        self._reports.arrived(sent, confirmed=channel.confirms(sent.address), **more)
        if self._reports.has_trouble:
            self.review()

    def _failed(self, pending: PendingNotification, err: EndpointError) -> None:
        pending.error, channel = err, self._recipients.channel(pending.address)
        if err.refused_credential and channel and channel.renews_token(pending.address):
            self._entry.async_start_reauth(self._hass, data={"refused_by": NTFY})
        is_kept = err.transient or (pending.envelope.critical and not pending.withdraws)
        self._reports.outage(pending, err, is_final=not is_kept)
        if is_kept:
            pending.postpone(self._hass.loop.time())
            if self.pending.get(pending.key) is pending:
                self._reports.reach(pending, "retrying")
            self._tidy(pending)
        elif self._backlog.drop(pending):
            self._reports.reach(pending, "failed")

    def _tidy(self, like: PendingNotification) -> None:
        for older in self._backlog.collapse(like):
            self._reports.failed(older, say("counted_in_newer"), "counted")
        self._give_up(like.address)
        self._plan(like.address)

    def _give_up(self, address: str) -> None:
        for pending, reason in self._backlog.expire(address, _now()):
            self._reports.given_up(pending, reason)

    def _plan(self, address: str) -> None:
        if cancel := self._timers.pop(address, None):
            cancel()
        dues = [one.due or 0 for one in self._backlog.waiting(address)]
        if dues and not (self._closed or address in self._retrying):
            seconds = max(min(dues) - self._hass.loop.time(), 0)
            job = HassJob(partial(self._retry_now, address), cancel_on_shutdown=True)
            self._timers[address] = async_call_later(self._hass, seconds, job)

    def _start[T](self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = self._entry.async_create_background_task(self._hass, work, "outbox")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    @callback
    def _retry_now(self, address: str, _now: datetime | None = None) -> None:
        if not (self._closed or address in self._retrying):
            self._retrying.add(address)
            self._start(self._retry(address))

    async def _retry(self, address: str) -> None:
        """Send all that waits for an address, the most urgent first, until it fails."""
        tried: set[PendingNotification] = set()
        try:
            self._give_up(address)
            while rest := [p for p in self._backlog.waiting(address) if p not in tried]:
                tried.add(pending := max(rest, key=urgency))
                try:
                    await self._attempt(pending)
                except EndpointError as err:
                    if pending.due is None:
                        self._reports.failed(pending, str(err))
                    elif err.transient:
                        self._share_failure(pending, rest)
                        return
        finally:
            self._retrying.discard(address)
            self._plan(address)
            self.review()

    def _share_failure(
        self, tried: PendingNotification, others: list[PendingNotification]
    ) -> None:
        for other in others:
            if other is not tried and other.due is not None and not self._hold(other):
                other.due, other.error = tried.due, tried.error
                other.failures += 1
