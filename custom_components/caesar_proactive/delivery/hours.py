"""Whose quiet hours hold for an address: its person's, or else the home's."""

from collections.abc import Mapping

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..util.clock import QuietHours
from .registrations import phones


class Hours:
    """Says until when an address is to be left in peace."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.of_home: QuietHours | None = None
        self.of_triggers: Mapping[str, QuietHours | None] = {}
        """By id. A trigger's file may have other hours than the home."""
        self.of_people: Mapping[str, QuietHours | None] = {}
        """By entity id. With None, that person has no quiet hours."""
        self._hass = hass

    def quiet_until(self, trigger_id: str, address: str) -> float:
        """Return the epoch at which its quiet hours end, or 0 outside them."""
        hours = self.of_triggers.get(trigger_id, self.of_home)
        if person := self._person_of(address):
            hours = self.of_people[person]
        until = hours.end(dt_util.utcnow()) if hours else None
        return until.timestamp() if until else 0

    def _person_of(self, address: str) -> str | None:
        """Return whose phone this is, if they have hours of their own."""
        phone = phones(self._hass).get(address) if self.of_people else None
        for person in filter(None, map(self._hass.states.get, self.of_people)):
            if phone and person.attributes.get("user_id") == phone.user_id:
                return person.entity_id
        return None
