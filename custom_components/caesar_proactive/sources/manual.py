"""A trigger that only the `fire` action starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..config import fields
from ..config.naming import Naming
from ..util.text import plain
from ..util.words import say
from .base import MANUAL, Inlet, Occurrence, Source


@dataclass(frozen=True)
class Manual(Source):
    """Listens to nothing. `fire` is its event, so its tests and cooldown apply."""

    kind = MANUAL
    keys: ClassVar = {"manual": fields.boolean}
    needs = ("manual",)
    fire_is_event = True

    @classmethod
    def build(cls, values: dict[str, Any]) -> Self | None:
        """Return it, unless the key says false."""
        return cls() if values["manual"] else None

    async def attach(self, inlet: Inlet) -> None:
        """Do nothing."""

    def summary(self) -> dict[str, Any]:
        """Return its one key."""
        return {"manual": True}

    def describe(self, naming: Naming) -> str:
        """Say who starts it."""
        return say("when_manual")

    def sample(self, hass: HomeAssistant, given: Mapping[str, Any]) -> Occurrence:
        """Return what `fire` hands over with a `body`."""
        cause = {"source_kind": MANUAL, "is_event": True}
        return Occurrence(dt_util.utcnow(), cause, plain(given.get("body")))
