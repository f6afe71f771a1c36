"""What the reading tools share: asking an entity, and keeping a list in bounds."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
import logging
from typing import Any, cast

import voluptuous as vol

from homeassistant.const import ATTR_ENTITY_ID, STATE_UNAVAILABLE
from homeassistant.core import State
from homeassistant.exceptions import HomeAssistantError

from ..errors import ToolError
from ..util.text import quote
from .base import Caller, ToolContext
from .home import Home
from .inputs import number

_LOGGER = logging.getLogger(__name__)

# Under the gate's own limit, which would cut in the middle of a line.
_MAX_BYTES = 15 * 1024
_MAX_GROUPS = 6
_AT_REST = ("off", "closed", "locked", "idle", "docked", "numbers")


async def ask(
    context: ToolContext, caller: Caller, state: State, service: str, **data: Any
) -> dict[str, Any]:
    """Return an entity's answer to one of its domain's read-only services."""
    entity_id = state.entity_id
    if state.state == STATE_UNAVAILABLE:
        raise ToolError(f"{entity_id} is unavailable.")
    try:
        response = await context.hass.services.async_call(
            state.domain,
            service,
            {ATTR_ENTITY_ID: entity_id, **data},
            blocking=True,
            context=caller.trace.context,
            return_response=True,
        )
        return cast("dict[str, dict[str, Any]]", response)[entity_id]
    except (HomeAssistantError, vol.Invalid) as err:
        reason = quote(context.home.error(err))
        raise ToolError(f"{entity_id} failed: {reason}") from err
    except Exception as err:
        _LOGGER.exception("Reading %s failed", entity_id)
        raise ToolError(f"{entity_id} failed unexpectedly.") from err


def unusual_first(states: Sequence[State]) -> list[State]:
    """Order a list that will be cut: what is not at rest, and what is rare, leads."""
    counts = Counter(map(_group, states))
    return sorted(states, key=lambda s: (_group(s) in _AT_REST, counts[_group(s)]))


def counted(home: Home, states: Sequence[State]) -> str:
    """Sum up the entities that a list leaves out."""
    counts = Counter(map(_group, states)).most_common(_MAX_GROUPS)
    return ", ".join(f"{count} {home.quoted(group)}" for group, count in counts)


def _group(state: State) -> str:
    return state.state if number(state.state) is None else "numbers"


def listing(
    lines: Iterable[str], count: int, advice: str | Callable[[int], str]
) -> str:
    """Return as many of `count` lines as fit, and say how many did not.

    `advice` follows a cut. As a function, it is given the number of lines kept.
    """
    kept: list[str] = []
    size = 0
    for line in lines:
        size += len(line.encode(errors="replace")) + 1
        if size > _MAX_BYTES:
            more = advice if isinstance(advice, str) else advice(len(kept))
            kept.append(f"The list was cut: {count - len(kept)} more. {more}")
            break
        kept.append(line)
    return "\n".join(kept)
