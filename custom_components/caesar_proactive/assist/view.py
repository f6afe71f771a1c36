"""Who is asking through Assist, and what they may know of."""

from dataclasses import dataclass

from homeassistant.auth.models import User
from homeassistant.components.homeassistant.exposed_entities import async_should_expose
from homeassistant.core import HomeAssistant, State

from ..tools.home import Home


@dataclass(frozen=True, kw_only=True)
class View:
    """Home Assistant checks no exposure and no right for a tool."""

    hass: HomeAssistant
    home: Home
    assistant: str
    user: User | None
    """A voice has none."""

    def sees(self, entity_id: str) -> bool:
        """Whether an entity is there, exposed and not hidden."""
        is_there = self.home.get(entity_id) and not self.home.is_ours(entity_id)
        return bool(is_there) and async_should_expose(
            self.hass, self.assistant, entity_id
        )

    def states(self) -> list[State]:
        """Return every such entity."""
        return [state for state in self.home.all() if self.sees(state.entity_id)]
