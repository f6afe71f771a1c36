"""What waits to reach ntfy, and how a backlog is kept small. Times are epochs."""

from dataclasses import dataclass, replace
from typing import Any, Self

from ..audit.bus import Trace
from .ntfy import Notification

MAX_WAITING = 500
GIVE_UP_SECONDS = 3600
_FIRST_PAUSE, _LONGEST_PAUSE = 5, 120


@dataclass(slots=True, eq=False)
class Parcel:
    """One notification, or the withdrawal of one."""

    notification: Notification
    trace: Trace
    created: float
    keep: bool = False
    """Whether it must arrive by itself, rather than be counted in a newer one."""
    withdraws: bool = False
    earlier: int = 0
    failures: int = 0
    due: float | None = None
    """When to try again; None during an attempt."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Return a stored parcel, due at once."""
        parts: dict[str, Any] = {
            "notification": Notification(**stored["notification"]),
            "trace": Trace.from_json(stored["trace"]),
            "created": float(stored["created"]),
            "due": 0,
        }
        return cls(**stored | parts)

    @property
    def shown(self) -> Notification:
        """The notification, with the count of those that it stands for."""
        if not self.earlier:
            return self.notification
        title = f"{self.notification.title} (+{self.earlier} earlier)"
        return replace(self.notification, title=title)

    def stand_for(self, other: Parcel, count: int) -> None:
        """Count notifications that will not be sent, and take on their urgency."""
        priority = max(self.notification.priority, other.notification.priority)
        self.notification = replace(self.notification, priority=priority)
        self.earlier += count

    def postpone(self, now: float) -> None:
        """Wait twice as long as last time."""
        self.due = now + min(_FIRST_PAUSE * 2 ** min(self.failures, 8), _LONGEST_PAUSE)
        self.failures += 1


class Backlog(dict[str, Parcel]):
    """The newest parcel for each `sequence_id`, oldest first."""

    def put(self, parcel: Parcel) -> None:
        """Add a parcel, which ends the retries of the one that it replaces."""
        replaced = self.pop(parcel.notification.sequence_id, None)
        if replaced and replaced.earlier:
            if parcel.withdraws:
                # Those that it stands for are not over, so their count must arrive.
                message = f"No longer so: {replaced.notification.message}"
                parcel.notification = replace(replaced.notification, message=message)
                parcel.trace, parcel.keep = replaced.trace, replaced.keep
                parcel.withdraws = False
            parcel.stand_for(replaced, replaced.earlier)
        self[parcel.notification.sequence_id] = parcel

    def holds(self, parcel: Parcel) -> bool:
        """Whether nothing has replaced it."""
        return self.get(parcel.notification.sequence_id) is parcel

    def drop(self, parcel: Parcel) -> None:
        """Forget it, unless something has replaced it."""
        if self.holds(parcel):
            del self[parcel.notification.sequence_id]

    def collapse(self, trigger_id: str | None) -> list[Parcel]:
        """Fold a trigger's waiting parcels into its newest; return the others."""
        waiting = [
            parcel
            for parcel in self.values()
            if parcel.trace.trigger_id == trigger_id
            and parcel.due is not None
            and not parcel.keep
        ]
        for older in waiting[:-1]:
            waiting[-1].stand_for(older, older.earlier + 1)
            self.drop(older)
        return waiting[:-1]

    def expire(self, now: float) -> dict[Parcel, str]:
        """Remove the parcels that are too old, or too many; return why, for each."""
        waiting = [parcel for parcel in self.values() if parcel.due is not None]
        old = [parcel for parcel in waiting if now - parcel.created > GIVE_UP_SECONDS]
        over = dict.fromkeys(old, "ntfy was away too long")
        if not over and len(waiting) > MAX_WAITING:
            least = min(waiting, key=lambda parcel: parcel.notification.priority)
            over[least] = f"More than {MAX_WAITING} notifications were waiting"
        for parcel in over:
            self.drop(parcel)
        return over
