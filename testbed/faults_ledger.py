"""What the fault test saw from outside Home Assistant, and the verdict on it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
import json
from operator import or_
from pathlib import Path
import re
import time

from .faults_fixed import CUT_OFF, FixedActions
from .hass_client import Json
from .phones import buttons

PHONES = ("ada", "ben", "cleo")
"""The last one is told only by escalation."""
# A push that was under way as somebody answered is no ring after it.
_UNDER_WAY_SECONDS = 1
_ENDINGS = ("trigger.completed", "trigger.error", "trigger.timeout", "trigger.skipped")


def stored_rows(path: Path, kind: str) -> dict[str, Json]:
    """Return a store's rows of one kind: the whole copy, and each finished change."""
    if not path.exists():
        return {}
    head, *changes = map(json.loads, path.read_bytes().split(b"\n")[:-1])
    rows = reduce(or_, changes, head["data"])
    return {key: row for key, row in rows.items() if row and key.startswith(f"{kind}/")}


def age_outbox(path: Path, seconds: float) -> int:
    """Make what waits in a stopped outbox that much older; return how much waits."""
    if rows := stored_rows(path, "pending"):
        aged = {
            k: row | {"created": row["created"] - seconds} for k, row in rows.items()
        }
        whole_lines = path.read_bytes().rpartition(b"\n")[0]
        path.write_bytes(b"%b\n%b\n" % (whole_lines, json.dumps(aged).encode()))
    return len(rows)


def is_ringing(incident: Json) -> bool:
    """Whether a stored incident is an alarm that is neither answered nor over."""
    is_alarm = incident["terms"]["critical"] and incident["terms"]["has_buttons"]
    return bool(is_alarm and not (incident["answer"] or incident["ending"]))


@dataclass
class Ledger:
    """Every event has a name of its own, which its service call and alert carry."""

    has_models: bool = True
    """Whether the models are up at all."""
    fixed: FixedActions = field(default_factory=FixedActions)
    answers: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    accepted: set[str] = field(default_factory=set)
    """The decision ids of the webhooks that were answered 202."""
    alarms: set[str] = field(default_factory=set)
    """Those of them that owe a critical alert."""
    leaks: set[str] = field(default_factory=set)
    """The sensors that turned wet. None of them dries."""
    calls: Counter[str] = field(default_factory=Counter)
    repeats: int = 0
    """How often the fallback asked for a call that the run had made already."""
    handed_over: int = 0
    """The runs that the fallback took to their end."""
    stored: dict[tuple[str, float], str] = field(default_factory=dict)
    """The outcome of each ending in the history, by decision id and time."""
    announced: Counter[str] = field(default_factory=Counter)
    got: dict[str, list[tuple[str, str, float]]] = field(default_factory=dict)
    """For ntfy and each phone: the tag, words and time of every ringing message."""
    answers_shown: dict[str, set[str]] = field(default_factory=dict)
    """For each of them, the tags that said who has answered."""
    acknowledged: dict[str, float] = field(default_factory=dict)
    escalations: list[tuple[str, float]] = field(default_factory=list)
    incidents: list[Json] = field(default_factory=list)
    """Those that are open at the end."""

    def read_history(self, folder: Path) -> None:
        """Add the stored endings. Old ones are deleted, so call it at every kill."""
        for page in folder.glob("[0-9]*"):
            for run in stored_rows(page, "run").values():
                self.fixed.read_record(run)
                if run["outcome"] == "running":
                    continue
                cut_off = run["reason"] == "interrupted"
                outcome = "interrupted" if cut_off else run["outcome"]
                self.stored[run["decision_id"], run["ended_at"]] = outcome

    def read_jobs(self, path: Path) -> None:
        """Note the runs that a kill has left, of which the bus may not have told."""
        for job in stored_rows(path, "job").values():
            trace = job["trace"]
            self.fixed.runs[trace["context"]["id"]] = trace["decision_id"]

    def hear(self, event: Json) -> None:
        """Take an audit event from the bus."""
        audit = event["data"]
        if audit["type"] == "trigger.fired":
            self.fixed.runs[event["context"]["id"]] = audit["decision_id"]
        if audit["type"] in _ENDINGS and audit["decision_id"]:
            self.announced[audit["decision_id"]] += 1
        if audit["type"] == "trigger.completed" and audit["payload"]["fallback_reason"]:
            self.handed_over += 1
        if audit["type"] == "incident.acknowledged":
            self.acknowledged[audit["payload"]["incident_id"]] = time.monotonic()
        if audit["type"] == "incident.escalated":
            self.escalations.append((audit["payload"]["incident_id"], time.monotonic()))

    def read_phones(self, ntfy: list[Json], pushes: dict[str, list[Json]]) -> None:
        """Take all that has arrived."""
        every = {
            "ntfy": [
                (one["sequence_id"], one["message"], 0, one.get("priority") == 5)
                for one in ntfy
                if one["event"] == "message"
            ]
        }
        for name in PHONES:
            every[name] = [
                (
                    one["data"]["tag"],
                    one["message"],
                    one["at"],
                    bool(buttons(one)),
                )
                for one in pushes[name]
            ]
        for name, own in every.items():
            self.got[name] = [one[:3] for one in own if one[3]]
            self.answers_shown[name] = {one[0] for one in own if not one[3]}
            self.fixed.told |= {one[0] for one in own if CUT_OFF in one[1]}

    def failures(self) -> dict[str, list[str]]:
        """Return, for each check, what broke it."""
        endings = Counter(decision_id for decision_id, _ in self.stored)
        tried: dict[str, object] = {
            "webhooks": self.accepted,
            "fixed": self.fixed.calls,
        }
        tried |= {"leaks": self.leaks, "alarms": self.alarms}
        tried |= {"answers": self.acknowledged, "escalations": self.escalations}
        tried |= {"rings": self.rings_again()}
        lost = ["skipped"]
        if self.has_models:
            tried |= {"calls": self.calls, "the fallback": self.handed_over}
            lost.append("error")
        return {
            "Accepted webhooks with no ending": sorted(self.accepted - endings.keys()),
            "Runs with two endings in the history": _repeated(endings),
            "Runs with two endings on the bus": _repeated(self.announced),
            "Service calls that ran twice": _repeated(self.calls),
            **self.fixed.failures(self.leaks),
            "Critical alerts that never arrived": self._never_told(),
            "Open incidents that missed somebody": self._unreached(),
            "Rings after an acknowledgement": self._pestered(),
            "Runs lost to an outage or an edit": sorted(
                key for (key, _), outcome in self.stored.items() if outcome in lost
            ),
            "Kinds of event never tried": [kind for kind in tried if not tried[kind]],
        }

    def rings_again(self) -> int:
        """Return how often an alarm rang again for whom it was escalated to."""
        rings = Counter(one[:2] for one in self.got.get(PHONES[-1], ()))
        return rings.total() - len(rings)

    def _never_told(self) -> list[str]:
        """Return leaks in no incident, and alarms neither shown nor counted."""
        wet = {one for row in self.incidents for one in row["entities"]}
        tags = {tag: words for tag, words, _ in self.got[PHONES[0]]}
        of_leaks = {row["id"] for row in self.incidents if row["entities"]}
        counted = sum(
            1 if words.startswith("One more") else int(re.findall(r"\d+", words)[0])
            for tag, words in tags.items()
            if tag.endswith("-storm") and tag not in of_leaks
        )
        alone = sorted(one for one in self.alarms if _alert_id(one) not in tags)
        return sorted(self.leaks - wet) + alone[counted:]

    def _unreached(self) -> list[str]:
        missed = []
        for name, got in self.got.items():
            tags = {tag for tag, _, _ in got}
            for row in self.incidents:
                if not (row["terms"]["critical"] and row["terms"]["has_buttons"]):
                    continue
                if is_ringing(row):
                    has = row["id"] in tags
                else:
                    has = name == PHONES[-1] or row["id"] in self.answers_shown[name]
                missed += [] if has else [f"{row['id']}:{name}"]
        return missed

    def _pestered(self) -> list[str]:
        got = (one for name in PHONES for one in self.got[name])
        rung = [(tag, at - _UNDER_WAY_SECONDS) for tag, _, at in got]
        pressed = (*self.escalations, *rung)
        late = {tag for tag, at in pressed if at > self.acknowledged.get(tag, at)}
        # An action that was cut off is news, and rings even after Got it.
        return sorted(late - self.fixed.told)

    def figures(self) -> Iterator[tuple[str, str]]:
        """Yield what happened, as labels and values."""
        yield "Events", _listed(self.answers)
        yield "Faults", _listed(self.faults)
        yield "Endings in the history", _listed(Counter(self.stored.values()))
        yield "Endings heard on the bus", str(self.announced.total())
        yield "Service calls", str(self.calls.total())
        yield "Fixed actions", self.fixed.summary(self.leaks)
        yield "Runs that the fallback finished", str(self.handed_over)
        yield "Calls that it tried to repeat", str(self.repeats)
        yield "Critical alerts owed", str(len(self.leaks) + len(self.alarms))
        yield "Incidents open at the end", str(len(self.incidents))
        yield "Acknowledgements heard", str(len(self.acknowledged))
        yield "Rings after the escalation", str(self.rings_again())
        yield "Escalations heard", str(len(self.escalations))


def _alert_id(decision_id: str) -> str:
    return f"{decision_id.rpartition('-')[2]}-0"


def _repeated(counts: Counter[str]) -> list[str]:
    return sorted(name for name, count in counts.items() if count > 1)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in sorted(counts.items()))
