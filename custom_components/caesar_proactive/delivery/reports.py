"""Make each delivery, and each failure to deliver, visible."""

from collections.abc import Collection, Iterable
from typing import Any

from homeassistant.components import persistent_notification
from homeassistant.core import HomeAssistant, callback

from ..audit.bus import Audit
from ..audit.history import History
from ..audit.record import ALERT, WORDS
from ..const import DOMAIN
from ..errors import EndpointError
from ..util import issues
from ..util.clock import now
from ..util.loop import async_changed
from ..util.store import Table
from ..util.words import say
from .base import QUOTA
from .pending import PendingNotification
from .recipients import Recipients

LATE_SECONDS = 300


class Reports:
    """Writes to the audit, the run's record, Repairs and Home Assistant's own list."""

    def __init__(
        self,
        hass: HomeAssistant,
        audit: Audit,
        history: History,
        recipients: Recipients,
        lost: Table[str],
    ) -> None:
        self.problems: dict[str, str] = {}
        """By recipient's name, why messages are not getting there."""
        self.has_trouble = False
        self._hass = hass
        self._audit = audit
        self._history = history
        self._name = recipients.name
        self._outages: dict[str, issues.Outage] = {}
        self._lost = lost
        """Why an address has lost a message, until it takes one again."""
        self._unheard: dict[str, str] = {}
        """By tag, the words that Home Assistant shows for want of a phone."""

    @callback
    def reach(self, pending: PendingNotification, reach: str) -> None:
        """Note in the run's record how far a notification has come."""
        envelope = pending.envelope
        news = {(item.decision_id, item.about) for item in envelope.items}
        for run, about in news | {(envelope.trace.decision_id, envelope.about)}:
            if about and not pending.withdraws:
                name = self._name(pending.address)
                self._history.note_delivery(run, about, name, reach)

    @callback
    def arrived(
        self, pending: PendingNotification, *, confirmed: bool, **more: Any
    ) -> None:
        """Report that a channel has taken a notification."""
        if outage := self._outages.pop(pending.address, None):
            outage.note(None)
        if pending.address in self._lost:
            del self._lost[pending.address]
        reach = "delivered" if confirmed or pending.confirmed else "handed_over"
        self._note_in_logbook(pending)
        self.reach(pending, reach)
        self._write("notify.called", pending, delivery=reach, **more)

    @callback
    def confirmed(self, pending: PendingNotification) -> None:
        """Report that the phone itself has got a notification."""
        pending.confirmed = True
        self.reach(pending, "delivered")
        self._write("notify.delivered", pending)

    @callback
    def failed(self, pending: PendingNotification, error: str, reach: str = "") -> None:
        """Report that a notification did not get there, for now or for good."""
        if reach:
            self.reach(pending, reach)
        self._write("notify.failed", pending, error=error)

    @callback
    def outage(
        self, pending: PendingNotification, err: EndpointError, *, is_final: bool
    ) -> None:
        """Log that an address is failing, once."""
        outage = issues.Outage(self._name(pending.address))
        self._outages.setdefault(pending.address, outage).note(str(err))
        self.has_trouble = True
        if is_final and not pending.withdraws:
            self._lost[pending.address] = str(err)

    @callback
    def given_up(self, pending: PendingNotification, reason: str) -> None:
        """Report a loss. What Home Assistant shows of critical news then stays."""
        self.failed(pending, reason, "failed")
        if not pending.withdraws:
            self._lost[pending.address] = str(pending.error or reason)
        if _is_unheard(pending):
            self._show(pending)
            self._unheard.pop(pending.notification.tag, None)

    @property
    def has_unheard(self) -> bool:
        """Whether critical news has failed, and has reached nobody."""
        return bool(self._unheard)

    @property
    def has_losses(self) -> bool:
        """Whether an address has lost a message, and taken none since."""
        return bool(self._lost)

    @callback
    def forget_unused(self, addresses: Collection[str]) -> None:
        """Forget the losses of all other addresses: no message will mend those."""
        for address in self._lost.keys() - addresses:
            del self._lost[address]

    @callback
    def review(self, waiting: Iterable[PendingNotification]) -> None:
        """Make the Repairs, the sensor and the list of unheard news true."""
        late = dict(self._lost)
        spent = {}
        unheard = {}
        for one in waiting:
            if one.error and not one.withdraws:
                if is_late(one):
                    late[one.address] = str(one.error)
                if one.error.key == QUOTA:
                    spent[self._name(one.address)] = str(one.error)
                if _is_unheard(one):
                    unheard[one.notification.tag] = one
        for tag in self._unheard.keys() - unheard.keys():
            persistent_notification.async_dismiss(self._hass, f"{DOMAIN}_{tag}")
        for tag, one in unheard.items():
            if self._unheard.get(tag) != one.notification.message:
                self._show(one)
        self._unheard = {tag: one.notification.message for tag, one in unheard.items()}
        self.has_trouble = bool(late or spent or unheard)
        issues.async_sync(self._hass, "quota_reached", spent)
        problems = {self._name(address): why for address, why in late.items()}
        if problems != self.problems:
            self.problems = problems
            issues.async_sync(self._hass, "delivery_problem", problems)
            async_changed(self._hass)

    def _note_in_logbook(self, pending: PendingNotification) -> None:
        """Name a recipient once for each piece of news, however often it rings."""
        trace = pending.envelope.trace
        about = pending.envelope.about
        name = self._name(pending.address)
        if about:
            is_news = not self._history.was_sent(trace.decision_id, about, name)
        else:
            is_news = not pending.is_silent
        if is_news and not pending.withdraws:
            self._audit.logbook.note_sent(
                trace.trigger_id,
                trace.context,
                tag=pending.notification.tag,
                kind=_kind_of(pending),
                to=name,
            )

    def _show(self, pending: PendingNotification) -> None:
        news = pending.notification
        persistent_notification.async_create(
            self._hass,
            f"{issues.as_text(news.message)}\n\n{say('reached_no_phone')}",
            news.title,
            f"{DOMAIN}_{news.tag}",
        )

    def _write(self, kind: str, pending: PendingNotification, **more: Any) -> None:
        if not pending.withdraws:
            shown = pending.shown
            self._audit.write(
                kind,
                pending.envelope.trace,
                **{
                    key: getattr(shown, key) for key in ("title", "message", "priority")
                },
                recipient=self._name(pending.address),
                **more,
            )


def is_late(pending: PendingNotification) -> bool:
    """Whether it has been failing for long enough to raise a Repair."""
    since = pending.failing_since or pending.created
    return bool(pending.error) and now() - since > LATE_SECONDS


def _kind_of(pending: PendingNotification) -> str:
    """Return what the logbook calls a message."""
    kind = pending.envelope.about.partition("-")[0]
    if kind in (ALERT, WORDS, "question"):
        return kind
    return "receipt" if pending.notification.tag.endswith("-receipt") else "message"


def _is_unheard(pending: PendingNotification) -> bool:
    is_news = pending.envelope.critical and pending.notification.priority > 1
    return is_news and not (pending.heard or pending.withdraws)
