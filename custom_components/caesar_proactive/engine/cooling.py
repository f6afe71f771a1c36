"""Report what a trigger's cooldowns held back, when each of them ends."""

from collections.abc import Callable, Iterable
from datetime import datetime

from homeassistant.core import CALLBACK_TYPE, HassJob, callback
from homeassistant.helpers.event import async_track_point_in_utc_time
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..triggers.cooldowns import Cooldown, Cooldowns
from ..triggers.model import Trigger
from .shared import Shared


class Cooling:
    """One timer, for the first cooldown that has something to report."""

    def __init__(
        self, shared: Shared, cooldowns: Cooldowns, trigger: Callable[[], Trigger]
    ) -> None:
        self._shared = shared
        self._cooldowns = cooldowns
        self._trigger = trigger
        self._cancel: CALLBACK_TYPE | None = None

    @callback
    def expire(self, now: datetime) -> None:
        """Report and forget the cooldowns that are over."""
        self._report(self._cooldowns.expire(self._trigger(), now.timestamp()))

    @callback
    def plan(self) -> None:
        """Set the timer anew."""
        self._stop()
        if (due := self._cooldowns.next_report(self._trigger())) is not None:
            self._cancel = async_track_point_in_utc_time(
                self._shared.hass,
                HassJob(self._ring, cancel_on_shutdown=True),
                dt_util.utc_from_timestamp(due + 0.001),
            )

    @callback
    def close(self) -> None:
        """Report the counts so far. The cooldowns themselves go on."""
        self._stop()
        self._report(self._cooldowns.values())

    def _stop(self) -> None:
        if self._cancel:
            self._cancel()
            self._cancel = None

    @callback
    def _ring(self, due: datetime) -> None:
        self.expire(due)
        self.plan()

    def _report(self, cooldowns: Iterable[Cooldown]) -> None:
        for cooldown in cooldowns:
            if cooldown.count:
                self._shared.audit.write(
                    "trigger.suppressed",
                    Trace(self._trigger().id),
                    reason="cooldown",
                    count=cooldown.count,
                    first_event_at=dt_util.utc_from_timestamp(cooldown.first),
                    last_event_at=dt_util.utc_from_timestamp(cooldown.last),
                )
                cooldown.count = 0
                self._shared.state.vault.touch()
