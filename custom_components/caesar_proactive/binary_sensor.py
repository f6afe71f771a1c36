"""Whether the brain is in trouble."""

from homeassistant.components.binary_sensor import (
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.components.binary_sensor.const import BinarySensorDeviceClass
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import HubEntity
from .hub import CaesarConfigEntry

PARALLEL_UPDATES = 0

_PROBLEM = BinarySensorEntityDescription(
    key="brain_problem",
    device_class=BinarySensorDeviceClass.PROBLEM,
    entity_category=EntityCategory.DIAGNOSTIC,
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: CaesarConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the sensor."""
    async_add_entities([BrainProblem(entry, _PROBLEM)])


class BrainProblem(HubEntity, BinarySensorEntity):
    """On from a run that got no usable answer until one that did."""

    _id_format = "binary_sensor.caesar_{owner}_{key}"

    @property
    def is_on(self) -> bool:
        """Whether the last run got no usable answer."""
        return self.hub.runner.outage.error is not None
