"""A notification on its way to one address, and the backlog of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from homeassistant.util import dt as dt_util

from ..audit.bus import TRACE, Trace
from ..errors import EndpointError
from ..util.clock import local, now
from ..util.store import Format, Table
from ..util.words import say
from .base import NOTIFICATION, Notification, Sound
from .sent import ITEM, Item

MAX_WAITING = 500
GIVE_UP_SECONDS = 3600
FIRST_PAUSE = 5
LONGEST_PAUSE = 120
_LONGEST_PAUSE_IF_REFUSED = 1800
# A day of tries. They are counted, since the clock may step.
_CRITICAL_TRIES = 24 * 3600 // LONGEST_PAUSE + 5
_KEPT_WHILE_HELD = 10
_LATE_SECONDS = 180


@dataclass(frozen=True, slots=True, kw_only=True)
class Envelope:
    """How a notification is to travel."""

    trace: Trace
    about: str = ""
    """Its name in the run's record, if it belongs there."""
    critical: bool = False
    keep: bool = False
    """Whether it must arrive by itself, rather than be counted in a newer one."""
    pinned: bool = False
    """Whether its incident is open."""
    rings: bool = False
    """Whether it must be heard, even where it replaces another."""
    happened_at: float | None = None
    """The time that it is to name, if it arrives late."""
    due_at: float = 0
    """When it should have arrived."""
    is_awaited: bool = False
    """Whether its reader is known to be awake, so that no quiet hours hold it."""
    items: Sequence[Item] = ()
    """The news that it holds. Only such a message can be replied to."""

    @property
    def sound_again(self) -> Sound:
        """How it sounds where it replaces one that has arrived."""
        return Sound.AGAIN if self.rings else Sound.NONE


@dataclass(slots=True, eq=False)
class PendingNotification:
    """One notification, or the withdrawal of one."""

    address: str
    notification: Notification
    envelope: Envelope
    created: float
    withdraws: bool = False
    replaces: bool = False
    """Whether something with its tag may be on the phone."""
    sound: Sound = Sound.ONCE
    heard: bool = False
    """Whether somebody else has got it."""
    reached: list[str] = field(default_factory=list)
    """Which addresses those are, as far as is known since the last restart."""
    fell_back: bool = False
    """Whether the fallback notifier has been given it."""
    is_update: bool = False
    """Whether it only rewords one that was still on its way."""
    confirmed: bool = False
    """Whether the phone has said that it has got it."""
    earlier: int = 0
    failures: int = 0
    due: float | None = 0
    """When to try again, on the loop's clock; None during an attempt."""
    held: bool = False
    """Whether it waits for the end of quiet hours."""
    error: EndpointError | None = None
    failing_since: float | None = None
    """When it first failed, or one that it has taken the place of."""

    @property
    def key(self) -> str:
        """Its place: one for each tag and address."""
        return f"{self.notification.tag} {self.address}"

    @property
    def shown(self) -> Notification:
        """The notification, with the count of those that it stands for, and its age."""
        shown = self.notification
        if self.earlier:
            title = say("title_earlier", title=shown.title, count=self.earlier)
            shown = replace(shown, title=title)
        happened_at = self.envelope.happened_at
        if happened_at and now() - self.envelope.due_at > _LATE_SECONDS:
            time = local(dt_util.utc_from_timestamp(happened_at))
            shown = replace(
                shown, message=say("late", message=shown.message, time=time)
            )
        return shown

    @property
    def is_silent(self) -> bool:
        """Whether it only changes what is on the phone."""
        return self.withdraws or self.sound is Sound.NONE

    def stand_for(self, other: PendingNotification, count: int) -> None:
        """Count notifications that will not be sent, and take on their urgency."""
        priority = max(self.notification.priority, other.notification.priority)
        self.notification = replace(self.notification, priority=priority)
        self.earlier += count
        times = filter(None, (self.failing_since, other.failing_since))
        self.failing_since = min(times, default=None)

    def postpone(self, now: float, refused_seconds: float) -> None:
        """Wait twice as long as last time, or as long as the address has been refused.

        That may be an outage too, so critical news takes an hour to believe it.
        """
        pause: float = min(FIRST_PAUSE * 2 ** min(self.failures, 8), LONGEST_PAUSE)
        if not self.envelope.critical or refused_seconds > GIVE_UP_SECONDS:
            pause = max(pause, min(refused_seconds, _LONGEST_PAUSE_IF_REFUSED))
        self.due = now + pause
        # A long pause counts for the tries that it saves.
        self.failures += max(int(pause // LONGEST_PAUSE), 1)

    def is_too_old(self, now: float) -> bool:
        """Whether it has been tried for long enough."""
        if self.envelope.critical:
            return not self.envelope.pinned and self.failures > _CRITICAL_TRIES
        return not self.held and now - self.created > GIVE_UP_SECONDS


FORMAT = Format(
    PendingNotification,
    *("address", "withdraws", "replaces", "heard", "earlier", "failures", "held"),
    *("fell_back", "failing_since"),
    sound=Format(Sound),
    created=Format(float),
    notification=NOTIFICATION,
    envelope=Format(
        Envelope,
        *("about", "critical", "keep", "pinned", "rings"),
        *("happened_at", "due_at", "is_awaited"),
        trace=TRACE,
        items=ITEM,
    ),
)


class Backlog:
    """The newest notification for each place, oldest first."""

    def __init__(self, table: Table[PendingNotification]) -> None:
        self._table = table

    def waiting(self, address: str) -> list[PendingNotification]:
        """Return those for an address that are not being sent now."""
        return [
            one
            for one in self._table.values()
            if one.address == address and one.due is not None
        ]

    def put(self, pending: PendingNotification) -> PendingNotification | None:
        """Add one, and return the one whose retries that ends."""
        if replaced := self._table.pop(pending.key, None):
            pending.replaces = replaced.replaces
            pending.is_update = not (pending.envelope.rings or replaced.held)
            if pending.sound is Sound.NONE or not replaced.replaces:
                # What it replaces has not been heard yet.
                pending.sound = replaced.sound
            is_news = pending.notification.priority > 2 and not pending.is_silent
            if is_news and replaced.envelope.happened_at:
                pending.envelope = replace(
                    pending.envelope,
                    happened_at=replaced.envelope.happened_at,
                    due_at=replaced.envelope.due_at,
                )
            if not replaced.held:
                pending.error = replaced.error
                pending.failing_since = replaced.failing_since
        if replaced and replaced.earlier:
            if pending.withdraws:
                # Those that it stands for are not over, so their count must arrive.
                message = say("no_longer_so", message=replaced.notification.message)
                pending.notification = replace(
                    replaced.notification, message=message, buttons=()
                )
                pending.envelope = replaced.envelope
                pending.withdraws = False
            pending.stand_for(replaced, replaced.earlier)
        self._table[pending.key] = pending
        return replaced

    def drop(self, pending: PendingNotification) -> bool:
        """Forget it, unless something has replaced it."""
        if is_there := self._table.get(pending.key) is pending:
            del self._table[pending.key]
        return is_there

    def collapse(self, like: PendingNotification) -> list[PendingNotification]:
        """Fold what waits of one trigger into its newest; return the others."""
        waiting = [
            one
            for one in self.waiting(like.address)
            if one.envelope.trace.trigger_id == like.envelope.trace.trigger_id
            and not (one.envelope.keep or one.envelope.critical)
        ]
        older = waiting[: -_KEPT_WHILE_HELD if like.held else -1]
        for one in older:
            waiting[-1].stand_for(one, one.earlier + 1)
            self._table.save(waiting[-1].key)
            self.drop(one)
        return older

    def expire(
        self, address: str, now: float
    ) -> Iterator[tuple[PendingNotification, str]]:
        """Remove those that are too old, or too many; yield each with the reason."""
        waiting = self.waiting(address)
        over = {one: "given_up_late" for one in waiting if one.is_too_old(now)}
        if not over and len(waiting) > MAX_WAITING:
            over[min(waiting, key=urgency)] = "given_up_crowded"
        for pending, why in over.items():
            self.drop(pending)
            yield pending, say(why, name=address.partition("/")[0], limit=MAX_WAITING)


def urgency(pending: PendingNotification) -> tuple[bool, int]:
    """Return what decides which goes first, and which is dropped last."""
    return pending.envelope.critical, pending.notification.priority
