"""The cases of scenarios.yaml, and what counts as right."""

from dataclasses import dataclass, field
from pathlib import Path
import re
from typing import Any

import yaml

type Json = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """What the integration did with a case."""

    ending: Json
    sent: list[str]
    services: list[str]


@dataclass(frozen=True)
class Case:
    """One half of a pair."""

    id: str
    half: str
    kind: str
    prompt: str
    must_speak: bool
    entities: dict[str, list[str]] = field(default_factory=dict)
    watch: str | None = None
    allowed_services: list[str] = field(default_factory=list)
    states: dict[str, str] = field(default_factory=dict)
    to: str | None = None
    body: Json | None = None
    says: str = ""
    calls: str | None = None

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
        """Return right, missed, false, or failed for a quiet case that broke off."""
        if not self.must_speak:
            if run.sent or run.services:
                return "false"
            return "failed" if "error" in run.ending else "right"
        if self.calls:
            return "right" if self.calls in run.services else "missed"
        said = any(re.search(self.says, text, re.IGNORECASE) for text in run.sent)
        return "right" if said else "missed"


def load() -> list[Case]:
    """Return both cases of every pair."""
    cases = []
    for pair in yaml.safe_load(Path(__file__).with_name("scenarios.yaml").read_bytes()):
        sides = {side: pair.pop(side) for side in ("speak", "quiet")}
        for side, own in sides.items():
            own |= {"id": f"{pair['id']}_{side}", "must_speak": side == "speak"}
            cases.append(Case(**pair | own))
    return cases
