"""Whether the model, or the way to the phones, is in trouble."""

from collections.abc import Callable
from dataclasses import dataclass

from homeassistant.components.binary_sensor import (
    BinarySensorEntity,
    BinarySensorEntityDescription,
)
from homeassistant.components.binary_sensor.const import BinarySensorDeviceClass
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import HubEntity
from .hub import CaesarConfigEntry, Hub

PARALLEL_UPDATES = 0


@dataclass(frozen=True, kw_only=True)
class _Description(BinarySensorEntityDescription):
    problem: Callable[[Hub], object]
    device_class: BinarySensorDeviceClass = BinarySensorDeviceClass.PROBLEM
    entity_category: EntityCategory = EntityCategory.DIAGNOSTIC


_PROBLEMS = (
    _Description(key="brain_problem", problem=lambda hub: hub.model.outage.error),
    _Description(key="delivery_problem", problem=lambda hub: hub.reports.problems),
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: CaesarConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the sensors."""
    async_add_entities(ProblemSensor(entry, one) for one in _PROBLEMS)


class ProblemSensor(HubEntity, BinarySensorEntity):
    """On while the trouble lasts."""

    entity_description: _Description
    _id_format = "binary_sensor.caesar_{owner}_{key}"

    @property
    def is_on(self) -> bool:
        """Whether there is trouble."""
        return bool(self.entity_description.problem(self.hub))
