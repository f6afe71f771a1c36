"""What the day has cost, how each trigger last ended, and when it runs next."""

from collections.abc import Iterator
from datetime import datetime

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .audit.record import OUTCOMES
from .const import NEXT_RUN_KEY
from .entity import HubEntity, TriggerEntity, async_add_for_triggers
from .hub import CaesarConfigEntry
from .sources.base import Trigger

PARALLEL_UPDATES = 0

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

    def make(trigger: Trigger) -> Iterator[TriggerEntity]:
        yield LastOutcome(entry, _LAST_OUTCOME, trigger)
        if trigger.source.is_periodic:
            yield NextRun(entry, _NEXT_RUN, trigger)

    async_add_entities(Today(entry, description) for description in _TODAY)
    async_add_for_triggers(entry, async_add_entities, make)


class Today(HubEntity, SensorEntity):
    """Runs or tokens since local midnight."""

    @property
    def native_value(self) -> int:
        """The count."""
        today = self.hub.budget.today()
        return today.runs if self.translation_key == "runs_today" else today.tokens


class LastOutcome(TriggerEntity, SensorEntity):
    """How the last run ended."""

    @property
    def native_value(self) -> str | None:
        """The outcome."""
        run = self.hub.history.latest.get(self.runtime.id)
        return run.outcome if run else None

    @property
    def extra_state_attributes(self) -> dict[str, str | None]:
        """Say more exactly how it stands."""
        run = self.hub.history.latest.get(self.runtime.id)
        return {"status": run.status if run else None}


class NextRun(TriggerEntity, SensorEntity):
    """When a schedule fires next."""

    @property
    def native_value(self) -> datetime | None:
        """The time, while it is armed."""
        return self.runtime.next_run
