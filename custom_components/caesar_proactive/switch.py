"""A switch for each trigger, and one that pauses them all."""

from typing import Any

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import SWITCH_KEY
from .entity import HubEntity, TriggerEntity, async_add_for_triggers
from .errors import invalid
from .hub import CaesarConfigEntry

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
        entry, async_add_entities, lambda one: [TriggerSwitch(entry, _ARMED, one)]
    )


class HubSwitch(HubEntity, SwitchEntity):
    """Off pauses every trigger."""

    # The logbook puts this name before each audit sentence, so it is the device's.
    _attr_name = None
    _id_format = "switch.caesar_{owner}"

    @property
    def is_on(self) -> bool:
        """Whether triggers may fire."""
        return not self.hub.triggers.paused

    async def async_turn_on(self, **kwargs: Any) -> None:
        """Arm."""
        self.hub.refuse_brain(self._context)
        await self._switch(on=True)

    async def async_turn_off(self, **kwargs: Any) -> None:
        """Disarm."""
        self.hub.refuse_brain(self._context)
        await self._switch(on=False)

    async def _switch(self, *, on: bool) -> None:
        await self.hub.triggers.pause(paused=not on)


class TriggerSwitch(TriggerEntity, HubSwitch):
    """Off disarms one trigger."""

    @property
    def is_on(self) -> bool:
        """Whether it is enabled in the file and switched on."""
        return not {"disabled", "off"} & {*self.runtime.holds}

    @property
    def extra_state_attributes(self) -> dict[str, Any]:
        """Say why a trigger that is on may still not fire."""
        return {
            "status": self.runtime.status,
            "snoozed_until": self.runtime.snoozed_until,
        }

    async def _switch(self, *, on: bool) -> None:
        if on and "disabled" in self.runtime.holds:
            raise invalid("disabled_in_file", trigger_id=self.runtime.id)
        await self.runtime.switch(on=on)
