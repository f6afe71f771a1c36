"""One trigger at work: whether it is armed, and its tie to its source."""

from datetime import datetime

from homeassistant.core import CALLBACK_TYPE, Context, HassJob, callback
from homeassistant.helpers.event import async_track_point_in_utc_time
from homeassistant.util import dt as dt_util

from ..audit.history import Summary
from ..signals import async_changed
from ..storage import SOON
from ..tasks import finish
from ..triggers.admission import Admission
from ..triggers.model import Occurrence, Schedule, Trigger
from .intake import Intake
from .shared import Shared
from .state import Record

# Readings change often, and losing the last few costs little.
_MEMORY_SECONDS = 5


def _moment(epoch: float | None) -> datetime | None:
    return dt_util.utc_from_timestamp(epoch) if epoch else None


class Lane:
    """Takes a trigger's occurrences from its source to its intake."""

    def __init__(self, shared: Shared, trigger: Trigger) -> None:
        self.trigger = trigger
        self.record = shared.state.records.setdefault(trigger.id, Record())
        self.memory = self.record.memory
        self.intake = Intake(shared, self.record, lambda: self.trigger)
        self._shared = shared
        self._attached: object = None
        self._detach: CALLBACK_TYPE | None = None
        self._cancel_snooze: CALLBACK_TYPE | None = None
        if self.armed:
            self.intake.queue.recover()
        self._plan_waking()
        self.update(trigger)

    @property
    def status(self) -> str:
        """`armed`, or the first reason why not."""
        reasons = {
            "disabled": not self.trigger.enabled,
            "off": not self.record.switched_on,
            "paused": self._shared.state.paused,
            "snoozed": self.snoozed_until,
        }
        return next((name for name, holds in reasons.items() if holds), "armed")

    @property
    def armed(self) -> bool:
        """Whether the trigger may fire now."""
        return self.status == "armed"

    @property
    def snoozed_until(self) -> datetime | None:
        """When its snooze ends."""
        until = _moment(self.record.snoozed_until)
        return until if until and until > dt_util.utcnow() else None

    @property
    def next_run(self) -> datetime | None:
        """When its schedule fires next."""
        return _moment(self.memory.next_fire)

    @property
    def last_run(self) -> Summary | None:
        """Its last real run."""
        return self._shared.gate.kit.history.latest.get(self.trigger.id)

    @callback
    def switch(self, *, on: bool) -> None:
        """Switch it on or off, for good."""
        self.record.switched_on = on
        self._shared.state.vault.touch(SOON)
        self.update(self.trigger)

    @callback
    def snooze(self, until: datetime | None) -> None:
        """Disarm it until a time, or end its snooze."""
        self.record.snoozed_until = until.timestamp() if until else None
        self._shared.state.vault.touch(SOON)
        self._plan_waking()
        self.update(self.trigger)

    def _plan_waking(self) -> None:
        if self._cancel_snooze:
            self._cancel_snooze()
        until = self.snoozed_until
        job = HassJob(callback(lambda _: self.snooze(None)), cancel_on_shutdown=True)
        self._cancel_snooze = (
            async_track_point_in_utc_time(self._shared.hass, job, until)
            if until
            else None
        )

    @callback
    def update(self, trigger: Trigger) -> None:
        """Take a new reading of the trigger, touching only what it changes."""
        self.trigger = trigger
        self.intake.cooling.plan()
        if self._attached != (attached := (trigger.source, self.armed)):
            self._attached = attached
            self._attach()
        async_changed(self._shared.hass, trigger.id)

    def _attach(self) -> None:
        if self._detach:
            self._detach()
        if not self.armed:
            self.intake.queue.drop("paused")
            if self.memory.about:
                # What happens while it is off must never fire later.
                self.memory.keep_if("")
                self.remember()
        spec = self.trigger.source
        if not isinstance(spec, Schedule):
            self.memory.next_fire = None
        self._detach = self._shared.sources[spec.kind].attach(self, spec)

    @callback
    def close(self) -> None:
        """Let go of every listener and timer. Waiting jobs stay stored."""
        for cancel in filter(None, (self._detach, self._cancel_snooze)):
            cancel()
        self.intake.cooling.close()
        self.intake.alerts.close()

    @callback
    def remember(self) -> None:
        """Have the source's memory stored before long."""
        self._shared.state.vault.touch(_MEMORY_SECONDS)

    def caused(self, context: Context) -> bool:
        """Whether one of the trigger's own runs is behind this."""
        return self._shared.gate.kit.footprints.whose(context) == self.trigger.id

    @callback
    def submit(self, occurrence: Occurrence) -> Admission:
        """Offer an occurrence."""
        return self.intake.submit(occurrence)

    async def submit_stored(self, occurrence: Occurrence) -> Admission:
        """Offer an occurrence; a sender that hangs up does not undo it halfway."""
        return await finish(self._shared.hass, self.intake.submit_stored(occurrence))
