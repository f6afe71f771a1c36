"""A model that is already set up in Home Assistant, as an AI Task entity."""

from collections.abc import Mapping
import secrets
from typing import Any, Final

from homeassistant.const import (
    ATTR_ENTITY_ID,
    ATTR_SUPPORTED_FEATURES,
    STATE_UNAVAILABLE,
)
from homeassistant.core import HomeAssistant

from ..const import AI_TASK, TITLE
from ..errors import EndpointError, RunError
from .base import Brain, Question, Reply, estimated

# Spelt out for the same reason as AI_TASK.
_GENERATE_DATA: Final = 1

CONF_AI_TASK_ENTITY_ID: Final = "ai_task_entity_id"

_PREFACE = (
    "Write the assistant's next turn of this conversation, and nothing else. "
    "Only a heading with the code {code} starts a turn."
)


class AiTask(Brain):
    """An AI Task entity. Its action takes no LLM API, so the model gets no HA tools."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self._hass = hass
        self._entity_id: str = config[CONF_AI_TASK_ENTITY_ID]

    async def check(self) -> None:
        """See that the entity is there and can write text."""
        if fault := self._fault():
            raise EndpointError(f"{self._entity_id} {fault}", "unusable_entity")

    async def ask(self, question: Question) -> Reply:
        """Return the next turn."""
        # Drawn after the data was written, so the data cannot pose as a turn.
        code = secrets.token_hex(4)
        turns = (f"[{m['role']} {code}]\n{m['content']}" for m in question.messages)
        cue = f"[assistant {code}]"
        text = await self._generate(
            "\n\n".join((_PREFACE.format(code=code), *turns, cue))
        )
        # A small model may repeat the cue, or go on to invent the turns that follow.
        own_turn = text.partition(f"[user {code}]")[0].replace(cue, "")
        usage = estimated(question, text)
        return Reply(own_turn, usage.input_tokens, usage.output_tokens)

    async def _generate(self, instructions: str) -> str:
        task = {"task_name": TITLE, "instructions": instructions}
        try:
            response = await self._hass.services.async_call(
                AI_TASK,
                "generate_data",
                {ATTR_ENTITY_ID: self._entity_id, **task},
                blocking=True,
                return_response=True,
            )
        except Exception as err:  # noqa: BLE001
            # Providers let their libraries' errors through, whose text can hold a key.
            fault = self._fault() or f"failed ({type(err).__name__})"
            raise EndpointError(
                f"{self._entity_id} {fault}", "cannot_connect"
            ) from None
        match response:
            case {"data": str(text)}:
                return text
        raise RunError(f"{self._entity_id} answered with no text")

    def _fault(self) -> str | None:
        if (state := self._hass.states.get(self._entity_id)) is None:
            return "does not exist"
        if state.state == STATE_UNAVAILABLE:
            return "is unavailable"
        if not state.attributes.get(ATTR_SUPPORTED_FEATURES, 0) & _GENERATE_DATA:
            return "cannot generate text"
        return None
