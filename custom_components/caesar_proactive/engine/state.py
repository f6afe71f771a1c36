"""What the engine knows across restarts. One file, so that its parts always agree."""

from dataclasses import dataclass, field
from typing import Any, Self

from homeassistant.core import HomeAssistant

from ..sources.base import Memory
from ..storage import Json, Vault
from ..triggers.cooldowns import Cooldown, Cooldowns
from ..triggers.job import Job
from ..triggers.matching import Watch


@dataclass(slots=True)
class Tally:
    """What one local day has used."""

    day: str = ""
    runs: int = 0
    tokens: int = 0

    def on(self, day: str) -> Self:
        """Return the tally, started afresh if the day is a new one."""
        if day != self.day:
            self.day, self.runs, self.tokens = day, 0, 0
        return self


@dataclass(slots=True)
class Record:
    """What is known of one trigger."""

    switched_on: bool = True
    snoozed_until: float | None = None
    memory: Memory = field(default_factory=Memory)
    cooldowns: Cooldowns = field(default_factory=Cooldowns)
    tally: Tally = field(default_factory=Tally)
    jobs: list[Job] = field(default_factory=list)
    deliveries: dict[str, float] = field(default_factory=dict)
    alerts: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        """Return a stored record."""
        memory = stored["memory"]
        watches = {key: Watch(**one) for key, one in memory["watches"].items()}
        parts: dict[str, Any] = {
            "memory": Memory(**memory | {"watches": watches}),
            "cooldowns": Cooldowns(
                {key: Cooldown(**one) for key, one in stored["cooldowns"].items()}
            ),
            "tally": Tally(**stored["tally"]),
            "jobs": list(map(Job.from_json, stored["jobs"])),
        }
        return cls(**stored | parts)


class State:
    """Every trigger's record, and the home's own."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.paused = False
        self.folders: list[str] = []
        """Those that have had their starter files."""
        self.tally = Tally()
        self.records: dict[str, Record] = {}
        self.vault = Vault(hass, "state", self._snapshot)

    async def load(self) -> None:
        """Read what was stored."""
        await self.vault.load(self._restore)

    def _restore(self, stored: Json) -> None:
        self.paused, self.folders, self.tally, self.records = (
            bool(stored["paused"]),
            list(stored["folders"]),
            Tally(**stored["tally"]),
            {key: Record.from_json(one) for key, one in stored["triggers"].items()},
        )

    def _snapshot(self) -> Json:
        return {
            "paused": self.paused,
            "folders": self.folders,
            "tally": self.tally,
            "triggers": self.records,
        }
