"""Turn the people whom a trigger names into the addresses of channels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from homeassistant.core import HomeAssistant, State

from ..audit.bus import Trace
from ..const import CONF_DEFAULT_RECIPIENTS, CONF_NTFY_TOPIC, HOME, NTFY, TITLE
from ..errors import EndpointError
from ..util.people import is_home, is_location_unknown
from ..util.words import say
from . import notify_targets
from .base import Channel, Notification, Sound
from .notifier import Notifier
from .ntfy import Ntfy
from .phone import Phone
from .registrations import MOBILE_APP, phones
from .sidebar import Sidebar

CHANNELS = (Ntfy, Phone, Sidebar, Notifier)
"""An address belongs to the first that serves it."""
_EVERY_PHONE = "notify.notify"
_SHOWN_OF_TOPIC = 11


class Recipients:
    """Knows who can be reached, and how."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self.default: list[str] = config.get(CONF_DEFAULT_RECIPIENTS, [])
        self.housemates: set[str] = set()
        """The phones of those who are no admins, as of the last `review`."""
        self._hass = hass
        self._topic = config.get(CONF_NTFY_TOPIC)
        self._channels = [channel(hass, config) for channel in CHANNELS]

    def close(self) -> None:
        """Stop whatever the channels still have to do."""
        for channel in self._channels:
            channel.close()

    async def review(self) -> None:
        """Look again at who is an admin."""
        users = await self._hass.auth.async_get_users()
        admins = {user.id for user in users if user.is_admin}
        self.housemates = {
            address
            for address, phone in phones(self._hass).items()
            if phone.user_id not in admins
        }

    @property
    def admins(self) -> list[str]:
        """The other phones."""
        return [one for one in phones(self._hass) if one not in self.housemates]

    def channel(self, address: str) -> Channel | None:
        """Return the way to an address."""
        return next((one for one in self._channels if one.serves(address)), None)

    def resolve_or_default(self, recipients: Collection[str]) -> list[str]:
        """Return the addresses of a trigger's recipients; with none, the default's."""
        return self.resolve(recipients or self.default)

    def resolve(self, recipients: Iterable[str]) -> list[str]:
        """Return their addresses. One who has none yet stands for themself."""
        found = (one for name in recipients for one in self._addresses(name) or [name])
        return list(dict.fromkeys(found))

    def possible(self, recipients: Collection[str]) -> list[str]:
        """Return the addresses that they can have, whoever is home."""
        everybody = phones(self._hass) if HOME in recipients else ()
        return self.resolve([*recipients, *everybody])

    def reach_somebody(self, recipients: Sequence[str]) -> bool:
        """Whether there are any, and each of them has an address."""
        known = self.known()
        return bool(recipients) and all(
            name.partition("/")[0] in known for name in recipients
        )

    async def send_test(self, recipients: Iterable[str]) -> None:
        """Send a test message at once, or raise `EndpointError`."""
        test = Notification("caesar-test", TITLE, say("test_message"), 3)
        for address in self.resolve(recipients):
            try:
                if channel := self.channel(address):
                    await channel.send(address, test, Trace(), Sound.ONCE)
            except EndpointError as err:
                raise EndpointError(f"{err}.", "test_failed") from err

    def known(self) -> list[str]:
        """Return each recipient that reaches somebody; a phone by all its names."""
        people = sorted(self._hass.states.async_entity_ids("person"))
        listed = (one for channel in self._channels for one in channel.addresses())
        names = [name for name in (*people, HOME, *listed) if self._addresses(name)]
        names += [name for phone in phones(self._hass).values() for name in phone.names]
        return list(dict.fromkeys(names))

    def choices(self) -> dict[str, str]:
        """Return those to offer, each with its name for people; a phone only once."""
        registered = phones(self._hass)
        aliases = {name for phone in registered.values() for name in phone.names}
        return {
            name: self.name(name)
            for name in self.known()
            if name in registered or name not in aliases
        }

    def name(self, recipient: str) -> str:
        """Return what to call a recipient. A topic is a secret, so only its start."""
        if recipient == HOME:
            return say("recipient_home")
        if recipient.startswith(NTFY):
            is_long = len(recipient) > _SHOWN_OF_TOPIC + 1
            return f"{recipient[:_SHOWN_OF_TOPIC]}…" if is_long else recipient
        if recipient.startswith("person."):
            person = self._hass.states.get(recipient)
            return person.name if person else recipient
        named = [one for one in phones(self._hass).values() if recipient in one.names]
        return ", ".join(phone.label for phone in named) or recipient

    def why_unreachable(self, recipient: str) -> str:
        """Return why a recipient has no channel."""
        if recipient.startswith("notify."):
            return say("notifier_missing", name=notify_targets.bare(recipient))
        return say("reaches_nobody", name=self.name(recipient))

    def _addresses(self, name: str) -> list[str]:
        if name == HOME:
            return self._at_home()
        if name.startswith("person."):
            return self._phones_of(filter(None, [self._hass.states.get(name)]))
        if name.startswith("notify."):
            return self._behind(name, groups=())
        return [NTFY if name == f"{NTFY}/{self._topic}" else name]

    def _behind(self, address: str, groups: tuple[str, ...]) -> list[str]:
        """Return a notifier's addresses. A group would hide who failed, so its own."""
        name = notify_targets.bare(address)
        target = notify_targets.find(self._hass, address)
        registered = phones(self._hass)
        named = [key for key, phone in registered.items() if name in phone.names]
        if not target:
            return named or [address]
        if target.integration == MOBILE_APP:
            return list(registered) if name == _EVERY_PHONE else named
        if target.integration != notify_targets.GROUP:
            return [address]
        if name in groups:
            return []
        members = notify_targets.members(self._hass, target)
        groups = (*groups, name)
        return [
            one
            for member in members
            if member not in groups
            for one in self._behind(member, groups) or [member]
        ]

    def _at_home(self) -> list[str]:
        people = self._hass.states.async_all("person")
        at_home = self._phones_of(one for one in people if is_home(one))
        if not at_home:
            return list(phones(self._hass))
        return at_home + self._phones_of(filter(is_location_unknown, people))

    def _phones_of(self, people: Iterable[State]) -> list[str]:
        users = {person.attributes.get("user_id") for person in people}
        return [key for key, one in phones(self._hass).items() if one.user_id in users]
