"""Keep the runtimes, and their devices, in step with the file."""

import asyncio
from collections.abc import Callable, Collection, Mapping

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util import dt as dt_util

from ..const import DOMAIN, HUB_ID, NEXT_RUN_KEY
from ..sources.base import Trigger
from ..util.loop import SIGNAL_ADDED, async_changed
from ..util.store import ConfirmedStore
from .runtime import TriggerRuntime

KEEP_SECONDS = 30 * 24 * 3600
# After this long, an id that gave way to another was not merely misspelt.
MEANT_SECONDS = 3600


class TriggerManager:
    """A runtime for each id that is in the file, or was in the last 30 days."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry_id: str,
        store: ConfirmedStore,
        make: Callable[[str], TriggerRuntime],
    ) -> None:
        self.runtimes: dict[str, TriggerRuntime] = {}
        self.loaded: Mapping[str, Trigger] = {}
        """The triggers that have no mistake, in the file's order."""
        self._hass = hass
        self._entry_id = entry_id
        self._store = store
        self._make = make

    @property
    def paused(self) -> bool:
        """Whether every trigger is disarmed."""
        return bool(self._store.table("home").get("paused"))

    @callback
    def resume(self) -> None:
        """Give each stored id its runtime."""
        for trigger_id in self._store.owners("setting"):
            self.runtimes[trigger_id] = self._make(trigger_id)

    def find(self, trigger_id: str) -> Trigger | None:
        """Return a trigger as it is now."""
        return self.loaded.get(trigger_id)

    async def sync(self, triggers: Mapping[str, Trigger], *, is_sound: bool) -> None:
        """Take a new reading of the file. A slip of the pen must cost nothing."""
        before, self.loaded = self.loaded, triggers
        # An id that goes as another comes may only be misspelt.
        is_meant = is_sound and triggers.keys() <= self.runtimes.keys()
        for trigger_id in triggers:
            if trigger_id not in self.runtimes:
                self.runtimes[trigger_id] = self._make(trigger_id)
        for trigger_id in self.runtimes.keys() - triggers.keys():
            runtime = self.runtimes[trigger_id]
            await runtime.update(None, paused=self.paused)
            if is_meant:
                runtime.remove()
        for trigger_id, trigger in triggers.items():
            await self.runtimes[trigger_id].update(trigger, paused=self.paused)
            if trigger != before.get(trigger_id):
                async_dispatcher_send(self._hass, SIGNAL_ADDED, [trigger])
                # Arming hundreds in one go would freeze the home.
                await asyncio.sleep(0)
        self._sync_devices(() if is_sound else self.runtimes)

    async def pause(self, *, paused: bool) -> None:
        """Disarm every trigger, or let each be as it was."""
        self._store.table("home")["paused"] = paused
        for runtime in list(self.runtimes.values()):
            await runtime.update(runtime.trigger, paused=paused)
        async_changed(self._hass)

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
        devices, entities = dr.async_get(self._hass), er.async_get(self._hass)
        for device in dr.async_entries_for_config_entry(devices, self._entry_id):
            [(_, owner)] = device.identifiers
            if trigger := self.loaded.get(owner):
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
