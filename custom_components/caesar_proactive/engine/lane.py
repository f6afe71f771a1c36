"""One trigger at work: whether it is armed, and its tie to its source."""

from homeassistant.core import CALLBACK_TYPE, Context, callback

from ..tasks import finish
from ..triggers.admission import Admission
from ..triggers.model import Occurrence, Trigger
from .intake import Intake
from .shared import Shared
from .state import Record

# Readings change often, and losing the last few costs little.
_MEMORY_SECONDS = 5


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
        if self.armed:
            self.intake.queue.recover()
        self.update(trigger)

    @property
    def armed(self) -> bool:
        """Whether the trigger may fire now."""
        return self.trigger.enabled

    @callback
    def update(self, trigger: Trigger) -> None:
        """Take a new reading of the trigger, touching only what it changes."""
        self.trigger = trigger
        self.intake.cooling.plan()
        if self._attached == (attached := (trigger.source, self.armed)):
            return
        self._attached = attached
        if self._detach:
            self._detach()
        if not self.armed:
            self.intake.queue.drop("paused")
            if self.memory.about:
                # What happens while it is off must never fire later.
                self.memory.keep_if("")
                self.remember()
        source = self._shared.sources[trigger.source.kind]
        self._detach = source.attach(self, trigger.source)

    @callback
    def close(self) -> None:
        """Let go of every listener and timer. Waiting jobs stay stored."""
        if self._detach:
            self._detach()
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
