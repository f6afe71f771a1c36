"""Tell whether something in Home Assistant was caused by one of our runs."""

from homeassistant.core import Context

_REMEMBERED = 1000


class Footprints:
    """The contexts under which recent runs called services."""

    def __init__(self) -> None:
        self._triggers: dict[str, str] = {}

    def leave(self, context: Context, trigger_id: str) -> None:
        """Note that a trigger's run is about to act."""
        self._triggers[context.id] = trigger_id
        if len(self._triggers) > _REMEMBERED:
            del self._triggers[next(iter(self._triggers))]

    def whose(self, context: Context) -> str | None:
        """Return the trigger whose run caused this, itself or through an automation."""
        return self._triggers.get(context.id) or self._triggers.get(
            context.parent_id or ""
        )
