"""How recent runs ended, and their whole exchanges: the durable record."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..signals import async_changed
from ..storage import Json, Vault, folder

MAX_RUNS = 1000
MAX_AGE_SECONDS = 30 * 24 * 3600
# Small pages, because each ending rewrites one.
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


class _Page:
    def __init__(self, hass: HomeAssistant, number: int) -> None:
        self.number = number
        self.summaries: list[Summary] = []
        self.details: dict[str, Json] | None = {}
        """None once the page is full and safely on disk."""
        self.vault = Vault(hass, f"history/{number}", self._snapshot)

    async def read(self) -> dict[str, Json]:
        def parse(stored: Json) -> dict[str, Json]:
            self.summaries = [Summary(**one) for one in stored["summaries"]]
            return dict(stored["details"])

        return await self.vault.load(parse) or {}

    def _snapshot(self) -> Json:
        return {"summaries": self.summaries, "details": self.details}


class History:
    """The last 1,000 runs, of at most 30 days."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.latest: dict[str, Summary] = {}
        """Each trigger's last real run."""
        self._hass = hass
        self._pages: list[_Page] = []

    async def load(self) -> None:
        """Read the summaries."""
        path = folder(self._hass) / "history"
        numbers = await self._hass.async_add_executor_job(_numbers, path)
        self._pages = [_Page(self._hass, number) for number in numbers]
        for page in self._pages:
            details = await page.read()
            page.details = details if page is self._pages[-1] else None
            self.latest |= {r.trigger_id: r for r in page.summaries if not r.dry_run}
        await self.prune()

    async def close(self) -> None:
        """Write what is outstanding."""
        await asyncio.gather(*(page.vault.close() for page in self._pages))

    def newest(self) -> Iterator[Summary]:
        """Yield the runs, the latest first."""
        oldest = dt_util.utcnow().timestamp() - MAX_AGE_SECONDS
        runs = [run for page in self._pages for run in page.summaries][-MAX_RUNS:]
        return (run for run in reversed(runs) if run.ended_at > oldest)

    async def details(self, decision_id: str) -> dict[str, Any] | None:
        """Return a run's cause, messages and calls."""
        for page in self._pages:
            if any(run.decision_id == decision_id for run in page.summaries):
                return (page.details or await page.read()).get(decision_id)
        return None

    async def add(self, summary: Summary, details: Json) -> None:
        """Keep a run, on disk if the disk allows."""
        page = self._pages[-1] if self._pages else None
        if not page or page.details is None or len(page.summaries) >= PAGE_RUNS:
            page = _Page(self._hass, page.number + 1 if page else 0)
            self._pages.append(page)
        assert page.details is not None
        page.summaries.append(summary)
        page.details[summary.decision_id] = details
        fills = len(page.summaries) == PAGE_RUNS
        if await page.vault.commit() and fills:
            page.details = None
        if not summary.dry_run:
            self.latest[summary.trigger_id] = summary
            async_changed(self._hass, summary.trigger_id)
        async_changed(self._hass)
        await self.prune()

    async def prune(self) -> None:
        """Delete the pages that hold only runs past the limits."""
        oldest = dt_util.utcnow().timestamp() - MAX_AGE_SECONDS
        while self._pages and (
            len(self._pages) > MAX_RUNS // PAGE_RUNS + 1
            or all(run.ended_at <= oldest for run in self._pages[0].summaries)
        ):
            await self._pages.pop(0).vault.remove()


def _numbers(path: Path) -> list[int]:
    return sorted(int(file.name) for file in path.glob("*") if file.name.isdecimal())
