"""Whether an occurrence may start a run: the cooldown and its count of suppressions."""

from dataclasses import dataclass, field

from .model import Occurrence, Trigger


@dataclass(frozen=True, slots=True)
class Accepted:
    """A run will follow."""

    decision_id: str


@dataclass(frozen=True, slots=True)
class Suppressed:
    """The trigger is cooling down."""

    retry_after: float


@dataclass(frozen=True, slots=True)
class Skipped:
    """No run follows. With `retry_after`, the sender should try again."""

    reason: str
    retry_after: float | None = None


type Admission = Accepted | Suppressed | Skipped


@dataclass(slots=True)
class Cooldown:
    """One running cooldown and the matches that it held back. Times are epochs."""

    since: float
    count: int = 0
    first: float = 0
    last: float = 0


@dataclass(slots=True)
class Cooldowns:
    """A trigger's cooldowns, one for each key."""

    running: dict[str, Cooldown] = field(default_factory=dict)

    def start(self, key: str, trigger: Trigger, now: float) -> None:
        """Start a cooldown, keeping a count that is not yet reported."""
        if trigger.cooldown_seconds:
            self.running.setdefault(key, Cooldown(now)).since = now

    def remaining(self, key: str, trigger: Trigger, now: float) -> float:
        """Return the seconds for which `key` is still cooling down."""
        cooldown = self.running.get(key)
        return (
            max(cooldown.since + trigger.cooldown_seconds - now, 0) if cooldown else 0
        )

    def suppress(self, key: str, now: float) -> bool:
        """Count a match; return whether it is the first of this cooldown."""
        cooldown = self.running[key]
        cooldown.first = cooldown.first if cooldown.count else now
        cooldown.last = now
        cooldown.count += 1
        return cooldown.count == 1

    def expire(self, trigger: Trigger, now: float) -> list[Cooldown]:
        """Forget the cooldowns that are over, and return them."""
        over = [key for key in self.running if not self.remaining(key, trigger, now)]
        return [self.running.pop(key) for key in over]

    def next_report(self, trigger: Trigger) -> float | None:
        """Return when the first cooldown that suppressed something ends."""
        starts = [
            cooldown.since for cooldown in self.running.values() if cooldown.count
        ]
        return min(starts) + trigger.cooldown_seconds if starts else None


def cooldown_key(occurrence: Occurrence) -> str:
    """Return the cooldown that an occurrence belongs to: its entity's, if any."""
    return str(occurrence.cause.get("entity_id", ""))
