"""A notification for any channel, and the contract of a channel."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

from homeassistant.core import HomeAssistant

from ..audit.bus import Trace
from ..util.store import Format

CALL_ANSWER = "do-"
"""Begins the answer of a button that makes a call. The call's key follows."""
REPLY_FIELD = "reply"
"""Begins the path of the button that opens a field for text."""
QUOTA = "quota"
"""The key of an `EndpointError` that says that the day's messages are used up."""
REFUSED = "refused"
"""The key of one that says that the service is up, but will not serve this address."""
# Ordinary messages leave this share of a day's quota to critical ones.
RESERVE = 1 / 5


class Sound(StrEnum):
    """Whether a notification is to be heard. Its priority says how loudly."""

    ONCE = "once"
    """It is new, though an earlier attempt may have arrived."""
    AGAIN = "again"
    """It replaces one, and must be heard all the same."""
    NONE = "none"
    """It only changes what is on the phone."""


@dataclass(frozen=True, slots=True)
class Button:
    """Gives an answer when it is tapped."""

    label: str
    path: str
    """What it answers, and how: `<kind>/<id>/<answer>`."""
    token: str
    for_admins: bool = False

    @property
    def acts(self) -> bool:
        """Whether it makes a call that the owner wrote."""
        return self.path.rpartition("/")[2].startswith(CALL_ANSWER)

    @property
    def takes_text(self) -> bool:
        """Whether it is the reply field."""
        return self.path.startswith(f"{REPLY_FIELD}/")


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
    """A whole URL, or a path inside Home Assistant."""
    picture: str | None = None
    """A path of Home Assistant's."""


NOTIFICATION = Format(
    Notification,
    *("tag", "title", "message", "priority", "labels", "link", "picture"),
    buttons=Format(Button, "label", "path", "token", "for_admins"),
)


class Channel(ABC):
    """One way to people. Sending and clearing raise `EndpointError` when they fail."""

    can_clear: ClassVar = False
    takes_replies: ClassVar = False
    confirms: ClassVar = False
    """Whether a message that it takes is known to wait for its reader."""
    counts_clears: ClassVar = False
    """Whether a clear uses up one of the day's messages."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self._hass = hass
        self._config = config

    @abstractmethod
    def serves(self, address: str) -> bool:
        """Whether such an address is its own."""

    @abstractmethod
    def addresses(self) -> Iterable[str]:
        """Return those that can be chosen now."""

    @abstractmethod
    async def send(
        self, address: str, notification: Notification, trace: Trace, sound: Sound
    ) -> str | None:
        """Send, and return the message's id if it has one."""

    async def clear(self, address: str, tag: str, trace: Trace) -> None:
        """Take a notification off the phone."""
        raise NotImplementedError

    async def has_room(self, address: str) -> bool:
        """Whether an ordinary message leaves the day's reserve alone."""
        return True

    def renews_token(self, address: str) -> bool:
        """Whether a refusal at this address is cured by reauthentication."""
        return False

    def close(self) -> None:  # noqa: B027
        """Stop whatever it still has to do."""
