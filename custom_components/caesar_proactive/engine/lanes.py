"""Keep the lanes in step with the file, as a diff."""

from collections.abc import Collection

from homeassistant.core import callback
from homeassistant.helpers.dispatcher import async_dispatcher_send

from ..signals import SIGNAL_ADDED, async_changed
from ..storage import SOON
from ..triggers.model import Trigger
from .lane import Lane
from .shared import Shared


class Lanes(dict[str, Lane]):
    """A lane for each trigger that loaded."""

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        self._shared = shared

    def triggers(self) -> list[Trigger]:
        """Return the triggers."""
        return [lane.trigger for lane in self.values()]

    def find(self, trigger_id: str | None) -> Trigger | None:
        """Return a trigger as it is now."""
        lane = self.get(trigger_id or "")
        return lane.trigger if lane else None

    @callback
    def sync(self, triggers: dict[str, Trigger], known: Collection[str] | None) -> None:
        """Add, update and remove lanes.

        `known` has the ids in the file, sound or not; it is None if the file is broken.
        A slip of the pen must not cost a trigger its switch, cooldowns or day count.
        """
        shared, records = self._shared, self._shared.state.records
        for trigger_id in self.keys() - triggers.keys():
            self.pop(trigger_id).close()
            async_changed(shared.hass, trigger_id)
        fresh = [t for t in triggers.values() if t != self.find(t.id)]
        for trigger in triggers.values():
            if trigger.id in self:
                self[trigger.id].update(trigger)
            else:
                self[trigger.id] = Lane(shared, trigger)
        async_dispatcher_send(shared.hass, SIGNAL_ADDED, [self[t.id] for t in fresh])
        if known is None:
            return
        for trigger_id in records.keys() - triggers.keys():
            record = records[trigger_id]
            record.memory.keep_if("")
            for job in record.jobs:
                if not shared.endings.is_taken(job):
                    shared.endings.abandon(record, job, "removed")
            if not record.jobs and trigger_id not in known:
                del records[trigger_id]
                shared.state.vault.touch()

    @callback
    def pause(self, *, paused: bool) -> None:
        """Disarm every trigger, or let each be as it was."""
        self._shared.state.paused = paused
        self._shared.state.vault.touch(SOON)
        for lane in self.values():
            lane.update(lane.trigger)
        async_changed(self._shared.hass)

    @callback
    def close(self) -> None:
        """Close every lane."""
        for lane in self.values():
            lane.close()
        self.clear()
