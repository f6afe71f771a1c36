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

from .. import migrations
from ..audit.bus import Audit
from ..audit.history import History
from ..const import CONF_FALLBACK_NOTIFY, NTFY
from ..errors import EndpointError
from ..util.clock import now
from ..util.store import ConfirmedStore, Format
from ..util.words import say
from .base import QUOTA, REFUSED, REPLY_FIELD, Button, Channel, Notification, Sound
from .confirmations import Confirmations
from .hours import Hours
from .pending import (
    FORMAT,
    LONGEST_PAUSE,
    Backlog,
    Envelope,
    PendingNotification,
    urgency,
)
from .recipients import Recipients
from .reports import Reports, is_late
from .sent import SENT, SentLog

_MAX_STAND_INS = 100
_ORDINARY = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """How the first attempt went."""

    delivered: bool
    id: str | None = None
    refusal: str | None = None
    """Why it will never arrive, if it will not."""


class Outbox:
    """The way to the phones."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        recipients: Recipients,
        audit: Audit,
        history: History,
        *,
        offers_replies: bool,
    ) -> None:
        formats: dict[str, Format[Any]] = {
            "pending": FORMAT,
            "lost": Format(str),
            "stand_ins": Format(list),
            "sent": SENT,
        }
        store = ConfirmedStore(hass, "outbox", formats, migrations.OUTBOX)
        self.load = store.load
        self.hours = Hours(hass)
        """They hold receipts and retries too."""
        self.sent = SentLog(store.table("sent"))
        self.pending = store.table("pending")
        self.reports = Reports(hass, audit, history, recipients, store.table("lost"))
        self.confirmations = Confirmations(hass, self.reports)
        self._hass = hass
        self._entry = entry
        self._recipients = recipients
        self._offers_replies = offers_replies
        self._store = store
        self._stand_ins = store.table("stand_ins")
        """By tag, the fallback's phones that show it, and so must be kept true."""
        self._backlog = Backlog(self.pending)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._timers: dict[str, CALLBACK_TYPE] = {}
        self._retrying: set[str] = set()
        self._refused_since: dict[str, float] = {}
        """By address, on the loop's clock."""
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
        self._recipients.close()
        await self._store.close()

    @callback
    def review(self) -> None:
        """Show what has been waiting for too long."""
        self.reports.review(self.pending.values())

    @callback
    def forget_unused(self, in_use: Callable[[], Collection[str]]) -> None:
        """Stop trying for a recipient that neither exists nor is named any more."""
        late = list(filter(is_late, self.pending.values()))
        if not (late or self.reports.has_losses):
            return
        used = in_use()
        wanted = {*used, *self._recipients.resolve(self._recipients.known())}
        for pending in late:
            if pending.address not in wanted and self._backlog.drop(pending):
                self.reports.given_up(pending, str(pending.error))
        self.reports.forget_unused(used)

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
    def calm(self, tag: str) -> None:
        """Note that an incident is over, so that what still waits does not ring."""
        for pending in self._with_tag(tag):
            pending.envelope = replace(pending.envelope, pinned=False, rings=False)
            priority = min(pending.notification.priority, _ORDINARY)
            pending.notification = replace(pending.notification, priority=priority)
            if pending.sound is Sound.AGAIN:
                pending.sound = Sound.NONE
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
        names = list(recipients)
        stand_ins = self._stand_ins.get(notification.tag, ())
        addresses = self._recipients.resolve([*names, *stand_ins])
        told = self._recipients.resolve([*told, *stand_ins])
        for name in {*names} - {*addresses}:
            # It waited for this person to have a phone, and now they have one.
            if stale := self.pending.get(f"{notification.tag} {name}"):
                self._backlog.drop(stale)
                self.reports.reach(stale, "")
        queued = []
        for address in addresses:
            pending = PendingNotification(
                address=address,
                notification=notification,
                envelope=envelope,
                created=now(),
                withdraws=withdraws,
                replaces=address in told,
                sound=envelope.sound_again if address in told else Sound.ONCE,
                due=None,
            )
            if replaced := self._backlog.put(pending):
                self.reports.reach(replaced, "withdrawn" if withdraws else "replaced")
            channel = self._recipients.channel(address)
            can_clear = pending.replaces and channel and channel.can_clear
            if pending.withdraws and not can_clear:
                self._backlog.drop(pending)
            else:
                self.reports.reach(pending, "sending")
                queued.append(pending)
        return queued

    async def _first_tries(
        self, queued: list[PendingNotification], *, urgent: bool
    ) -> Delivery:
        if not urgent:
            await self._store.commit()
        if self._closed:
            return Delivery(delivered=False)
        tries = {self._start(self._first_try(one, queued)) for one in queued}
        failures = []
        while tries:
            done, tries = await asyncio.wait(tries, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                failures.append(
                    Delivery(delivered=False) if task.cancelled() else task.result()
                )
                if failures[-1].delivered:
                    return failures[-1]
        # An update is worth the fallback only if it has reached nobody.
        for pending in queued:
            if pending.error and await self._fall_back(pending, queued):
                return Delivery(delivered=True)
        return min(
            failures,
            key=lambda one: bool(one.refusal),
            default=Delivery(delivered=False),
        )

    async def _first_try(
        self, pending: PendingNotification, queued: list[PendingNotification]
    ) -> Delivery:
        try:
            return await self._attempt(pending)
        except EndpointError as err:
            self.reports.failed(pending, str(err))
            self._hass.async_create_task(self._store.flush())
            helped = not pending.is_update and await self._fall_back(pending, queued)
            self.review()
            return Delivery(delivered=helped, refusal=None if pending.due else str(err))

    async def _fall_back(
        self, failed: PendingNotification, copies: list[PendingNotification]
    ) -> bool:
        """Give the fallback notifier a message once, however many copies of it fail."""
        name = self._entry.options.get(CONF_FALLBACK_NOTIFY)
        if not name or failed.fell_back or failed.is_silent:
            return False
        for copy in (failed, *copies):
            copy.fell_back = True
            self.pending.save(copy.key)
        helped = False
        for address in self._recipients.resolve([name]):
            channel = self._recipients.channel(address)
            if not channel or any(copy.address == address for copy in copies):
                continue
            if channel.can_clear:
                self._note_stand_in(failed.notification.tag, address)
            pending = replace(failed, address=address, earlier=0, confirmed=False)
            try:
                async with self._turns.setdefault(pending.key, asyncio.Lock()):
                    await self._send_through(channel, pending)
            except EndpointError:
                continue
            self._arrived(channel, pending, id=None, via=name)
            helped = True
        return helped

    def _note_stand_in(self, tag: str, address: str) -> None:
        self._stand_ins[tag] = [*self._stand_ins.get(tag, ()), address]
        if len(self._stand_ins) > _MAX_STAND_INS:
            del self._stand_ins[next(iter(self._stand_ins))]

    async def _attempt(self, pending: PendingNotification) -> Delivery:
        pending.due = None
        if self._hold(pending):
            return Delivery(delivered=False)
        try:
            if not (channel := self._recipients.channel(pending.address)):
                return await self._pass_on(pending)
            # In turns, so that a replacement cannot overtake what it replaces.
            async with self._turns.setdefault(pending.key, asyncio.Lock()):
                message_id = await self._send_through(channel, pending)
        except EndpointError as err:
            self._failed(pending, err)
            raise
        self._backlog.drop(pending)
        self._arrived(channel, pending, id=message_id)
        return Delivery(delivered=True, id=message_id)

    async def _send_through(
        self, channel: Channel, pending: PendingNotification
    ) -> str | None:
        address = pending.address
        trace = pending.envelope.trace
        is_free = pending.withdraws and not channel.counts_clears
        if not (
            pending.envelope.critical or is_free or await channel.has_room(address)
        ):
            status = HTTPStatus.TOO_MANY_REQUESTS
            raise EndpointError(say("quota_reserved"), QUOTA, status)
        if pending.withdraws:
            await channel.clear(address, pending.notification.tag, trace)
            return None
        # Even an attempt that fails may have arrived.
        pending.replaces = True
        if newer := self.pending.get(pending.key):
            newer.replaces = True
        self.confirmations.expect(pending)
        shown = pending.shown
        if self._offers_replies and channel.takes_replies and pending.envelope.items:
            field = Button(
                say("button_reply"), f"{REPLY_FIELD}/{shown.tag}/{address}", ""
            )
            shown = replace(shown, buttons=[*shown.buttons, field])
        message_id = await channel.send(address, shown, trace, pending.sound)
        if newer := self.pending.get(pending.key):
            # This one has made the sound that it was to make up for.
            newer.sound = newer.envelope.sound_again
        return message_id

    async def _pass_on(self, pending: PendingNotification) -> Delivery:
        """Send to a recipient who had no address, if they have one now."""
        name = pending.address
        if self._recipients.resolve([name]) == [name]:
            raise EndpointError(
                self._recipients.why_unreachable(name), "cannot_connect"
            )
        if pending.withdraws:
            self.withdraw(pending.notification.tag, [name], pending.envelope)
            return Delivery(delivered=False)
        self._backlog.drop(pending)
        self.reports.reach(pending, "")
        # Another name may have come to mean the same phone.
        copies = [one.address for one in self._with_tag(pending.notification.tag)]
        addresses = {*self._recipients.resolve([name])} - {*copies, *pending.reached}
        envelope = replace(pending.envelope, happened_at=None)
        return await self.send(pending.shown, addresses, envelope)

    def _hold(self, pending: PendingNotification) -> bool:
        envelope = pending.envelope
        was_held = pending.held
        until = 0.0
        if not (envelope.critical or envelope.is_awaited or pending.is_silent):
            until = self.hours.quiet_until(envelope.trace.trigger_id, pending.address)
        pending.held = bool(until)
        if pending.held != was_held:
            pending.created = now()
            pending.error = None
            pending.failing_since = None
            self.pending.save(pending.key)
            self.reports.reach(pending, "held" if until else "sending")
        if until:
            # It looks again meanwhile, since the hours or the clock may be changed.
            seconds = min(until - now(), LONGEST_PAUSE)
            pending.due = self._hass.loop.time() + seconds
            self._trim_backlog(pending)
        return pending.held

    def _arrived(
        self, channel: Channel, sent: PendingNotification, **more: Any
    ) -> None:
        for other in self._with_tag(sent.notification.tag):
            other.heard = True
            other.reached.append(sent.address)
            self.pending.save(other.key)
        for item in () if sent.withdraws else sent.envelope.items:
            self.sent.note(
                item,
                place=sent.notification.tag,
                address=sent.address,
                sounded=not sent.is_silent,
                is_over=not sent.envelope.pinned,
            )
        self.reports.arrived(sent, confirmed=channel.confirms, **more)
        if self._refused_since.pop(sent.address, None):
            self._retry_now(sent.address)
        if self.reports.has_trouble:
            self.review()

    def _failed(self, pending: PendingNotification, err: EndpointError) -> None:
        address = pending.address
        pending.error = err
        pending.failing_since = pending.failing_since or pending.created
        self.pending.save(pending.key)
        channel = self._recipients.channel(address)
        if err.refused_credential and channel and channel.renews_token(address):
            self._entry.async_start_reauth(self._hass, data={"refused_by": NTFY})
        is_kept = err.transient or (pending.envelope.critical and not pending.withdraws)
        self.reports.outage(pending, err, is_final=not is_kept)
        if is_kept:
            moment = self._hass.loop.time()
            since = moment
            if err.key == REFUSED:
                since = self._refused_since.setdefault(address, moment)
            pending.postpone(moment, refused_seconds=moment - since)
            if self.pending.get(pending.key) is pending:
                self.reports.reach(pending, "retrying")
            self._trim_backlog(pending)
        elif self._backlog.drop(pending):
            self.reports.reach(pending, "failed")

    def _trim_backlog(self, like: PendingNotification) -> None:
        for older in self._backlog.collapse(like):
            self.reports.failed(older, say("counted_in_newer"), "counted")
        self._give_up(like.address)
        self._schedule_retry(like.address)

    def _give_up(self, address: str) -> None:
        for pending, reason in self._backlog.expire(address, now()):
            self.reports.given_up(pending, reason)

    def _schedule_retry(self, address: str) -> None:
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
                    is_outage = err.transient and pending.due is not None
                    if pending.due is None:
                        self.reports.failed(pending, str(err))
                    others = self._share_failure(pending, rest) if is_outage else []
                    # What quiet hours had held fails here for the first time.
                    for failed in (pending, *others):
                        copies = self._with_tag(failed.notification.tag)
                        if not failed.is_update:
                            await self._fall_back(failed, copies)
                    if is_outage:
                        return
        finally:
            self._retrying.discard(address)
            self._schedule_retry(address)
            self.review()

    def _share_failure(
        self, tried: PendingNotification, waiting: list[PendingNotification]
    ) -> list[PendingNotification]:
        """Count one's failure for the others that were due, and return those."""
        others = [
            one
            for one in waiting
            if one is not tried and one.due is not None and not self._hold(one)
        ]
        for other in others:
            other.due = tried.due
            other.error = tried.error
            other.failing_since = other.failing_since or other.created
            other.failures += 1
        return others
