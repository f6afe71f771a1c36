"""A button that runs a trigger now."""

from homeassistant.components.button import ButtonEntity, ButtonEntityDescription
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .engine import manual
from .engine.hub import CaesarConfigEntry
from .entity import TriggerEntity, async_add_for_triggers

PARALLEL_UPDATES = 0

_RUN = ButtonEntityDescription(key="run")


async def async_setup_entry(
    hass: HomeAssistant,
    entry: CaesarConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Add the buttons."""
    async_add_for_triggers(
        entry, async_add_entities, lambda lane: [RunButton(entry, _RUN, lane)]
    )


class RunButton(TriggerEntity, ButtonEntity):
    """Does what the `fire` action does."""

    _id_format = f"{Platform.BUTTON}.caesar_{{owner}}_{{key}}"

    async def async_press(self) -> None:
        """Queue a run."""
        self.hub.refuse_brain(self._context)
        manual.fire(self.lane, manual.occurrence(None, self._context))
