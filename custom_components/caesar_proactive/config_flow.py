"""The flows: set-up, reconfigure, reauth and options."""

from collections.abc import Callable, Mapping
import secrets
from typing import Any

import voluptuous as vol

from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
    OptionsFlowWithReload,
)
from homeassistant.core import callback
from homeassistant.helpers.selector import SelectSelector

from .brains import BRAINS
from .const import (
    AI_TASK,
    CONF_BRAIN,
    CONF_FALLBACK_NOTIFY,
    CONF_FOLDER,
    CONF_NTFY_TOPIC,
    CONF_SEARXNG_URL,
    DEFAULT_OPTIONS,
    DOMAIN,
    TITLE,
)
from .delivery.fallback import notifiers
from .delivery.ntfy import Ntfy
from .errors import EndpointError
from .forms import (
    BRAIN_FORMS,
    BRAIN_RULES,
    NTFY_FORM,
    OPTIONS_FORM,
    RULES,
    Answers,
    Form,
    broken,
    is_url,
    subfolder,
    tidy,
    tokens_of,
    without,
)


class CaesarConfigFlow(ConfigFlow, domain=DOMAIN):
    """Asks for a brain and for ntfy, and tests each."""

    def __init__(self) -> None:
        self._data: Answers = {}
        self._shown: Answers = {CONF_NTFY_TOPIC: f"caesar-{secrets.token_hex(12)}"}
        self._errors: dict[str, str] = {}
        self._reason = ""

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> CaesarOptionsFlow:
        """Return the options flow."""
        return CaesarOptionsFlow()

    async def async_step_user(self, _: Answers | None = None) -> ConfigFlowResult:
        """Offer the brains."""
        return self.async_show_menu(step_id="user", menu_options=list(BRAIN_FORMS))

    async def async_step_reconfigure(self, _: Answers | None) -> ConfigFlowResult:
        """Go through the set-up again, starting from the present answers."""
        self._shown = dict(self._get_reconfigure_entry().data)
        return await self.async_step_user()

    async def async_step_caesar(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask for a CAESAR server."""
        return await self._ask_for_brain("caesar", typed)

    async def async_step_openai(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask for an OpenAI-compatible server."""
        return await self._ask_for_brain("openai", typed)

    async def async_step_ai_task(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask for an AI Task entity, or say how to get one."""
        if not self.hass.states.async_entity_ids_count(AI_TASK):
            return self.async_abort(reason="no_ai_task")
        return await self._ask_for_brain("ai_task", typed)

    async def async_step_ntfy(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask for ntfy, and finish."""
        if not await self._accept(NTFY_FORM, typed, Ntfy):
            return self._show("ntfy", NTFY_FORM)
        if self.source == SOURCE_RECONFIGURE:
            entry = self._get_reconfigure_entry()
            return self.async_update_reload_and_abort(entry, data=self._data)
        return self.async_create_entry(title=TITLE, data=self._data)

    async def async_step_reauth(self, data: Mapping[str, Any]) -> ConfigFlowResult:
        """Start from the tokens in use."""
        self._shown = dict(data)
        return await self.async_step_reauth_confirm(None)

    async def async_step_reauth_confirm(
        self, typed: Answers | None
    ) -> ConfigFlowResult:
        """Ask for both tokens, since an entry gets one reauth flow at a time."""
        entry = self._get_reauth_entry()
        self._data = dict(entry.data)
        kind = self._data[CONF_BRAIN]
        form = tokens_of(BRAIN_FORMS[kind] | NTFY_FORM)
        if not await self._accept(form, typed, BRAINS[kind], Ntfy):
            return self._show("reauth_confirm", form)
        return self.async_update_reload_and_abort(entry, data=self._data)

    async def _ask_for_brain(
        self, kind: str, typed: Answers | None
    ) -> ConfigFlowResult:
        form = BRAIN_FORMS[kind]
        self._data = {CONF_BRAIN: kind}
        if self._shown.get(CONF_BRAIN) != kind:
            # One brain's token must not be sent to another by oversight.
            self._shown = without(self._shown, form)
        if not await self._accept(form, typed, BRAINS[kind]):
            return self._show(kind, form)
        return await self.async_step_ntfy(None)

    async def _accept(
        self, form: Form, typed: Answers | None, *endpoints: Callable[..., Any]
    ) -> bool:
        """Keep a form's answers if they are sound and the endpoints take them."""
        if typed is None:
            return False
        answers = tidy(form, typed)
        self._shown = without(self._shown, form) | answers
        data = without(self._data, form) | answers
        self._errors = broken(BRAIN_RULES.get(data[CONF_BRAIN], ()) + RULES, answers)
        if self._errors:
            return False
        try:
            for endpoint in endpoints:
                await endpoint(self.hass, data).check()
        except EndpointError as err:
            self._errors, self._reason = {"base": err.key}, str(err)
            return False
        self._data = data
        return True

    def _show(self, step_id: str, form: Form) -> ConfigFlowResult:
        schema = self.add_suggested_values_to_schema(vol.Schema(form), self._shown)
        return self.async_show_form(
            step_id=step_id,
            data_schema=schema,
            errors=self._errors,
            description_placeholders={"reason": self._reason},
            last_step=step_id not in BRAIN_FORMS,
        )


class CaesarOptionsFlow(OptionsFlowWithReload):
    """Asks for the options."""

    async def async_step_init(self, typed: Answers | None) -> ConfigFlowResult:
        """Show the options, and save them if they are sound."""
        errors = {}
        if typed is not None:
            options = tidy(OPTIONS_FORM, typed)
            folder = subfolder(self.hass.config.config_dir, options[CONF_FOLDER])
            notifier = options.get(CONF_FALLBACK_NOTIFY)
            searxng = options.get(CONF_SEARXNG_URL)
            if not folder:
                errors = {CONF_FOLDER: "invalid_folder"}
            elif notifier and notifier not in notifiers(self.hass):
                errors = {CONF_FALLBACK_NOTIFY: "unknown_notifier"}
            elif searxng and not is_url(searxng):
                errors = {CONF_SEARXNG_URL: "invalid_url"}
            else:
                return self.async_create_entry(data=options | {CONF_FOLDER: folder})
        shown = typed or DEFAULT_OPTIONS | dict(self.config_entry.options)
        choice = SelectSelector({"options": notifiers(self.hass), "custom_value": True})
        form = OPTIONS_FORM | {vol.Optional(CONF_FALLBACK_NOTIFY): choice}
        schema = self.add_suggested_values_to_schema(vol.Schema(form), shown)
        return self.async_show_form(step_id="init", data_schema=schema, errors=errors)
