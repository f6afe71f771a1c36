"""What a tool is, and what it is given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from homeassistant.core import HomeAssistant

from ..audit.bus import Trace
from ..delivery.outbox import Delivery, Outbox
from ..triggers.model import Trigger
from .home import Home

type Input = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Kit:
    """What every run's tools share."""

    hass: HomeAssistant
    config: Mapping[str, Any]
    home: Home
    outbox: Outbox


@dataclass(slots=True)
class Caller:
    """The run that a call belongs to, and what it has caused so far."""

    trigger: Trigger
    trace: Trace
    notified: dict[tuple[str, str], Delivery] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Tool:
    """One thing that the brain can ask for."""

    name: str
    usage: str
    """Its line in the system message. Every word is paid for on every run."""
    schema: Callable[[Input], Input]
    run: Callable[[Kit, Caller, Input], Awaitable[str]]
    """Returns text for the brain, or raises `ToolError`."""
    allowed_by_default: bool = False
    defaults: Callable[[Kit, Caller], Input] = lambda _kit, _caller: {}
    available: Callable[[Kit], bool] = lambda _kit: True
