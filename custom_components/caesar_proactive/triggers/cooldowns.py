"""A trigger's cooldowns, and their counts of what they held back. Times are epochs."""

from dataclasses import dataclass

from .model import Trigger


@dataclass(slots=True)
class Cooldown:
    """One running cooldown. Its start is kept, so that an edited length applies."""

    since: float
    count: int = 0
    first: float = 0
    last: float = 0


class Cooldowns(dict[str, Cooldown]):
    """One cooldown for each key."""

    def start(self, key: str, trigger: Trigger, now: float) -> None:
        """Start a cooldown, keeping a count that is not yet reported."""
        if trigger.cooldown_seconds:
            self.setdefault(key, Cooldown(now)).since = now

    def remaining(self, key: str, trigger: Trigger, now: float) -> float:
        """Return the seconds for which `key` is still cooling down."""
        if not (cooldown := self.get(key)):
            return 0
        return max(cooldown.since + trigger.cooldown_seconds - now, 0)

    def suppress(self, key: str, now: float) -> bool:
        """Count a match; return whether it is the first of this cooldown."""
        cooldown = self[key]
        cooldown.first = cooldown.first if cooldown.count else now
        cooldown.last = now
        cooldown.count += 1
        return cooldown.count == 1

    def expire(self, trigger: Trigger, now: float) -> list[Cooldown]:
        """Forget the cooldowns that are over, and return them."""
        over = [key for key in self if not self.remaining(key, trigger, now)]
        return [self.pop(key) for key in over]

    def next_report(self, trigger: Trigger) -> float | None:
        """Return when the first cooldown that suppressed something ends."""
        starts = [cooldown.since for cooldown in self.values() if cooldown.count]
        return min(starts) + trigger.cooldown_seconds if starts else None
