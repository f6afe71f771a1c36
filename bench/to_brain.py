"""Time a change of state to its request at the brain, beside `rest_command`."""

import asyncio
from functools import partial
import json
import time

from testbed.brain import Messages

from .home import Home, bare_home, set_up
from .sides import (
    SENSOR,
    add_automations,
    add_triggers,
    in_turns,
    leak,
    on_state,
    report,
    servers,
    settle,
    trigger,
)
from .size import sized

ROUNDS = sized(200, tiny=2)
_EVENT = (
    "Now: {{ now().strftime('%A %Y-%m-%d %H:%M') }}\n"
    "Event (data): {{ trigger.to_state.name }} changed "
    "from {{ trigger.from_state.state }} to {{ trigger.to_state.state }}"
)


async def run() -> None:
    """Print the time until the brain has read the request."""
    arrivals: asyncio.Queue[float] = asyncio.Queue()

    def note(_messages: Messages) -> str:
        arrivals.put_nowait(time.monotonic())
        return '{"tool": "none"}'

    async def measure(home: Home) -> float:
        start = await home.do(leak)
        arrival = await asyncio.wait_for(arrivals.get(), 10)
        await home.do(settle)
        return (arrival - start) * 1000

    async with servers() as (brain, ntfy), bare_home() as ours, bare_home() as theirs:
        brain.default = note
        triggers = [trigger("leak", entity_id=SENSOR, to="on")]
        await ours.do(add_triggers, brain.url, ntfy.url, triggers)
        await measure(ours)
        # The automation sends the same preamble, and words the event by template.
        preamble = json.dumps(brain.requests[0]["messages"][:-1])[1:-1]
        last = '{"role": "user", "content": {{ told | to_json }} }'
        command = {
            "url": f"{brain.url}/v1/chat",
            "method": "post",
            "content_type": "application/json",
            "payload": f'{{"messages": [{preamble}, {last}]}}',
        }
        await theirs.do(set_up, "rest_command", {"ask": command})
        told = f"{_EVENT}\n\nTask: {triggers[0]['prompt']}"
        action = {"action": "rest_command.ask", "data": {"told": told}}
        await theirs.do(add_automations, [on_state(SENSOR, action)])
        await measure(theirs)
        sides = (partial(measure, home) for home in (ours, theirs))
        mine, other = await in_turns(ROUNDS, *sides)
    report("state change to the brain", "ms", mine, other, 1.1)
