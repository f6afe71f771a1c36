"""What the day has cost, how each trigger last ended, and when it runs next."""

from collections.abc import Iterator
from datetime import datetime

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .audit.history import OUTCOMES
from .const import NEXT_RUN_KEY
from .engine.hub import CaesarConfigEntry
from .engine.lane import Lane
from .entity import HubEntity, TriggerEntity, async_add_for_triggers
from .triggers.model import Schedule

PARALLEL_UPDATES = 0

_ID_FORMAT = f"{Platform.SENSOR}.caesar_{{owner}}_{{key}}"
_TODAY = [
    SensorEntityDescription(key=key, state_class=SensorStateClass.TOTAL_INCREASING)
    for key in ("runs_today", "tokens_today")
]
_LAST_OUTCOME = SensorEntityDescription(
    key="last_outcome", device_class=SensorDeviceClass.ENUM, options=list(OUTCOMES)
)
_NEXT_RUN = SensorEntityDescription(
    key=NEXT_RUN_KEY, device_class=SensorDeviceClass.TIMESTAMP
)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: CaesarConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the sensors."""

    def make(lane: Lane) -> Iterator[TriggerEntity]:
        yield LastOutcome(entry, _LAST_OUTCOME, lane)
        if isinstance(lane.trigger.source, Schedule):
            yield NextRun(entry, _NEXT_RUN, lane)

    async_add_entities(Today(entry, description) for description in _TODAY)
    async_add_for_triggers(entry, async_add_entities, make)


class Today(HubEntity, SensorEntity):
    """Runs or tokens since local midnight."""

    _id_format = _ID_FORMAT

    @property
    def native_value(self) -> int:
        """The count."""
        today = self.hub.shared.budget.today()
        return today.runs if self.translation_key == "runs_today" else today.tokens


class LastOutcome(TriggerEntity, SensorEntity):
    """How the last run ended."""

    _id_format = _ID_FORMAT

    @property
    def native_value(self) -> str | None:
        """The outcome."""
        return run.outcome if (run := self.lane.last_run) else None


class NextRun(TriggerEntity, SensorEntity):
    """When a schedule fires next."""

    _id_format = _ID_FORMAT

    @property
    def native_value(self) -> datetime | None:
        """The time, while it is armed."""
        return self.lane.next_run
