"""Home Assistant's conditions in a home where a dry run's change has really happened.

They read the real states. So each test of a changed entity is answered here, and
its answer takes its place.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
import re
from typing import Any

from homeassistant.core import HomeAssistant, State
from homeassistant.exceptions import ConditionError
from homeassistant.helpers import condition, config_validation as cv

from ..sources import conditions
from ..sources.base import Occurrence
from ..util.people import is_home

_GROUP_KEYS = ("and", "or", "not", "conditions")
_READS_TRIGGER = re.compile(r"\btrigger[.\[]|'condition': 'trigger'")


class _UntestableError(Exception):
    """A condition needs what a dry run cannot make up."""


@dataclass(slots=True)
class Supposed:
    """The conditions that can be asked."""

    blocks: list[Any] = field(default_factory=list)
    is_partial: bool = False
    """Whether some had to be left out."""


def changed_states(hass: HomeAssistant, seen: Occurrence) -> dict[str, State]:
    """Return the states that would differ. A person who moves changes their zones."""
    new = seen.state("new_state")
    # An event entity's match is its type, and not its state.
    if not new or new.domain == "event":
        return {}
    new.last_changed = seen.since or seen.at
    changed = {new.entity_id: new}
    old = hass.states.get(new.entity_id)
    if not old or new.domain != "person":
        return changed
    for zone in hass.states.async_all("zone"):
        step = _is_in(new, zone) - _is_in(old, zone)
        if step and zone.state.isdecimal():
            count = str(max(int(zone.state) + step, 0))
            changed[zone.entity_id] = State(zone.entity_id, count, zone.attributes)
    return changed


def _is_in(person: State, zone: State) -> bool:
    if zone.entity_id == "zone.home":
        return is_home(person)
    zones = person.attributes.get("in_zones") or ()
    return person.state == zone.name or zone.entity_id in zones


async def suppose(
    hass: HomeAssistant,
    blocks: Sequence[Any],
    seen: Occurrence,
    changed: Mapping[str, State],
) -> Supposed:
    """Return the conditions as they are to be asked about a made-up occurrence."""
    found = Supposed()
    has_data = bool(seen.data) and "trigger" not in seen.cause
    for block in blocks:
        if _READS_TRIGGER.search(str(block)) and not has_data:
            found.is_partial = True
            continue
        try:
            found.blocks.append(await _answered(hass, block, changed))
        except _UntestableError, ConditionError:
            found.is_partial = True
    return found


async def _answered(
    hass: HomeAssistant, block: Any, changed: Mapping[str, State]
) -> Any:
    text = str(block)
    if not any(re.search(rf"\b{re.escape(one)}\b", text) for one in changed):
        return block
    if not isinstance(block, dict):
        raise _UntestableError
    if block.get("enabled") is False:
        return block
    if key := next((key for key in _GROUP_KEYS if key in block), None):
        parts = cv.ensure_list(block[key])
        return block | {key: [await _answered(hass, one, changed) for one in parts]}
    if block.get("condition") not in ("state", "numeric_state"):
        raise _UntestableError
    [test] = await conditions.validated(hass, [block])
    answers = [_holds(hass, test, changed.get(one, one)) for one in test["entity_id"]]
    holds = any(answers) if test.get("match") == "any" else all(answers)
    return {"condition": "template", "value_template": f"{{{{ {holds} }}}}"}


def _holds(hass: HomeAssistant, test: Mapping[str, Any], entity: State | str) -> bool:
    attribute = test.get("attribute")
    if test["condition"] == "state":
        return condition.state(hass, entity, test["state"], test.get("for"), attribute)
    return condition.async_numeric_state(
        hass,
        entity,
        below=test.get("below"),
        above=test.get("above"),
        value_template=test.get("value_template"),
        attribute=attribute,
    )
