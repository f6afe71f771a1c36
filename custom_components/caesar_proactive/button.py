"""A button that runs a trigger now."""

from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import TriggerEntity, async_add_for_triggers
from .hub import CaesarConfigEntry
from .services import async_fire, by_hand

PARALLEL_UPDATES = 0

_RUN = ButtonEntityDescription(key="run")


async def async_setup_entry(
    hass: HomeAssistant,
    entry: CaesarConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the buttons."""
    async_add_for_triggers(
        entry, async_add_entities, lambda one: [RunButton(entry, _RUN, one)]
    )


class RunButton(TriggerEntity, ButtonEntity):
    """Does what the `fire` action does with `test`."""

    _id_format = "button.caesar_{owner}_{key}"

    async def async_press(self) -> None:
        """Queue a run."""
        self.hub.refuse_brain(self._context)
        async_fire(self.runtime, by_hand(None, self._context, is_test=True))
