"""What set-up, reconfigure and the options share: a form, and the model's forms."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import Any

import voluptuous as vol

from homeassistant.config_entries import ConfigEntryBaseFlow, ConfigFlowResult
from homeassistant.const import CONF_MODEL
from homeassistant.helpers.selector import SelectSelector

from .. import const
from ..agent.trial import async_try
from ..brains import create_brain
from ..brains.base import Brain
from ..config import forms
from ..config.forms import Answers, Form
from ..errors import EndpointError

type Check = Callable[[Answers], Awaitable[None]]


class BrainSteps(ConfigEntryBaseFlow, ABC):
    """Asks for a model and tests it: the first in set-up, the fallback in options."""

    _last_steps: Collection[str]

    def __init__(self) -> None:
        self._data: Answers = {}
        """The answers that were accepted."""
        self._suggested: Answers = {}
        """What the next form is filled in with."""
        self._saved: Mapping[str, Any] = {}
        """The answers in use. What still equals them is not tested again."""
        self._withheld: set[str] = set()
        """The token fields that were emptied because the address changed."""
        self._errors: dict[str, str] = {}
        self._reason = ""
        self._models: Sequence[str] = ()
        self._model_warned: Mapping[str, Any] = {}
        """Answers that get no warning of an unlisted model: saved, or warned of."""

    async def async_step_caesar(self, user_input: Answers | None) -> ConfigFlowResult:
        """Ask for a CAESAR server."""
        return await self._ask_for_brain("caesar", user_input)

    async def async_step_openai(self, user_input: Answers | None) -> ConfigFlowResult:
        """Ask for an OpenAI-compatible server."""
        return await self._ask_for_brain("openai", user_input)

    async def async_step_ai_task(self, user_input: Answers | None) -> ConfigFlowResult:
        """Ask for an AI Task entity, or say how to get one."""
        is_in_use = const.CONF_AI_TASK_ENTITY_ID in self._saved
        if not (is_in_use or self.hass.states.async_entity_ids_count(const.AI_TASK)):
            return self.async_abort(reason="no_ai_task")
        return await self._ask_for_brain("ai_task", user_input)

    @abstractmethod
    async def _after_brain(self) -> ConfigFlowResult:
        """Go on, with the model's answers in `_data`."""

    def _start_from(self, saved: Mapping[str, Any]) -> None:
        self._saved = saved
        self._suggested = dict(saved)
        self._model_warned = saved

    async def _ask_for_brain(
        self, kind: str, user_input: Answers | None
    ) -> ConfigFlowResult:
        form = forms.BRAIN_FORMS[kind]
        self._data = {const.CONF_BRAIN: kind}
        if self._suggested.get(const.CONF_BRAIN) != kind:
            # One brain's token must not be sent to another by oversight.
            self._suggested = forms.without(self._suggested, form)
        if await self._accept(form, user_input, self._check_brain):
            self._data.pop(forms.TEST_CALL, None)
            return await self._after_brain()
        if self._models:
            choice = SelectSelector({"options": [*self._models], "custom_value": True})
            form = form | {vol.Optional(CONF_MODEL): choice}
        return self._show(kind, form)

    async def _check_brain(self, data: Answers) -> None:
        """Test the model's answers, and add its name if the server has only one."""
        brain = create_brain(self.hass, data)
        is_changed = forms.differ(self._saved, data, forms.BRAIN_SETTINGS)
        must_answer = is_changed or data.get(forms.TEST_CALL)
        try:
            if must_answer:
                await brain.check()
            if name := await brain.choose_model():
                data[CONF_MODEL] = name
        except EndpointError as err:
            if must_answer or err.key == "model_required":
                raise
        finally:
            self._models = brain.models
        self._warn_of_unlisted_model(brain, data)
        if data.get(forms.TEST_CALL):
            await async_try(brain)

    def _warn_of_unlisted_model(self, brain: Brain, data: Answers) -> None:
        """Refuse an unlisted name once: a server may know more than it lists."""
        is_new = forms.differ(
            self._model_warned, data, (const.CONF_BRAIN_URL, CONF_MODEL)
        )
        if is_new and (doubt := brain.doubt_about_model()):
            self._model_warned = data
            raise EndpointError(doubt, "unknown_model")

    async def _accept(
        self, form: Form, user_input: Answers | None, check: Check
    ) -> bool:
        """Keep a form's answers if they are sound and pass the check."""
        if user_input is None:
            return False
        answers = forms.tidy(form, user_input)
        self._suggested = forms.without(self._suggested, form) | answers
        moved_token = forms.moved_token(self._saved, answers)
        # Once the field has been emptied, whatever comes in it is meant for this host.
        if moved_token and moved_token not in self._withheld:
            self._withheld.add(moved_token)
            del self._suggested[moved_token]
            self._errors = {moved_token: "token_of_other_host"}
            return False
        data = forms.without(self._data, form) | answers
        rules = forms.BRAIN_RULES.get(data[const.CONF_BRAIN], ()) + forms.RULES
        self._errors = forms.broken(rules, answers)
        if self._errors:
            return False
        try:
            await check(data)
        except EndpointError as err:
            self._errors = {"base": err.key}
            self._reason = str(err)
            return False
        self._data = data
        return True

    def _show(self, step_id: str, form: Form) -> ConfigFlowResult:
        schema = self.add_suggested_values_to_schema(vol.Schema(form), self._suggested)
        return self.async_show_form(
            step_id=step_id,
            data_schema=schema,
            errors=self._errors,
            description_placeholders={"reason": self._reason},
            last_step=step_id in self._last_steps,
        )
