"""What the fault test saw from outside Home Assistant, and the verdict on it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
import json
from operator import or_
from pathlib import Path

from .hass_client import Json

_ENDINGS = ("trigger.completed", "trigger.error", "trigger.timeout", "trigger.skipped")


def stored_rows(path: Path, kind: str) -> list[Json]:
    """Return a store's rows of one kind: the whole copy, and each finished change."""
    head, *changes = map(json.loads, path.read_bytes().split(b"\n")[:-1])
    rows = reduce(or_, changes, head["data"])
    return [row for name, row in rows.items() if row and name.startswith(f"{kind}/")]


@dataclass
class Ledger:
    """Every event has a name of its own, which its service call and alert carry."""

    answers: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    accepted: set[str] = field(default_factory=set)
    """The decision ids of the webhooks that were answered 202."""
    alarms: set[str] = field(default_factory=set)
    """Those of them that owe a critical alert."""
    leaks: set[str] = field(default_factory=set)
    calls: Counter[str] = field(default_factory=Counter)
    repeats: int = 0
    """How often the fallback asked for a call that the run had made already."""
    handed_over: int = 0
    """The runs that the fallback took to their end."""
    stored: dict[tuple[str, float], str] = field(default_factory=dict)
    """The outcome of each ending in the history, by decision id and time."""
    announced: Counter[str] = field(default_factory=Counter)
    phone: list[Json] = field(default_factory=list)

    def read_history(self, folder: Path) -> None:
        """Add the stored endings. Old ones are deleted, so call it at every kill."""
        for page in folder.glob("[0-9]*"):
            for run in stored_rows(page, "run"):
                cut_off = run["reason"] == "interrupted"
                outcome = "interrupted" if cut_off else run["outcome"]
                self.stored[run["decision_id"], run["ended_at"]] = outcome

    def hear(self, audit: Json) -> None:
        """Take an audit event from the bus."""
        if audit["type"] in _ENDINGS and audit["decision_id"]:
            self.announced[audit["decision_id"]] += 1
        if audit["type"] == "trigger.completed" and audit["payload"]["fallback_reason"]:
            self.handed_over += 1

    def failures(self) -> dict[str, list[str]]:
        """Return, for each check, what broke it."""
        endings = Counter(decision_id for decision_id, _ in self.stored)
        urgent = [one for one in self.phone if one.get("priority") == 5]
        shown = {one["message"] for one in urgent}
        sequences = {one["sequence_id"] for one in urgent}
        tried = {"webhooks": self.accepted, "calls": self.calls}
        tried |= {"leaks": self.leaks, "alarms": self.alarms}
        return {
            "Accepted webhooks with no ending": sorted(self.accepted - endings.keys()),
            "Runs with two endings in the history": _repeated(endings),
            "Runs with two endings on the bus": _repeated(self.announced),
            "Service calls that ran twice": _repeated(self.calls),
            "Critical alerts that never arrived": sorted(self.leaks - shown)
            + sorted(one for one in self.alarms if _alert_id(one) not in sequences),
            "Runs lost to an outage or an edit": sorted(
                key
                for (key, _), outcome in self.stored.items()
                if outcome in ("error", "skipped")
            ),
            "Kinds of event never tried": [kind for kind in tried if not tried[kind]],
        }

    def figures(self) -> Iterator[tuple[str, str]]:
        """Yield what happened, as labels and values."""
        yield "Events", _listed(self.answers)
        yield "Faults", _listed(self.faults)
        yield "Endings in the history", _listed(Counter(self.stored.values()))
        yield "Endings heard on the bus", str(self.announced.total())
        yield "Service calls", str(self.calls.total())
        yield "Runs that the fallback finished", str(self.handed_over)
        yield "Calls that it tried to repeat", str(self.repeats)
        yield "Critical alerts owed", str(len(self.leaks) + len(self.alarms))


def _alert_id(decision_id: str) -> str:
    return f"{decision_id.rpartition('-')[2]}-0"


def _repeated(counts: Counter[str]) -> list[str]:
    return sorted(name for name, count in counts.items() if count > 1)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in sorted(counts.items()))
