"""Read the current state of entities."""

import voluptuous as vol

from . import inputs
from .base import Caller, Input, Kit, Tool

_DETAILED_UP_TO = 10


async def _run(kit: Kit, _caller: Caller, given: Input) -> str:
    states = kit.home.require(given["entity_id"])
    details = len(states) <= _DETAILED_UP_TO
    lines = [kit.home.line(state, details=details) for state in states]
    return "\n".join(lines) or "No entity matches."


STATE = Tool(
    "state",
    '{"entity_id": id, list or glob}: current states',
    vol.Schema({vol.Required("entity_id"): inputs.ENTITY_IDS}),
    _run,
    reads=lambda kit, given: [
        s.entity_id for s in kit.home.require(given["entity_id"])
    ],
)
