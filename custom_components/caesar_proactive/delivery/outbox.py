"""Send allowed notifications, and audit each attempt."""

from dataclasses import dataclass

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from ..audit.bus import Audit, Trace
from ..errors import EndpointError
from .ntfy import Notification, Ntfy


@dataclass(frozen=True, slots=True)
class Delivery:
    """How the first attempt went."""

    delivered: bool
    id: str | None = None


class Outbox:
    """The way to the phone."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry, audit: Audit) -> None:
        self._hass = hass
        self._entry = entry
        self._audit = audit
        self._ntfy = Ntfy(hass, entry.data)

    async def send(self, notification: Notification, trace: Trace) -> Delivery:
        """Try once; raise `EndpointError` if ntfy refuses for good."""
        shown = {
            "title": notification.title,
            "message": notification.message,
            "priority": notification.priority,
        }
        try:
            ntfy_id = await self._ntfy.publish(notification)
        except EndpointError as err:
            self._audit.write("notify.failed", trace, **shown, error=str(err))
            if err.refused_credential:
                self._entry.async_start_reauth(self._hass)
            if not err.transient:
                raise
            return Delivery(delivered=False)
        self._audit.write("notify.called", trace, **shown, id=ntfy_id)
        return Delivery(delivered=True, id=ntfy_id)
