"""What became of the triggers' own actions in the fault test, and the verdict."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from .hass_client import Json

STEPS = 2
"""A trigger has so many actions, so that a kill can come between them."""
CUT_OFF = "perhaps not done"

type Action = tuple[str, int]
"""A webhook's decision id or a leak's sensor, and the place in the trigger's list."""


@dataclass
class FixedActions:
    """A fixed action holds no template, so the device knows it by its context."""

    webhooks: set[str] = field(default_factory=set)
    """The decision ids of the accepted webhooks whose triggers have actions."""
    calls: Counter[tuple[str, int]] = field(default_factory=Counter)
    """What the device got, by context id and place."""
    runs: dict[str, str] = field(default_factory=dict)
    """The decision id of each context id."""
    records: dict[str, Json] = field(default_factory=dict)
    """By decision id, the latest stored record of each run that has actions."""
    told: set[str] = field(default_factory=set)
    """The tags of the messages which said that an action was cut off."""

    def read_record(self, record: Json) -> None:
        """Take a run from the history."""
        if any("key" in step for step in record["steps"]):
            self.records[record["decision_id"]] = record

    def failures(self, leaks: Collection[str]) -> dict[str, list[str]]:
        """Return, for each check, what broke it."""
        events = (*self.webhooks, *leaks)
        due = {(event, step) for event in events for step in range(STEPS)}
        ran = self._ran()
        reported = self._by_status()
        twice = {action for action, count in ran.items() if count > 1}
        lost = due - ran.keys() - reported["interrupted"]
        return {
            "Fixed actions that ran twice": _names(twice),
            "Fixed actions lost without a word": _names(lost),
            "Fixed actions wrongly called done": _names(reported["done"] - ran.keys()),
            "Fixed actions of no known run": sorted(
                context for context, _ in self.calls if context not in self.runs
            ),
        }

    def summary(self, leaks: Collection[str]) -> str:
        """Return the counts, in words."""
        cut_off = self._by_status()["interrupted"]
        return (
            f"due: {STEPS * (len(self.webhooks) + len(leaks))}, "
            f"ran: {self.calls.total()}, "
            f"{CUT_OFF}: {len(cut_off)}, "
            f"of which had not run: {len(cut_off - self._ran().keys())}, "
            f"messages that said so: {len(self.told)}"
        )

    def _event(self, decision_id: str) -> str:
        """Name a leak by its sensor, so that a second run for it is a repeat."""
        record = self.records.get(decision_id, {})
        return record.get("entity_id") or decision_id

    def _ran(self) -> Counter[Action]:
        ran: Counter[Action] = Counter()
        for (context, step), count in self.calls.items():
            ran[self._event(self.runs.get(context, context)), step] += count
        return ran

    def _by_status(self) -> defaultdict[str, set[Action]]:
        found = defaultdict(set)
        for decision_id, record in self.records.items():
            fixed = [step for step in record["steps"] if "key" in step]
            for number, step in enumerate(fixed):
                found[step["status"]].add((self._event(decision_id), number))
        return found


def _names(actions: Collection[Action]) -> list[str]:
    return sorted(f"{event}:{step}" for event, step in actions)
