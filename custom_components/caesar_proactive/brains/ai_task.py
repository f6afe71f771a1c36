"""A model that is already set up in Home Assistant, as an AI Task entity."""

from collections.abc import Mapping
import json
import secrets
from typing import Any, Final

import voluptuous as vol

from homeassistant.const import ATTR_SUPPORTED_FEATURES, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant

from ..const import CONF_AI_TASK_ENTITY_ID, DOMAIN, TITLE
from ..errors import EndpointError
from ..util.words import say
from .base import OLLAMA_CONTEXT, Brain, Question, Reply, ReplySchema
from .dialects import decode

# Spelt out, since importing ai_task would load the voice stack into every home.
_GENERATE_DATA: Final = 1
_SUPPORT_ATTACHMENTS: Final = 2
_OBJECT_KEYS = ("target", "data")

_PREFACE = (
    "Write the assistant's next turn of this conversation, and nothing else. "
    "Only a heading with the code {code} starts a turn."
)


class AiTask(Brain):
    """An AI Task entity. It is given no LLM API, so the model gets no HA tools."""

    assumed_context = OLLAMA_CONTEXT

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
            "\n\n".join((_PREFACE.format(code=code), *turns, cue)), question
        )
        # A small model may repeat the cue, or go on to invent the turns that follow.
        return Reply(text.partition(f"[user {code}]")[0].replace(cue, ""))

    def name(self, model: str | None) -> str:
        """Return the entity's id; its own settings choose the model."""
        return self._entity_id

    def sees(self, model: str | None) -> bool:
        """Whether it takes attachments. Assume so while its features are unknown."""
        state = self._hass.states.get(self._entity_id)
        features = state.attributes.get(ATTR_SUPPORTED_FEATURES) if state else None
        return features is None or bool(features & _SUPPORT_ATTACHMENTS)

    async def _generate(self, instructions: str, question: Question) -> str:
        if fault := self._fault():
            raise EndpointError(f"{self._entity_id} {fault}", "cannot_connect")
        # Loaded, since its entity is there. Its action would put the whole prompt
        # on the bus, and so into the recorder.
        from homeassistant.components import ai_task

        attachments = [
            {"media_content_id": f"media-source://{DOMAIN}/{picture.token}"}
            for picture in question.pictures
        ]
        try:
            result = await ai_task.async_generate_data(
                self._hass,
                task_name=TITLE,
                entity_id=self._entity_id,
                instructions=instructions,
                structure=_structure(question.shape) if question.shape else None,
                attachments=attachments or None,
                context=question.context,
            )
        except Exception as err:  # noqa: BLE001
            # Providers let their libraries' errors through, or wrap them vaguely.
            texts = [str(error) for error in (err, err.__cause__) if error]
            said = ": ".join(dict.fromkeys(texts))
            raise EndpointError(
                say("task_failed", entity_id=self._entity_id),
                "cannot_connect",
                said=said,
            ) from None
        if isinstance(result.data, dict):
            return json.dumps(_cleaned(result.data), ensure_ascii=False)
        if not isinstance(result.data, str):
            raise EndpointError(
                say("task_no_text", entity_id=self._entity_id), "unusable_entity"
            )
        return result.data

    def _fault(self) -> str | None:
        if (state := self._hass.states.get(self._entity_id)) is None:
            return say("task_missing")
        if state.state == STATE_UNAVAILABLE:
            return say("task_unavailable")
        if not state.attributes.get(ATTR_SUPPORTED_FEATURES, 0) & _GENERATE_DATA:
            return say("task_cannot_write")
        return None


def _structure(shape: ReplySchema) -> vol.Schema | None:
    """Return a shape in a form that every provider takes, if it has one."""
    fields: dict[vol.Marker, Any] = {}
    for name, kind in shape.schema["properties"].items():
        marker = vol.Required if name in shape.schema["required"] else vol.Optional
        key = marker(name)
        match kind:
            case {"enum": options}:
                fields[key] = vol.In(options)
            case {"type": "string"}:
                fields[key] = str
            case {"type": "object"} if shape.free_keys:
                # OpenAI refuses free keys, and the tools read their values from text.
                fields[key] = {vol.Optional(one): str for one in shape.free_keys}
            case _:
                return None
    return vol.Schema(fields)


def _cleaned(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return an answer without nulls, and with the objects that it wrote as text."""
    cleaned: dict[str, Any] = {}
    for key, value in data.items():
        if isinstance(value, dict):
            cleaned[key] = _cleaned(value)
        elif key in _OBJECT_KEYS and isinstance(value, str):
            decoded = decode(value)
            cleaned[key] = decoded if isinstance(decoded, dict) else value
        elif value is not None:
            cleaned[key] = value
    return cleaned
