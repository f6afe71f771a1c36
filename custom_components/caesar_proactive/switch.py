"""A switch for each trigger, and one that pauses them all."""

from typing import Any

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory, Platform
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN, SWITCH_KEY
from .engine.hub import CaesarConfigEntry
from .entity import HubEntity, TriggerEntity, async_add_for_triggers

PARALLEL_UPDATES = 0

# As configuration, it is not reached by "turn off the kitchen" or voice assistants.
_ARMED = SwitchEntityDescription(key=SWITCH_KEY, entity_category=EntityCategory.CONFIG)


async def async_setup_entry(
    hass: HomeAssistant,
    entry: CaesarConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the switches."""
    async_add_entities([HubSwitch(entry, _ARMED)])
    async_add_for_triggers(
        entry, async_add_entities, lambda lane: [TriggerSwitch(entry, _ARMED, lane)]
    )


class HubSwitch(HubEntity, SwitchEntity):
    """Off pauses every trigger."""

    # The logbook puts this name before each audit sentence, so it is the device's.
    _attr_name = None
    _id_format = f"{Platform.SWITCH}.caesar_{{owner}}"

    @property
    def is_on(self) -> bool:
        """Whether triggers may fire."""
        return not self.hub.shared.state.paused

    async def async_turn_on(self, **kwargs: Any) -> None:
        """Arm."""
        self.hub.refuse_brain(self._context)
        self._switch(on=True)

    async def async_turn_off(self, **kwargs: Any) -> None:
        """Disarm."""
        self.hub.refuse_brain(self._context)
        self._switch(on=False)

    def _switch(self, *, on: bool) -> None:
        self.hub.lanes.pause(paused=not on)


class TriggerSwitch(TriggerEntity, HubSwitch):
    """Off disarms one trigger."""

    @property
    def is_on(self) -> bool:
        """Whether it is enabled in the file and switched on."""
        return self.lane.trigger.enabled and self.lane.record.switched_on

    @property
    def extra_state_attributes(self) -> dict[str, Any]:
        """Say why a trigger that is on may still not fire."""
        return {"status": self.lane.status, "snoozed_until": self.lane.snoozed_until}

    def _switch(self, *, on: bool) -> None:
        if on and not self.lane.trigger.enabled:
            raise ServiceValidationError(
                translation_domain=DOMAIN,
                translation_key="disabled_in_file",
                translation_placeholders={"trigger_id": self.lane.trigger.id},
            )
        self.lane.switch(on=on)
