"""Turn the people whom a trigger names into the addresses of channels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from homeassistant.const import STATE_HOME, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import Context, HomeAssistant, State

from ..const import CONF_DEFAULT_RECIPIENTS, CONF_NTFY_TOPIC, HOME, NTFY, TITLE
from ..errors import EndpointError
from ..util.words import say
from .base import Channel, Notification
from .notifier import Notifier
from .ntfy import Ntfy
from .phone import Phone, phones

CHANNELS = (Phone, Ntfy, Notifier)
"""An address belongs to the first that serves it."""


class Recipients:
    """Knows who can be reached, and how."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self.default: list[str] = config.get(CONF_DEFAULT_RECIPIENTS, [])
        self._hass = hass
        self._topic = config.get(CONF_NTFY_TOPIC)
        self._channels = [channel(hass, config) for channel in CHANNELS]

    def channel(self, address: str) -> Channel | None:
        """Return the way to an address."""
        return next((one for one in self._channels if one.serves(address)), None)

    def resolve(self, recipients: Iterable[str]) -> list[str]:
        """Return their addresses. One who has none yet stands for themself."""
        found = (one for name in recipients for one in self._addresses(name) or [name])
        return list(dict.fromkeys(found))

    def reach_somebody(self, recipients: Sequence[str]) -> bool:
        """Whether there are any, and each of them has an address."""
        known = self.choices()
        return bool(recipients) and all(
            r.partition("/")[0] in known for r in recipients
        )

    async def send_test(self, recipients: Iterable[str]) -> None:
        """Send a test message at once, or raise `EndpointError`."""
        test = Notification("caesar-test", TITLE, say("test_message"), 3)
        for address in self.resolve(recipients):
            try:
                if channel := self.channel(address):
                    await channel.send(address, test, Context(), again=False)
            except EndpointError as err:
                raise EndpointError(f"{err}.", "test_failed") from err

    def choices(self) -> dict[str, str]:
        """Return each recipient that reaches somebody, with its name for people."""
        people = self._hass.states.async_entity_ids("person")
        names = [*filter(self._addresses, (*sorted(people), HOME))]
        names += [one for channel in self._channels for one in channel.addresses()]
        return {name: self.name(name) for name in names}

    def name(self, recipient: str) -> str:
        """Return what to call a recipient. A topic is a secret, so only its start."""
        if recipient == HOME:
            return say("recipient_home")
        if phone := phones(self._hass).get(recipient):
            return phone.name
        if recipient.startswith("person.") and (
            one := self._hass.states.get(recipient)
        ):
            return one.name
        is_long_topic = recipient.startswith(NTFY) and len(recipient) > 12
        return f"{recipient[:11]}…" if is_long_topic else recipient

    def _addresses(self, name: str) -> list[str]:
        states = self._hass.states
        if name.startswith("person."):
            return self._phones_of(filter(None, [states.get(name)]))
        if name != HOME:
            return [NTFY if name == f"{NTFY}/{self._topic}" else name]
        people = states.async_all("person")
        if not (at_home := self._phones_of(p for p in people if p.state == STATE_HOME)):
            return list(phones(self._hass))
        unknown = (p for p in people if p.state in (STATE_UNKNOWN, STATE_UNAVAILABLE))
        return at_home + self._phones_of(unknown)

    def _phones_of(self, people: Iterable[State]) -> list[str]:
        users = {person.attributes.get("user_id") for person in people}
        return [key for key, one in phones(self._hass).items() if one.user_id in users]
