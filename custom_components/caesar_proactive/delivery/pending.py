"""A notification for any channel, and the backlog of them. Times are epochs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..audit.bus import TRACE, Trace
from ..util.journal import Json
from ..util.store import Format, Table

MAX_WAITING = 500
GIVE_UP_SECONDS = 3600
_FIRST_PAUSE, _LONGEST_PAUSE = 5, 120


@dataclass(frozen=True, slots=True)
class Button:
    """Posts to an address when it is tapped."""

    label: str
    url: str
    headers: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Notification:
    """What the phone shows. A later one with the same `tag` replaces it."""

    tag: str
    title: str
    message: str
    priority: int
    labels: Sequence[str] = ()
    buttons: Sequence[Button] = ()
    link: str | None = None


@dataclass(slots=True, eq=False)
class PendingNotification:
    """One notification, or the withdrawal of one."""

    notification: Notification
    trace: Trace
    created: float
    keep: bool = False
    """Whether it must arrive by itself, rather than be counted in a newer one."""
    withdraws: bool = False
    earlier: int = 0
    failures: int = 0
    due: float | None = 0
    """When to try again; None during an attempt."""

    @property
    def shown(self) -> Notification:
        """The notification, with the count of those that it stands for."""
        if not self.earlier:
            return self.notification
        title = f"{self.notification.title} (+{self.earlier} earlier)"
        return replace(self.notification, title=title)

    def stand_for(self, other: PendingNotification, count: int) -> None:
        """Count notifications that will not be sent, and take on their urgency."""
        priority = max(self.notification.priority, other.notification.priority)
        self.notification = replace(self.notification, priority=priority)
        self.earlier += count

    def postpone(self, now: float) -> None:
        """Wait twice as long as last time."""
        self.due = now + min(_FIRST_PAUSE * 2 ** min(self.failures, 8), _LONGEST_PAUSE)
        self.failures += 1


FORMAT = Format(
    PendingNotification,
    *("keep", "withdraws", "earlier", "failures"),
    created=Format(float),
    trace=TRACE,
    notification=Format(
        Notification,
        *("tag", "title", "message", "priority", "labels", "link"),
        buttons=Format(Button, "label", "url", "headers"),
    ),
)


def from_version_1(old: Json) -> Json:
    """Migrate the outbox, whose notifications were in ntfy's terms."""
    for row in old["parcels"]:
        was = row["notification"]
        was |= {"tag": was["sequence_id"], "link": was["click"]}
        was |= {"labels": was["tags"], "buttons": was["actions"]}
    return {f"pending//{row['notification']['tag']}": row for row in old["parcels"]}


class Backlog:
    """The newest notification for each tag, oldest first."""

    def __init__(self, table: Table[PendingNotification]) -> None:
        self._table = table

    def waiting(self) -> list[PendingNotification]:
        """Return those that are not being sent now."""
        return [one for one in self._table.values() if one.due is not None]

    def put(self, pending: PendingNotification) -> None:
        """Add a pending, which ends the retries of the one that it replaces."""
        replaced = self._table.pop(pending.notification.tag, None)
        if replaced and replaced.earlier:
            if pending.withdraws:
                # Those that it stands for are not over, so their count must arrive.
                message = f"No longer so: {replaced.notification.message}"
                pending.notification = replace(replaced.notification, message=message)
                pending.trace, pending.keep = replaced.trace, replaced.keep
                pending.withdraws = False
            pending.stand_for(replaced, replaced.earlier)
        self._table[pending.notification.tag] = pending

    def drop(self, pending: PendingNotification) -> None:
        """Forget it, unless something has replaced it."""
        if self._table.get(pending.notification.tag) is pending:
            del self._table[pending.notification.tag]

    def collapse(self, trigger_id: str) -> list[PendingNotification]:
        """Fold a trigger's waiting parcels into its newest; return the others."""
        waiting = [
            pending
            for pending in self.waiting()
            if pending.trace.trigger_id == trigger_id and not pending.keep
        ]
        for older in waiting[:-1]:
            waiting[-1].stand_for(older, older.earlier + 1)
            self._table.save(waiting[-1].notification.tag)
            self.drop(older)
        return waiting[:-1]

    def expire(self, now: float) -> dict[PendingNotification, str]:
        """Remove the parcels that are too old, or too many; return why, for each."""
        waiting = self.waiting()
        old = [
            pending for pending in waiting if now - pending.created > GIVE_UP_SECONDS
        ]
        over = dict.fromkeys(old, "ntfy was away too long")
        if not over and len(waiting) > MAX_WAITING:
            least = min(waiting, key=lambda pending: pending.notification.priority)
            over[least] = f"More than {MAX_WAITING} notifications were waiting"
        for pending in over:
            self.drop(pending)
        return over
