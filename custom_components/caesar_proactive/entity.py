"""What the entities share: a device for the hub and one for each trigger."""

from collections.abc import Callable, Iterable

from homeassistant.core import callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.device_registry import DeviceEntryType, DeviceInfo
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity import Entity, EntityDescription
from homeassistant.helpers.entity_platform import (
    AddConfigEntryEntitiesCallback,
    async_get_current_platform,
)

from .const import DOMAIN, HUB_ID, TITLE
from .engine.runtime import TriggerRuntime
from .hub import CaesarConfigEntry
from .sources.base import Trigger
from .util.loop import SIGNAL_ADDED, SIGNAL_CHANGED


class HubEntity(Entity):
    """Shows something of the whole integration."""

    _attr_has_entity_name = True
    _attr_should_poll = False
    _owner = HUB_ID
    _id_format = "sensor.caesar_{owner}_{key}"

    def __init__(
        self, entry: CaesarConfigEntry, description: EntityDescription
    ) -> None:
        self.hub = entry.runtime_data
        self.entity_description = description
        # From the trigger's id, which lasts, rather than from its name.
        self.entity_id = self._id_format.format(owner=self._owner, key=description.key)
        self._attr_translation_key = description.key
        self._attr_unique_id = f"{entry.entry_id}:{self._owner}:{description.key}"
        self._attr_device_info = DeviceInfo(
            identifiers={(DOMAIN, self._owner)},
            name=TITLE,
            entry_type=DeviceEntryType.SERVICE,
        )

    async def async_added_to_hass(self) -> None:
        """Follow the owner's changes."""
        signal = SIGNAL_CHANGED.format(self._owner)
        self.async_on_remove(
            async_dispatcher_connect(self.hass, signal, self.async_write_ha_state)
        )


class TriggerEntity(HubEntity):
    """Shows something of one trigger."""

    def __init__(
        self, entry: CaesarConfigEntry, description: EntityDescription, trigger: Trigger
    ) -> None:
        self._owner = trigger.id
        super().__init__(entry, description)
        self._attr_device_info = DeviceInfo(
            identifiers={(DOMAIN, trigger.id)},
            name=trigger.name,
            model="Trigger",
            entry_type=DeviceEntryType.SERVICE,
        )

    @property
    def runtime(self) -> TriggerRuntime:
        """The trigger at work."""
        return self.hub.triggers.runtimes[self._owner]

    @property
    def available(self) -> bool:
        """A trigger with a mistake keeps its entities until it is mended."""
        return self._owner in self.hub.triggers.loaded


@callback
def async_add_for_triggers(
    entry: CaesarConfigEntry,
    add_entities: AddConfigEntryEntitiesCallback,
    make: Callable[[Trigger], Iterable[TriggerEntity]],
) -> None:
    """Add the entities of each trigger, now and after every reload."""
    hub = entry.runtime_data
    platform = async_get_current_platform()
    registry = er.async_get(platform.hass)

    def is_new(entity: TriggerEntity) -> bool:
        key = (platform.domain, DOMAIN, str(entity.unique_id))
        return registry.async_get_entity_id(*key) not in platform.entities

    @callback
    def add(triggers: Iterable[Trigger]) -> None:
        lasting = (trigger for trigger in triggers if not trigger.once)
        add_entities(e for trigger in lasting for e in make(trigger) if is_new(e))

    add(hub.triggers.loaded.values())
    entry.async_on_unload(async_dispatcher_connect(platform.hass, SIGNAL_ADDED, add))
