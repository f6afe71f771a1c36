"""Each trigger as it is now. The engine writes it, and the parts below read it."""

from collections.abc import Collection, Mapping

from ..util.words import say
from .base import Trigger

ABSENT = "absent"
SNOOZED = "snoozed"


class Roster:
    """The triggers that have loaded, and why any is not armed."""

    def __init__(self) -> None:
        self.triggers: Mapping[str, Trigger] = {}
        """Those that have no mistake, in the files' order."""
        self.holds: dict[str, list[str]] = {}
        """By id, every reason why it is not armed."""

    def is_silenced(self, trigger_id: str) -> bool:
        """Whether somebody has stopped a trigger. Failing to load does not count."""
        return any(hold != ABSENT for hold in self.holds.get(trigger_id, ()))

    def stopped_by(self, trigger_id: str, excused: Collection[str]) -> str | None:
        """Return what keeps a trigger from acting. A snooze only hushes it."""
        if trigger_id not in self.triggers:
            return ABSENT
        for hold in self.holds.get(trigger_id, ()):
            if hold != SNOOZED and hold not in excused:
                return hold
        return None

    def obstacle(self, trigger_id: str, excused: Collection[str]) -> str | None:
        """Return in words why a trigger's question cannot be approved now."""
        hold = self.stopped_by(trigger_id, excused)
        return hold and say(f"approval_waits_{hold}")
