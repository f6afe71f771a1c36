"""Keep the registries in step with the file, so that no orphan is left."""

from collections.abc import Collection, Mapping

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr, entity_registry as er

from ..const import DOMAIN, HUB_ID, NEXT_RUN_KEY
from ..triggers.model import Schedule, Trigger


@callback
def async_sync(
    hass: HomeAssistant,
    entry_id: str,
    triggers: Mapping[str, Trigger],
    known: Collection[str] | None,
) -> None:
    """Rename and remove. A trigger that only failed to load keeps what it has."""
    devices, entities = dr.async_get(hass), er.async_get(hass)
    for device in dr.async_entries_for_config_entry(devices, entry_id):
        [(_, owner)] = device.identifiers
        if trigger := triggers.get(owner):
            if device.name != trigger.name:
                devices.async_update_device(device.id, name=trigger.name)
            unique_id = f"{entry_id}:{owner}:{NEXT_RUN_KEY}"
            sensor = entities.async_get_entity_id(Platform.SENSOR, DOMAIN, unique_id)
            if sensor and not isinstance(trigger.source, Schedule):
                entities.async_remove(sensor)
        elif owner != HUB_ID and known is not None and owner not in known:
            devices.async_remove_device(device.id)
