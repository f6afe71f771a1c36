"""The parts that every trigger's lane uses."""

from collections.abc import Mapping
from dataclasses import dataclass

from homeassistant.core import HomeAssistant

from ..agent.runner import Runner
from ..audit.bus import Audit
from ..gate import Gate
from ..sources.base import Source
from .budget import Budget
from .dispatcher import Dispatcher
from .endings import Endings
from .state import State


@dataclass(frozen=True, slots=True)
class Shared:
    """One of each."""

    hass: HomeAssistant
    audit: Audit
    state: State
    budget: Budget
    sources: Mapping[str, Source]
    dispatcher: Dispatcher
    gate: Gate
    runner: Runner
    endings: Endings
