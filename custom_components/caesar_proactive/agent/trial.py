"""One real question, which shows what a free test cannot: that a model answers."""

import asyncio

from ..brains import failures
from ..brains.base import Brain, Question, ReplySchema
from ..brains.reply import NOTIFY, read
from ..errors import EndpointError
from ..util.words import say
from . import prompt

_SECONDS = 120
_TASK = 'Task: This is a test. Reply {"check": "test", "tool": "none"}.'


async def async_try(brain: Brain) -> None:
    """Raise `EndpointError` unless the model gives a reply that can be read."""
    question = Question(
        [{"role": "user", "content": _TASK}],
        None,
        ReplySchema(prompt.schema([NOTIFY]), ["message"]),
    )
    try:
        async with asyncio.timeout(_SECONDS):
            reading = read((await brain.ask(question)).text)
    except TimeoutError:
        fault = say("trial_slow", seconds=_SECONDS)
    except EndpointError as err:
        fault = str(failures.to_model_error(err, hides_reasons=brain.hides_reasons))
    else:
        if reading.declined or reading.calls:
            return
        fault = say("trial_no_json")
    raise EndpointError(fault, "test_failed")
