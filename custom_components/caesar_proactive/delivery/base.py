"""A notification for any channel, and the contract of a channel."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from homeassistant.core import Context, HomeAssistant

from ..util.store import Format

QUOTA = "quota"
"""The key of an `EndpointError` that says that the day's messages are used up."""
# Ordinary messages leave this share of a day's quota to critical ones.
RESERVE = 1 / 5


@dataclass(frozen=True, slots=True)
class Button:
    """Gives an answer when it is tapped."""

    label: str
    path: str
    """What it answers, and how: `<kind>/<id>/<answer>`."""
    token: str
    for_admins: bool = False


@dataclass(frozen=True, slots=True)
class Notification:
    """What the phone shows. A later one with the same `tag` replaces it."""

    tag: str
    title: str
    message: str
    priority: int
    labels: Sequence[str] = ()
    buttons: Sequence[Button] = ()
    link: str | None = None
    """A whole URL, or a path of the panel."""
    picture: str | None = None
    """A path of Home Assistant's."""


NOTIFICATION = Format(
    Notification,
    *("tag", "title", "message", "priority", "labels", "link", "picture"),
    buttons=Format(Button, "label", "path", "token", "for_admins"),
)


class Channel(ABC):
    """One way to people. Sending and clearing raise `EndpointError` when they fail."""

    can_clear: ClassVar = True

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self._hass, self._config = hass, config

    @abstractmethod
    def serves(self, address: str) -> bool:
        """Whether such an address is its own."""

    @abstractmethod
    def addresses(self) -> Iterable[str]:
        """Return those that can be chosen now."""

    @abstractmethod
    async def send(
        self, address: str, notification: Notification, context: Context, *, again: bool
    ) -> str | None:
        """Send, and return the message's id if it has one.

        `again` means that it replaces one, and must be heard all the same.
        """

    async def clear(self, address: str, tag: str, context: Context) -> None:
        """Take a notification off the phone."""
        raise NotImplementedError

    def confirms(self, address: str) -> bool:
        """Whether a message that it takes is known to wait for its reader."""
        return True

    async def has_room(self, address: str) -> bool:
        """Whether an ordinary message leaves the day's reserve alone."""
        return True

    def renews_token(self, address: str) -> bool:
        """Whether a refusal at this address is cured by reauthentication."""
        return False
