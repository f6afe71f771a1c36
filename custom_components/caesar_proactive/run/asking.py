"""Ask the brain, and again if the failure may pass."""

import asyncio

from ..brains.base import Brain, Question, Reply
from ..errors import EndpointError, RunError

BACKOFF_SECONDS = (1.0, 4.0)
MAX_REPLY_BYTES = 256 * 1024


async def ask(brain: Brain, question: Question) -> Reply:
    """Return the brain's next turn, from at most three attempts."""
    pauses = list(BACKOFF_SECONDS)
    while True:
        try:
            reply = await brain.ask(question)
        except EndpointError as err:
            if not (err.transient and pauses):
                raise
            await asyncio.sleep(pauses.pop(0))
            continue
        if len(reply.text.encode(errors="replace")) > MAX_REPLY_BYTES:
            raise RunError("The brain's reply is over the limit of 256 KiB")
        return reply
