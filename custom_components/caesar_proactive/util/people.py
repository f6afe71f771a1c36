"""Where a person is, as Home Assistant's own zones count it."""

from homeassistant.const import STATE_HOME, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import State


def is_home(person: State) -> bool:
    """Whether they are at home. In a small zone inside it, their state is its name."""
    zones = person.attributes.get("in_zones") or ()
    return person.state == STATE_HOME or "zone.home" in zones


def is_lost(person: State) -> bool:
    """Whether their place is not known."""
    return person.state in (STATE_UNKNOWN, STATE_UNAVAILABLE)


def is_tracked(person: State) -> bool:
    """Whether their place can ever be known."""
    return not (is_lost(person) and person.attributes.get("device_trackers") == [])
