"""Share the brain fairly: each trigger with work takes its turn, one run at a time."""

import asyncio
from typing import Protocol

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback


class Worker(Protocol):
    """A trigger with a queue."""

    @property
    def has_work(self) -> bool:
        """Whether a job waits."""

    @property
    def critical(self) -> bool:
        """Whether it need not wait for other triggers."""

    async def run_next(self) -> None:
        """Take the first job to its ending."""


class Dispatcher:
    """Decides whose job runs next."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry, slots: int) -> None:
        self._hass = hass
        self._entry = entry
        self._slots = slots
        self._open = False
        self._ready: dict[Worker, None] = {}
        self._running: dict[Worker, asyncio.Task[None]] = {}

    @callback
    def open(self) -> None:
        """Let runs start."""
        self._open = True
        self._fill()

    async def close(self) -> None:
        """Start nothing more, and cut off what runs."""
        self._open = False
        tasks = list(self._running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @callback
    def wake(self, worker: Worker) -> None:
        """Put a trigger in line, unless it is there or running."""
        if worker not in self._running and worker.has_work:
            self._ready[worker] = None
        self._fill()

    def _fill(self) -> None:
        free = self._slots - sum(not worker.critical for worker in self._running)
        for worker in sorted(self._ready, key=lambda worker: not worker.critical):
            if not self._open or (free <= 0 and not worker.critical):
                return
            free -= not worker.critical
            del self._ready[worker]
            self._start(worker)

    def _start(self, worker: Worker) -> None:
        # Not eager: the source that woke us gets its answer before the run begins.
        self._running[worker] = self._entry.async_create_background_task(
            self._hass, self._work(worker), "run", eager_start=False
        )

    async def _work(self, worker: Worker) -> None:
        try:
            await worker.run_next()
        finally:
            del self._running[worker]
            self.wake(worker)
