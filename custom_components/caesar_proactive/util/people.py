"""Who a user is, and where a person is as Home Assistant's own zones count it."""

from homeassistant.auth.models import User
from homeassistant.const import STATE_HOME, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import Context, HomeAssistant, State


async def user_of(hass: HomeAssistant, context: Context) -> User | None:
    """Return who is behind a call or an event."""
    return await hass.auth.async_get_user(context.user_id) if context.user_id else None


def person_of(hass: HomeAssistant, user: User | None) -> State | None:
    """Return a user's person, if they have one."""
    for person in hass.states.async_all("person"):
        if user and person.attributes.get("user_id") == user.id:
            return person
    return None


def name_of(hass: HomeAssistant, user: User | None) -> str | None:
    """Return what the household calls a user: their person's name, if they have one."""
    if person := person_of(hass, user):
        return person.name
    return user.name if user else None


def is_home(person: State) -> bool:
    """Whether they are at home. In a small zone inside it, their state is its name."""
    zones = person.attributes.get("in_zones") or ()
    return person.state == STATE_HOME or "zone.home" in zones


def is_location_unknown(person: State) -> bool:
    """Whether their place is not known."""
    return person.state in (STATE_UNKNOWN, STATE_UNAVAILABLE)


def is_tracked(person: State) -> bool:
    """Whether their place can ever be known."""
    return not (
        is_location_unknown(person) and person.attributes.get("device_trackers") == []
    )
