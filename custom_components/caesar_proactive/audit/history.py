"""How recent runs ended, and their whole exchanges: the durable record."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..util.journal import Json
from ..util.loop import async_changed
from ..util.store import ConfirmedStore, Format, folder

MAX_RUNS = 1000
MAX_AGE_SECONDS = 30 * 24 * 3600
# The newest page stays in memory, bodies and all.
PAGE_RUNS = 10
OUTCOMES = ("notified", "acted", "quiet", "undelivered", "error", "timeout", "skipped")


@dataclass(frozen=True, slots=True)
class Summary:
    """What is kept in memory of a run."""

    decision_id: str
    trigger_id: str
    ended_at: float
    outcome: str
    reason: str | None = None
    entity_id: str | None = None
    check: str | None = None
    notifications: list[str] = field(default_factory=list)
    tokens: int = 0
    duration_seconds: float = 0
    dry_run: bool = False


SUMMARY = Format(
    Summary,
    *("decision_id", "trigger_id", "ended_at", "outcome", "reason", "entity_id"),
    *("check", "notifications", "tokens", "duration_seconds", "dry_run"),
)


def _from_version_1(page: Json) -> Json:
    return {f"run//{run['decision_id']}": run for run in page["summaries"]} | {
        f"details//{key}": details for key, details in page["details"].items()
    }


class History:
    """The last 1,000 runs, of at most 30 days."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.latest: dict[str, Summary] = {}
        """Each trigger's last real run."""
        self._hass = hass
        self._pages: dict[int, dict[str, Summary]] = {}
        self._open: dict[int, ConfirmedStore] = {}
        """The pages that are not yet full and safely on disk."""

    async def load(self) -> None:
        """Read the summaries."""
        path = folder(self._hass) / "history"
        for number in await self._hass.async_add_executor_job(_numbers, path):
            await (store := self._store(number)).load()
            runs = self._pages[number] = dict(store.table("run"))
            self._open = {number: store}
            self.latest |= {r.trigger_id: r for r in runs.values() if not r.dry_run}
        await self.prune()

    async def close(self) -> None:
        """Write what is outstanding."""
        for store in list(self._open.values()):
            await store.close()

    def newest(self) -> Iterator[Summary]:
        """Yield the runs, the latest first."""
        oldest = dt_util.utcnow().timestamp() - MAX_AGE_SECONDS
        runs = [run for page in self._pages.values() for run in page.values()]
        return (run for run in reversed(runs[-MAX_RUNS:]) if run.ended_at > oldest)

    async def details(self, decision_id: str) -> Json | None:
        """Return a run's cause, messages and calls."""
        for number, page in self._pages.items():
            if decision_id in page:
                if not (store := self._open.get(number)):
                    await (store := self._store(number)).load()
                return store.table("details").get(decision_id)
        return None

    async def add(self, summary: Summary, details: Json) -> None:
        """Keep a run, on disk if the disk allows."""
        number, key = next(reversed(self._pages), -1), summary.decision_id
        if number not in self._open or len(self._pages[number]) >= PAGE_RUNS:
            number += 1
            self._pages[number], self._open[number] = {}, self._store(number)
        store = self._open[number]
        self._pages[number][key] = store.table("run")[key] = summary
        store.table("details")[key] = details
        fills = len(self._pages[number]) == PAGE_RUNS
        if await store.commit() and fills:
            self._open.pop(number, None)
        if not summary.dry_run:
            self.latest[summary.trigger_id] = summary
            async_changed(self._hass, summary.trigger_id)
        async_changed(self._hass)
        await self.prune()

    async def prune(self) -> None:
        """Delete the pages that hold only runs past the limits."""
        oldest = dt_util.utcnow().timestamp() - MAX_AGE_SECONDS
        while (first := next(iter(self._pages), None)) is not None and (
            len(self._pages) > MAX_RUNS // PAGE_RUNS + 1
            or all(run.ended_at <= oldest for run in self._pages[first].values())
        ):
            del self._pages[first]
            await (self._open.pop(first, None) or self._store(first)).close(remove=True)

    def _store(self, number: int) -> ConfirmedStore:
        formats = {"run": SUMMARY, "details": Format(dict)}
        return ConfirmedStore(
            self._hass, f"history/{number}", formats, [_from_version_1]
        )


def _numbers(path: Path) -> list[int]:
    return sorted(int(file.name) for file in path.glob("*") if file.name.isdecimal())
