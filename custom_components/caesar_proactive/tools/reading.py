"""What the reading tools share: asking an entity, and keeping a list in bounds."""

from collections.abc import Iterable
import logging
from typing import Any, cast

import voluptuous as vol

from homeassistant.const import ATTR_ENTITY_ID, STATE_UNAVAILABLE
from homeassistant.core import State
from homeassistant.exceptions import HomeAssistantError

from ..errors import ToolError
from .base import RunContext, ToolContext

_LOGGER = logging.getLogger(__name__)

# Under the gate's own limit, which would cut in the middle of a line.
_MAX_BYTES = 15 * 1024


async def ask(
    context: ToolContext, run: RunContext, state: State, service: str, **data: Any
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
            context=run.trace.context,
            return_response=True,
        )
        return cast("dict[str, dict[str, Any]]", response)[entity_id]
    except (HomeAssistantError, vol.Invalid) as err:
        raise ToolError(f"{entity_id} failed: {context.home.quoted(err)}") from err
    except Exception as err:
        _LOGGER.exception("Reading %s failed", entity_id)
        raise ToolError(f"{entity_id} failed unexpectedly.") from err


def listing(lines: Iterable[str], count: int, advice: str) -> str:
    """Return as many of `count` lines as fit, and say how many did not."""
    kept: list[str] = []
    size = 0
    for line in lines:
        size += len(line.encode(errors="replace")) + 1
        if size > _MAX_BYTES:
            kept.append(f"The list was cut: {count - len(kept)} more. {advice}")
            break
        kept.append(line)
    return "\n".join(kept)
