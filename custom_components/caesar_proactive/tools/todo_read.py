"""Read the open items of the home's to-do lists."""

from typing import Any

import voluptuous as vol

from homeassistant.core import State

from ..errors import ToolError
from . import inputs
from .base import Caller, Input, Tool, ToolContext
from .home import Home
from .reading import ask, listing


def _lists(context: ToolContext, given: Input) -> list[State]:
    return context.home.of_domain("todo", given.get("entity_id"))


def _line(home: Home, item: dict[str, Any]) -> str:
    more = (
        f", {k} {home.quoted(item[k])}" for k in ("due", "description") if item.get(k)
    )
    return f"- {home.quoted(item.get('summary', ''))}{''.join(more)}"


async def _run(context: ToolContext, caller: Caller, given: Input) -> str:
    home, lists, lines, failures = context.home, _lists(context, given), [], []
    for state in lists:
        try:
            answer = await ask(
                context, caller, state, "get_items", status="needs_action"
            )
        except ToolError as err:
            failures.append(str(err))
            continue
        title = home.title(state.entity_id, state.attributes)
        lines.append(f"{title}, open items: {len(answer['items'])}")
        lines += [_line(home, item) for item in answer["items"]]
    if not lines:
        raise ToolError(" ".join(failures))
    return "\n".join([*failures, listing(lines, len(lines), "Name one list.")])


TODO_READ = Tool(
    "todo_read",
    '{"entity_id"}: open items',
    vol.Schema({vol.Optional("entity_id"): inputs.NAMES}),
    _run,
    available=lambda context: context.home.has_domain("todo"),
    reads=_lists,
    ahead=lambda _prompt, named: [
        {"entity_id": state.entity_id} for state in named if state.domain == "todo"
    ],
)
