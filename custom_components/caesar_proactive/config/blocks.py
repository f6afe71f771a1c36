"""Blocks in the language of automations: what they name, and what HA says of them."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
import re
from typing import Any

import voluptuous as vol

from homeassistant.core import valid_entity_id
from homeassistant.exceptions import HomeAssistantError

from ..util.text import truncate
from ..util.words import say
from . import fields
from .fields import Mistake
from .names import Kind, Name

type Path = list[str | int]

BLOCKS = fields.many(fields.typed)
_KIND_BY_KEY: dict[str, Kind] = {
    "entity_id": "entity",
    "zone": "entity",
    "at": "entity",
    "above": "entity",
    "below": "entity",
    "after": "entity",
    "before": "entity",
    "area_id": "area_id",
    "floor_id": "floor_id",
    "label_id": "label_id",
}
_ID = re.compile(r"[a-z]\w*\.\w+")
_IN_TEMPLATE = re.compile(
    r"""\b(?:states|is_state|state_attr|is_state_attr|has_value)\(\s*["'](\w+\.\w+)["']"""
    # What is joined to more is only the start of an id.
    r"\s*[,)]"
)


async def validated(
    blocks: Sequence[Any], key: str, validate: Callable[[Any], Awaitable[list[Any]]]
) -> list[Any]:
    """Return blocks as Home Assistant will use them, or raise `Mistake`."""
    found = []
    for index, block in enumerate(blocks):
        try:
            found += await validate(block)
        except (vol.Invalid, HomeAssistantError, TypeError) as err:
            inner = [step for step in getattr(err, "path", ()) if isinstance(step, str)]
            reason = truncate(str(err).partition(" @ data")[0].rstrip("."), 200)
            text = say("block_refused", key=key, number=index + 1, reason=reason)
            if inner and reason.startswith("required key not provided"):
                name = inner[-1]
                text = say("block_incomplete", key=key, number=index + 1, name=name)
            raise Mistake(text, [key, index, *inner]) from None
    return found


def names_in(value: Any, path: Path) -> Iterator[tuple[Path, Name]]:
    """Yield what some blocks name of the home. HA accepts any id, there or not."""
    if isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from names_in(item, [*path, index])
    elif isinstance(value, dict) and value.get("enabled") is not False:
        for key, item in value.items():
            yield from names_in(item, [*path, key])
        yield from _states(value, path)
    elif isinstance(value, str):
        yield from ((path, name) for name in _names_in_text(value, path))


def _names_in_text(text: str, path: Path) -> list[Name]:
    key = next(step for step in reversed(path) if isinstance(step, str))
    kind = _KIND_BY_KEY.get(key)
    if "{" in text:
        return [Name("entity", one) for one in _IN_TEMPLATE.findall(text)]
    if kind == "entity":
        return [Name("entity", one) for one in _entity_ids(text)]
    return [Name(kind, text)] if kind else []


def _entity_ids(value: Any) -> tuple[str, ...]:
    texts = value if isinstance(value, list) else str(value).split(",")
    ids = (str(one).strip().lower() for one in texts)
    return tuple(one for one in ids if _ID.fullmatch(one))


def _states(block: dict[str, Any], path: Path) -> Iterator[tuple[Path, Name]]:
    """Yield the states that a state trigger or condition looks for."""
    kinds = (block.get(key) for key in ("trigger", "platform", "condition"))
    among = _entity_ids(block.get("entity_id"))
    if "state" not in kinds or not among or "attribute" in block:
        return
    for key in ("to", "from", "state"):
        given = block.get(key)
        values = given if isinstance(given, list) else [given]
        for value in values:
            if isinstance(value, str) and not valid_entity_id(value):
                yield [*path, key], Name("exact_state", value, among)
