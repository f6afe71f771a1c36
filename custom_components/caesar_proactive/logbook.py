"""Show our lines in the logbook, and name the trigger as the cause of what it does."""

from collections.abc import Callable

from homeassistant.components.logbook.const import LOGBOOK_ENTRY_ICON
from homeassistant.components.logbook.models import LazyEventPartialState
from homeassistant.core import HomeAssistant, callback

from .const import DOMAIN, EVENT_LOGBOOK

type _Describer = Callable[[LazyEventPartialState], dict[str, str]]


@callback
def async_describe_events(
    hass: HomeAssistant, async_describe_event: Callable[[str, str, _Describer], None]
) -> None:
    """Teach the logbook our event, which holds its name, message and entity."""
    async_describe_event(
        DOMAIN,
        EVENT_LOGBOOK,
        lambda event: {**event.data, LOGBOOK_ENTRY_ICON: "mdi:brain"},
    )
