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
    line = f"- {home.quoted(item.get('summary', ''))}"
    for key in ("due", "description"):
        if item.get(key):
            line += f", {key} {home.quoted(item[key])}"
    return line


async def _run(context: ToolContext, caller: Caller, given: Input) -> str:
    home = context.home
    lines = []
    failures = []
    for state in _lists(context, given):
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
    name="todo_read",
    usage='{"entity_id"}: open items',
    schema=vol.Schema({vol.Optional("entity_id"): inputs.NAMES}),
    run=_run,
    available=lambda context: context.home.has_domain("todo"),
    reads=_lists,
    prefetch=lambda _prompt, named: [
        {"entity_id": state.entity_id} for state in named if state.domain == "todo"
    ],
)
