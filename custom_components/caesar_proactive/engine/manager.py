"""Keep the runtimes, and their devices, in step with the file."""

import asyncio
from collections.abc import Collection, Mapping
from itertools import batched

from homeassistant.const import Platform
from homeassistant.core import Event, callback
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util import dt as dt_util

from ..const import DOMAIN, HUB_ID, NEXT_RUN_KEY
from ..runs.run import RunStatus
from ..sources.base import Trigger
from ..util.loop import SIGNAL_ADDED, async_changed
from .intake import Shared
from .runtime import TriggerRuntime

KEEP_SECONDS = 30 * 24 * 3600
# After this long, an id that gave way to another was not merely misspelt.
MEANT_SECONDS = 3600
_BATCH = 5


class TriggerManager:
    """A runtime for each id that is in the file, or was in the last 30 days."""

    def __init__(self, shared: Shared, entry_id: str) -> None:
        self.runtimes: dict[str, TriggerRuntime] = {}
        self._hass = shared.hass
        self._entry_id = entry_id
        self._shared = shared
        self._home = shared.store.table("home")

    @property
    def loaded(self) -> Mapping[str, Trigger]:
        """The triggers that have no mistake, in the file's order."""
        return self._shared.roster.triggers

    @property
    def one_offs(self) -> dict[str, bool]:
        """By id, whether each one-off still waits."""
        waits = {key: runtime.once for key, runtime in self.runtimes.items()}
        return {key: not one.ending for key, one in waits.items() if one.lapses_at}

    @property
    def paused(self) -> bool:
        """Whether every trigger is disarmed."""
        return bool(self._home.get("paused"))

    @callback
    def resume(self) -> None:
        """Give each stored id its runtime."""
        shared = self._shared
        stored = {*shared.store.owners("setting"), *shared.store.owners("job")}
        stored.update(
            one.trigger_id for one in shared.incidents.register.incidents.values()
        )
        for trigger_id in stored:
            self.runtimes[trigger_id] = TriggerRuntime(shared, trigger_id)

    def find(self, trigger_id: str) -> Trigger | None:
        """Return a trigger as it is now."""
        return self.loaded.get(trigger_id)

    async def sync(
        self, triggers: Mapping[str, Trigger], ids: Collection[str], *, is_sound: bool
    ) -> None:
        """Take a new reading of the files, whose `ids` include those with mistakes.

        A slip of the pen must cost nothing.
        """
        before = self.loaded
        new = [one for one in triggers.values() if self._is_new(one.id)]
        self._shared.roster.triggers = triggers
        for trigger in new:
            if trigger.id not in self.runtimes:
                self.runtimes[trigger.id] = TriggerRuntime(self._shared, trigger.id)
        # A reminder takes nobody's place.
        new = [trigger for trigger in new if not trigger.once]
        for trigger_id in self.runtimes.keys() - triggers.keys():
            runtime = self.runtimes[trigger_id]
            gone = runtime.trigger
            await runtime.update(None)
            if trigger_id not in ids:
                self._hand_over(trigger_id, new)
            # An id that goes as another of its kind comes may only be misspelt.
            kinds = {one.source.kind for one in new}
            if gone and gone.once and trigger_id not in ids and runtime.once.ending:
                # It is over, and a later one may be given the same id.
                runtime.remove()
            elif is_sound and not (gone.source.kind in kinds if gone else new):
                runtime.remove()
        for batch in batched(triggers.values(), _BATCH, strict=False):
            for trigger in batch:
                await self.runtimes[trigger.id].update(trigger)
            if changed := [one for one in batch if one != before.get(one.id)]:
                async_dispatcher_send(self._hass, SIGNAL_ADDED, changed)
                # Arming hundreds in one go would freeze the home.
                await asyncio.sleep(0)
        self._sync_devices(() if is_sound else self.runtimes)

    @callback
    def start_fresh(self, trigger_id: str) -> None:
        """Forget what is left of a deleted trigger, whose id a new one is to take."""
        if trigger_id in self.runtimes and trigger_id not in self.loaded:
            self.runtimes.pop(trigger_id).close(forget=True)

    def _hand_over(self, trigger_id: str, heirs: list[Trigger]) -> None:
        """Let incidents, and the runs that they wait for, follow a change of id."""
        shared = self._shared
        shared.follower.inherit(trigger_id, heirs)
        for run in shared.runs.find(trigger_id, RunStatus.WAITING):
            incident = shared.incidents.register.of_run(run.id)
            if incident and incident.trigger_id != trigger_id:
                shared.runs.move(run, incident.trigger_id)

    def _is_new(self, trigger_id: str) -> bool:
        runtime = self.runtimes.get(trigger_id)
        return not runtime or bool(runtime.settings.get("absent_since"))

    async def pause(self, *, paused: bool, by: str | None) -> None:
        """Disarm every trigger, or let each be as it was."""
        self._home["paused"] = paused
        self._home["stopped_by"] = by
        async_changed(self._hass)
        # All at once, so that what the pause has held becomes one message.
        for trigger_id, runtime in self.runtimes.items():
            self._shared.roster.holds[trigger_id] = runtime.holds
        for runtime in list(self.runtimes.values()):
            await runtime.update(runtime.trigger)
            # Hundreds in one go would freeze the home.
            await asyncio.sleep(0)

    @callback
    def follow_rename(self, event: Event[er.EventEntityRegistryUpdatedData]) -> None:
        """Take a change of the entity registry, which may be a rename."""
        if not (old := str(event.data.get("old_entity_id") or "")):
            return
        for runtime in self.runtimes.values():
            if old in runtime.watches:
                del runtime.watches[old]
        for trigger_id in self._shared.follower.rename(old, event.data["entity_id"]):
            replan = self.runtimes[trigger_id].replan()
            self._hass.async_create_task(replan, eager_start=False)

    @callback
    def forget_absent(self, *, is_sound: bool) -> None:
        """Close, and at last delete, what is left of the ids that are away."""
        now = dt_util.utcnow().timestamp()
        for trigger_id in self.runtimes.keys() - self.loaded.keys():
            since = self.runtimes[trigger_id].settings.get("absent_since") or now
            if now - since > KEEP_SECONDS:
                self.runtimes.pop(trigger_id).close(forget=True)
            elif is_sound and now - since > MEANT_SECONDS:
                self.runtimes[trigger_id].remove()

    @callback
    def close(self) -> None:
        """Close every runtime."""
        for runtime in self.runtimes.values():
            runtime.close()

    def _sync_devices(self, spared: Collection[str]) -> None:
        devices = dr.async_get(self._hass)
        entities = er.async_get(self._hass)
        for device in dr.async_entries_for_config_entry(devices, self._entry_id):
            [(_, owner)] = device.identifiers
            trigger = self.loaded.get(owner)
            if trigger and trigger.once:
                devices.async_remove_device(device.id)
            elif trigger:
                if device.name != trigger.name:
                    devices.async_update_device(device.id, name=trigger.name)
                unique_id = f"{self._entry_id}:{owner}:{NEXT_RUN_KEY}"
                sensor = entities.async_get_entity_id(
                    Platform.SENSOR, DOMAIN, unique_id
                )
                if sensor and not trigger.source.is_periodic:
                    entities.async_remove(sensor)
            elif owner != HUB_ID and owner not in spared:
                devices.async_remove_device(device.id)
