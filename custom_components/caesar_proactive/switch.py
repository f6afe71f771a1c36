"""A switch for each trigger, and one that pauses them all."""

from typing import Any

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import SWITCH_KEY
from .entity import HubEntity, TriggerEntity, async_add_for_triggers
from .errors import invalid
from .hub import CaesarConfigEntry
from .util.people import name_of, user_of
from .util.words import say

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
        await self._switch(on=True, by=None)
        self.hub.watchdog.review_soon()

    async def async_turn_off(self, **kwargs: Any) -> None:
        """Disarm. Only an admin or an automation can stop an alarm."""
        context = self._context or Context()
        self.hub.refuse_brain(context)
        user = await user_of(self.hass, context)
        if context.user_id and not (user and user.is_admin) and self._stops_alarm:
            raise invalid("alarm_needs_admin")
        await self._switch(
            on=False, by=name_of(self.hass, user) or say("an_automation")
        )
        self.hub.watchdog.review_soon()

    @property
    def _stops_alarm(self) -> bool:
        runtimes = self.hub.triggers.runtimes.values()
        return any(one.is_alarm for one in runtimes)

    async def _switch(self, *, on: bool, by: str | None) -> None:
        await self.hub.triggers.pause(paused=not on, by=by)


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

    @property
    def _stops_alarm(self) -> bool:
        return self.runtime.is_alarm

    async def _switch(self, *, on: bool, by: str | None) -> None:
        if on and "disabled" in self.runtime.holds:
            raise invalid("disabled_in_file", trigger_id=self.runtime.id)
        await self.runtime.switch(on=on, by=by)
