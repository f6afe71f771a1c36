"""What is open, what the day has cost, and each trigger's last and next run."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from homeassistant.components.sensor import (
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.util import dt as dt_util

from .audit.record import OUTCOMES
from .const import NEXT_RUN_KEY
from .entity import HubEntity, TriggerEntity, async_add_for_triggers
from .hub import CaesarConfigEntry
from .incidents.facts import Incident
from .sources.base import Trigger
from .util.loop import SIGNAL_INCIDENTS
from .util.words import say

PARALLEL_UPDATES = 0

_TODAY = [
    SensorEntityDescription(key=key, state_class=SensorStateClass.TOTAL_INCREASING)
    for key in ("runs_today", "tokens_today")
]
_OPEN_INCIDENTS = SensorEntityDescription(
    key="open_incidents", state_class=SensorStateClass.MEASUREMENT
)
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
    async_add_entities([OpenIncidents(entry, _OPEN_INCIDENTS)])
    async_add_for_triggers(entry, async_add_entities, make)


class Today(HubEntity, SensorEntity):
    """Runs or tokens since local midnight."""

    @property
    def native_value(self) -> int:
        """The count."""
        today = self.hub.budget.today()
        return today.runs if self.translation_key == "runs_today" else today.tokens


class OpenIncidents(HubEntity, SensorEntity):
    """What waits for an answer or a recovery. Every user sees it, so no words."""

    _unrecorded_attributes = frozenset({"incidents"})
    _is_due = False

    async def async_added_to_hass(self) -> None:
        """Follow the incidents."""
        self.async_on_remove(
            async_dispatcher_connect(self.hass, SIGNAL_INCIDENTS, self._write_soon)
        )

    @callback
    def _write_soon(self) -> None:
        """Write once for a whole storm."""
        if not self._is_due:
            self._is_due = True
            self.hass.async_create_task(self._write(), eager_start=False)

    async def _write(self) -> None:
        self._is_due = False
        if not self.hub.stopped:
            self.async_write_ha_state()

    @property
    def native_value(self) -> int:
        """How many are open."""
        return len(self.hub.incidents.open_matters())

    @property
    def extra_state_attributes(self) -> dict[str, list[dict[str, Any]]]:
        """Each of them, the oldest first."""
        return {"incidents": list(map(_shown, self.hub.incidents.open_matters()))}


def _shown(incident: Incident) -> dict[str, Any]:
    answer = incident.answer
    return {
        "id": incident.id,
        "trigger_id": incident.trigger_id,
        "name": incident.terms.name,
        "entity_ids": list(incident.entities),
        "since": dt_util.utc_from_timestamp(incident.opened_at).isoformat(
            timespec="seconds"
        ),
        "critical": incident.terms.critical,
        "answered_by": answer and (answer.by or say("somebody")),
    }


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
