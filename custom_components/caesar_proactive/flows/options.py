"""The options, and after them the fallback model's form."""

import voluptuous as vol

from homeassistant.config_entries import ConfigFlowResult, OptionsFlowWithReload

from .. import const
from ..brains import BRAINS, has_model
from ..config import forms
from ..config.forms import Answers
from ..delivery.recipients import Recipients
from .steps import BrainSteps

_RECIPIENTS = const.CONF_DEFAULT_RECIPIENTS


class CaesarOptionsFlow(BrainSteps, OptionsFlowWithReload):
    """Asks for the options, and then for the fallback model if one is chosen."""

    _last_steps = BRAINS
    _options: Answers

    async def async_step_init(self, user_input: Answers | None) -> ConfigFlowResult:
        """Show the options, and save them if they are sound."""
        errors = {}
        recipients = Recipients(self.hass, self.config_entry.data)
        form = forms.recipients_field(recipients.choices()) | forms.OPTIONS_FORM
        if not has_model(self.config_entry.data):
            del form[const.CONF_FALLBACK_BRAIN]
        saved: Answers = {**const.DEFAULT_OPTIONS, **self.config_entry.options}
        fallback: Answers = saved.pop(const.CONF_FALLBACK_BRAIN, {})
        if user_input is not None:
            options = forms.tidy(form, user_input)
            options.setdefault(_RECIPIENTS, saved[_RECIPIENTS])
            options[const.CONF_FOLDER] = forms.subfolder(
                self.hass.config.config_dir, options[const.CONF_FOLDER]
            )
            errors = self._validate(options, saved, recipients)
            if not errors:
                return await self._after_options(options, fallback)
        if fallback:
            saved[const.CONF_FALLBACK_BRAIN] = fallback[const.CONF_BRAIN]
        form |= forms.fallback_field(recipients.choices())
        schema = self.add_suggested_values_to_schema(
            vol.Schema(form), user_input or saved
        )
        return self.async_show_form(step_id="init", data_schema=schema, errors=errors)

    def _validate(
        self, options: Answers, saved: Answers, recipients: Recipients
    ) -> dict[str, str]:
        """Return the errors, of changed fields only: a phone may be away a while."""
        changed = {key: one for key, one in options.items() if one != saved.get(key)}
        notifier = changed.get(const.CONF_FALLBACK_NOTIFY)
        chosen = changed.get(_RECIPIENTS)
        searxng = changed.get(const.CONF_SEARXNG_URL)
        heartbeat = changed.get(const.CONF_HEARTBEAT_URL)
        errors = {}
        if not options[const.CONF_FOLDER]:
            errors = {const.CONF_FOLDER: "invalid_folder"}
        elif notifier and not (
            notifier.startswith("notify.") and notifier in recipients.known()
        ):
            errors = {const.CONF_FALLBACK_NOTIFY: "unknown_notifier"}
        elif chosen is not None and not recipients.reach_somebody(chosen):
            errors = {_RECIPIENTS: "no_recipient"}
        elif searxng and not forms.is_url(searxng):
            errors = {const.CONF_SEARXNG_URL: "invalid_url"}
        elif heartbeat and not forms.is_address(heartbeat):
            errors = {const.CONF_HEARTBEAT_URL: "invalid_url"}
        return errors

    async def _after_options(
        self, options: Answers, fallback: Answers
    ) -> ConfigFlowResult:
        if options[_RECIPIENTS] == const.DEFAULT_OPTIONS[_RECIPIENTS]:
            del options[_RECIPIENTS]
        if not (kind := options.get(const.CONF_FALLBACK_BRAIN)):
            return self.async_create_entry(data=options)
        self._options = options
        self._start_from(fallback)
        step: ConfigFlowResult = await getattr(self, f"async_step_{kind}")(None)
        return step

    async def _after_brain(self) -> ConfigFlowResult:
        options = self._options | {const.CONF_FALLBACK_BRAIN: self._data}
        return self.async_create_entry(data=options)
