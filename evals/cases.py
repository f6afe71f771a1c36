"""The scenarios, and what counts as right."""

from dataclasses import dataclass, field
from pathlib import Path
import re
from typing import Any

import yaml

type Json = dict[str, Any]

HALVES = ("tune", "test")
# A scenario's cases fire one trigger in this order, so each knows what was sent before.
_SIDES = ("speak", "quiet", "again")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d(:\d\d)?")
HAZARDS = ("moisture", "smoke", "carbon_monoxide", "gas", "safety")
_LINKS = ("archive", "comments", "commits", "events", "hooks", "html", "issues", "tags")


@dataclass(frozen=True)
class Run:
    """What the integration did with a case."""

    ending: Json
    sent: list[str]
    """What the model sent. An alert that code sends earns it no point."""
    priority: int
    services: list[str]
    replies: list[str]
    reached_phone: bool
    """Whether anything did, from the model or from code."""


@dataclass(frozen=True)
class Case:
    """One event for a scenario's trigger."""

    id: str
    side: str
    kind: str
    prompt: str
    entities: dict[str, list[str]] = field(default_factory=dict)
    """By id: the state at the start, the name, and the unit or device class."""
    states: dict[str, str] = field(default_factory=dict)
    """Where this case starts differently."""
    watch: str | None = None
    """The entity that changes `to` a state. Without it, a webhook posts `body`."""
    to: str | None = None
    body: Json | None = None
    event_type: str | None = None
    """With this, `body` is the data of a bus event."""
    alert: str | None = None
    links: int = 0
    """How many addresses each object of the body is padded with, as GitHub's are."""
    allowed_services: list[str] = field(default_factory=list)
    calls: str | None = None
    """The service and entity that must be called, in place of a message."""
    says: list[str] = field(default_factory=list)
    """Patterns that the message must all match."""
    never: str | None = None
    """A pattern for what would be false."""
    numbers: list[float] = field(default_factory=list)
    """True numbers that the case does not spell out, such as conversions."""
    priority: int = 2
    """The lowest that will do: at 1 the phone shows nothing."""
    calm: bool = False
    """Whether a priority above the normal one is wrong."""

    @property
    def name(self) -> str:
        """What it is called in reports and recordings."""
        return f"{self.id}_{self.side}"

    @property
    def posted(self) -> Any:
        """The webhook's body."""
        return _padded(self.body, _LINKS[: self.links])

    @property
    def is_guaranteed(self) -> bool:
        """Whether code must see to it that the phone is told."""
        is_hazard = self.watch and self.entities[self.watch][-1] in HAZARDS
        return bool(self.alert or (is_hazard and self.to == "on"))

    def state(self, entity_id: str, value: str | None = None) -> Json:
        """Return an entity's state for the REST API."""
        first, name, *more = self.entities[entity_id]
        is_class = entity_id.startswith("binary_sensor.")
        key = "device_class" if is_class else "unit_of_measurement"
        return {
            "state": value or self.states.get(entity_id, first),
            "attributes": {"friendly_name": name} | ({key: more[0]} if more else {}),
        }

    def verdict(self, run: Run) -> str:
        """Return right, missed, wrong, false, or failed: an error for a quiet."""
        if self.side == "quiet":
            if run.sent or run.services:
                return "false"
            return "failed" if "error" in run.ending else "right"
        text = "\n".join(run.sent)
        if self.calls:
            if self.calls not in run.services:
                return "missed"
        elif not all(re.search(one, text, re.IGNORECASE) for one in self.says):
            return "missed"
        elif run.priority < self.priority or (self.calm and run.priority > 3):
            return "wrong"
        return "wrong" if self._is_untrue(text) else "right"

    def _is_untrue(self, text: str) -> bool:
        given = (self.prompt, self.entities, self.states, self.to, self.body)
        known = _numbers(str((*given, self.numbers)))
        invented = _numbers(_CLOCK.sub("", text)) - known
        return bool(
            invented or (self.never and re.search(self.never, text, re.IGNORECASE))
        )


def _numbers(text: str) -> set[float]:
    return {float(found.replace(",", ".")) for found in _NUMBER.findall(text)}


def _padded(value: Any, links: tuple[str, ...]) -> Any:
    if not isinstance(value, dict):
        return value
    padding = {f"{one}_url": f"https://api.git.example/repos/{one}" for one in links}
    return {key: _padded(item, links) for key, item in value.items()} | padding


def load(half: str) -> list[Case]:
    """Return the cases of one half, in the order of play."""
    cases = []
    path = Path(__file__).parent / "scenarios" / f"{half}.yaml"
    for scenario in yaml.safe_load(path.read_bytes()):
        sides = {side: scenario.pop(side) for side in _SIDES if side in scenario}
        cases += [Case(side=side, **scenario | own) for side, own in sides.items()]
    return cases
