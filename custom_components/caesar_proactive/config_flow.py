"""Set-up and reconfigure: a model or none, and then who is told."""

import secrets
from typing import cast

from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigFlowResult,
)
from homeassistant.core import callback

from . import const
from .brains import has_model
from .config import forms
from .config.forms import Answers
from .delivery.ntfy import Ntfy
from .delivery.recipients import Recipients
from .delivery.registrations import phones
from .errors import EndpointError
from .flows.options import CaesarOptionsFlow
from .flows.reauth import ReauthSteps
from .flows.steps import BrainSteps
from .util.words import set_home_language

_RECIPIENTS = const.CONF_DEFAULT_RECIPIENTS


class CaesarConfigFlow(BrainSteps, ReauthSteps, domain=const.DOMAIN):
    """Asks for a model and for recipients, and tests what is new."""

    _last_steps = ("ntfy",)
    _is_old_ntfy = False

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> CaesarOptionsFlow:
        """Return the options flow."""
        return CaesarOptionsFlow()

    async def async_step_user(self, _: Answers | None = None) -> ConfigFlowResult:
        """Offer the kinds of model, the easiest first."""
        set_home_language(self.hass.config.language)
        kinds = ["openai", "caesar", const.NO_BRAIN]
        has_ai_task = self.hass.states.async_entity_ids_count(const.AI_TASK) > 0
        kinds.insert(0 if has_ai_task else 1, "ai_task")
        return self.async_show_menu(step_id="user", menu_options=kinds)

    async def async_step_none(self, _: Answers | None) -> ConfigFlowResult:
        """Go on without a model."""
        self._data = {const.CONF_BRAIN: const.NO_BRAIN}
        return await self._after_brain()

    async def async_step_reconfigure(self, _: Answers | None) -> ConfigFlowResult:
        """Go through the set-up again, starting from the present answers."""
        self._start_from(self._get_reconfigure_entry().data)
        return await self.async_step_user()

    async def async_step_ntfy(self, user_input: Answers | None) -> ConfigFlowResult:
        """Ask who is told, by the companion app or by ntfy, and finish."""
        choices = Recipients(self.hass, {}).choices()
        form = forms.recipients_field(choices) | forms.NTFY_FORM
        if not await self._accept(form, user_input, self._check_recipients):
            if self._errors.get("base") == "no_recipient" and not phones(self.hass):
                self._errors = {const.CONF_NTFY_TOPIC: "invalid_topic"}
            return self._show("ntfy", form)
        return self._finish()

    def _finish(self) -> ConfigFlowResult:
        """Create or update the entry. The recipients go into its options."""
        data = self._data
        options: Answers = {_RECIPIENTS: self._recipients(data)}
        unused = () if const.CONF_NTFY_TOPIC in data else forms.NTFY_SETTINGS
        for key in (_RECIPIENTS, forms.TEST_MESSAGE, *unused):
            data.pop(key, None)
        if self.source == SOURCE_RECONFIGURE:
            entry = self._get_reconfigure_entry()
            options = {**entry.options, **options}
            if not has_model(data):
                options.pop(const.CONF_FALLBACK_BRAIN, None)
            return self.async_update_reload_and_abort(entry, data=data, options=options)
        return self.async_create_entry(
            title=const.TITLE,
            data=data,
            options=options,
            description="old_ntfy" if self._is_old_ntfy else None,
            description_placeholders={"panel": f"/{const.PANEL_PATH}"},
        )

    async def _after_brain(self) -> ConfigFlowResult:
        if self.source == SOURCE_RECONFIGURE:
            saved = self._saved_recipients()
            self._suggested[_RECIPIENTS] = [one for one in saved if one != const.NTFY]
        elif found := phones(self.hass):
            self._suggested |= {_RECIPIENTS: list(found), forms.TEST_MESSAGE: True}
        else:
            self._suggested[const.CONF_NTFY_TOPIC] = f"caesar-{secrets.token_hex(12)}"
        return await self.async_step_ntfy(None)

    def _saved_recipients(self) -> list[str]:
        if self.source != SOURCE_RECONFIGURE:
            return []
        options = const.DEFAULT_OPTIONS | self._get_reconfigure_entry().options
        return cast("list[str]", options[_RECIPIENTS])

    def _recipients(self, data: Answers) -> list[str]:
        """Return those who were chosen, and ntfy unless it was left out on purpose."""
        chosen = [one for one in data.get(_RECIPIENTS, ()) if one != const.NTFY]
        if const.CONF_NTFY_TOPIC not in data:
            return chosen
        had_topic = const.CONF_NTFY_TOPIC in self._saved
        was_left_out = had_topic and const.NTFY not in self._saved_recipients()
        if chosen and was_left_out:
            return chosen
        return [*chosen, const.NTFY]

    async def _check_recipients(self, data: Answers) -> None:
        recipients = Recipients(self.hass, data)
        chosen = self._recipients(data)
        is_ntfy_changed = forms.differ(self._saved, data, forms.NTFY_SETTINGS)
        has_topic = const.CONF_NTFY_TOPIC in data
        lost_topic = const.CONF_NTFY_TOPIC in self._saved and not has_topic
        is_changed = set(chosen) != set(self._saved_recipients())
        must_check = lost_topic or is_changed or not chosen
        if must_check and not recipients.reach_somebody(chosen):
            raise EndpointError("", "no_recipient")
        if has_topic and is_ntfy_changed:
            self._is_old_ntfy = not await Ntfy(self.hass, data).check()
        if data.get(forms.TEST_MESSAGE):
            await recipients.send_test(chosen)
