"""The channel to Home Assistant's own list of notifications."""

from homeassistant.components import persistent_notification

from ..audit.bus import Trace
from ..const import DOMAIN
from ..util import issues
from .base import Channel, Notification, Sound
from .notify_targets import PERSISTENT, bare


class Sidebar(Channel):
    """The list renders Markdown, and would fetch a picture that a message names."""

    can_clear = True
    confirms = True

    def serves(self, address: str) -> bool:
        """Whether it leads to that list."""
        return bare(address) == f"notify.{PERSISTENT}"

    def addresses(self) -> list[str]:
        """Return its one address."""
        return [f"notify.{PERSISTENT}"]

    async def send(
        self, address: str, notification: Notification, trace: Trace, sound: Sound
    ) -> None:
        """Put it on the list."""
        persistent_notification.async_create(
            self._hass,
            issues.as_text(notification.message),
            title=notification.title,
            notification_id=f"{DOMAIN}_sent_{notification.tag}",
        )

    async def clear(self, address: str, tag: str, trace: Trace) -> None:
        """Take it off the list."""
        persistent_notification.async_dismiss(self._hass, f"{DOMAIN}_sent_{tag}")
