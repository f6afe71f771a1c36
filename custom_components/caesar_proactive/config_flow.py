"""The flows: set-up, reconfigure, reauth and options."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
import secrets
from typing import Any, cast

import voluptuous as vol
from yarl import URL

from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigEntryBaseFlow,
    ConfigFlow,
    ConfigFlowResult,
    OptionsFlowWithReload,
)
from homeassistant.const import CONF_MODEL
from homeassistant.core import callback
from homeassistant.helpers.selector import SelectSelector

from . import const
from .agent.trial import async_try
from .brains import BRAINS
from .config import forms
from .config.forms import Answers, Form
from .delivery.notify_targets import notifiers
from .delivery.ntfy import Ntfy
from .delivery.recipients import Recipients
from .delivery.registrations import phones
from .errors import EndpointError
from .util.words import say, set_home_language

# Each takes an entry's data and options to the next minor version.
MIGRATIONS: list[Callable[[Answers, Answers], tuple[Answers, Answers]]] = []

_RECIPIENTS = const.CONF_DEFAULT_RECIPIENTS
_NTFY_KEYS = (const.CONF_NTFY_URL, const.CONF_NTFY_TOKEN)

type Check = Callable[[Answers], Awaitable[None]]


class _BrainSteps(ConfigEntryBaseFlow, ABC):
    """Asks for a model and tests it: the first in set-up, the fallback in options."""

    _last_steps: Collection[str] = ("ntfy", "reauth_confirm")

    def __init__(self) -> None:
        self._data: Answers = {}
        self._shown: Answers = {}
        self._saved: Answers = {}
        self._errors: dict[str, str] = {}
        self._reason = self._server = ""
        self._models: Sequence[str] = ()
        self._doubted: str | None = None

    async def async_step_caesar(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask for a CAESAR server."""
        return await self._ask_for_brain("caesar", typed)

    async def async_step_openai(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask for an OpenAI-compatible server."""
        return await self._ask_for_brain("openai", typed)

    async def async_step_ai_task(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask for an AI Task entity, or say how to get one."""
        if not self.hass.states.async_entity_ids_count(const.AI_TASK):
            return self.async_abort(reason="no_ai_task")
        return await self._ask_for_brain("ai_task", typed)

    @abstractmethod
    async def _after_brain(self) -> ConfigFlowResult:
        """Go on, with the model's answers in `_data`."""

    async def _ask_for_brain(
        self, kind: str, typed: Answers | None
    ) -> ConfigFlowResult:
        form = forms.BRAIN_FORMS[kind]
        self._data = {const.CONF_BRAIN: kind}
        if self._shown.get(const.CONF_BRAIN) != kind:
            # One brain's token must not be sent to another by oversight.
            self._shown = forms.without(self._shown, form)
        if await self._accept(form, typed, self._check_brain):
            self._data.pop(forms.TEST_CALL, None)
            return await self._after_brain()
        if self._models:
            choice = SelectSelector({"options": [*self._models], "custom_value": True})
            form = form | {vol.Optional(CONF_MODEL): choice}
        return self._show(kind, form)

    async def _check_brain(self, data: Answers) -> None:
        brain = BRAINS[data[const.CONF_BRAIN]](self.hass, data)
        try:
            await brain.check()
        except EndpointError as err:
            # A server may know names that it does not list, so the user can insist.
            insists = self._doubted == data.get(CONF_MODEL)
            if err.key != "unknown_model":
                raise
            self._doubted = data.get(CONF_MODEL)
            if not insists:
                raise
        finally:
            self._models = brain.models
        if data.get(forms.TEST_CALL):
            await async_try(brain)

    async def _accept(self, form: Form, typed: Answers | None, *checks: Check) -> bool:
        """Keep a form's answers if they are sound and the servers take them."""
        if typed is None:
            return False
        answers = forms.tidy(form, typed)
        self._shown = forms.without(self._shown, form) | answers
        if moved := forms.moved_token(self._saved, answers):
            # Once the field is empty, whatever comes in it was meant for this host.
            del self._shown[moved], self._saved[moved]
            self._errors = {moved: "token_of_other_host"}
            return False
        data = forms.without(self._data, form) | answers
        self._errors = forms.broken(
            forms.BRAIN_RULES.get(data[const.CONF_BRAIN], ()) + forms.RULES, answers
        )
        if self._errors:
            return False
        try:
            for check in checks:
                await check(data)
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
            description_placeholders={"reason": self._reason, "server": self._server},
            last_step=step_id in self._last_steps,
        )


class CaesarConfigFlow(_BrainSteps, ConfigFlow, domain=const.DOMAIN):
    """Asks for a model and for recipients, and tests each."""

    MINOR_VERSION = 1 + len(MIGRATIONS)

    _is_old_ntfy = False

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> CaesarOptionsFlow:
        """Return the options flow."""
        return CaesarOptionsFlow()

    async def async_step_user(self, _: Answers | None = None) -> ConfigFlowResult:
        """Offer the kinds of model, the easiest first."""
        set_home_language(self.hass.config.language)
        kinds = ["openai", "caesar"]
        is_ready = self.hass.states.async_entity_ids_count(const.AI_TASK)
        kinds.insert(0 if is_ready else 1, "ai_task")
        return self.async_show_menu(step_id="user", menu_options=kinds)

    async def async_step_reconfigure(self, _: Answers | None) -> ConfigFlowResult:
        """Go through the set-up again, starting from the present answers."""
        self._shown = dict(self._get_reconfigure_entry().data)
        self._saved = dict(self._shown)
        return await self.async_step_user()

    async def async_step_ntfy(self, typed: Answers | None) -> ConfigFlowResult:
        """Ask who is told, by the companion app or by ntfy, and finish."""
        choices = Recipients(self.hass, {}).choices()
        form = forms.recipients_field(choices) | forms.NTFY_FORM
        if not await self._accept(form, typed, self._check_recipients):
            if self._errors.get("base") == "no_recipient" and not phones(self.hass):
                self._errors = {const.CONF_NTFY_TOPIC: "invalid_topic"}
            return self._show("ntfy", form)
        data, told = self._data, {_RECIPIENTS: self._recipients(self._data)}
        unused = () if const.CONF_NTFY_TOPIC in data else _NTFY_KEYS
        for key in (_RECIPIENTS, forms.TEST_MESSAGE, *unused):
            data.pop(key, None)
        if self.source == SOURCE_RECONFIGURE:
            entry = self._get_reconfigure_entry()
            options = {**entry.options, **told}
            return self.async_update_reload_and_abort(entry, data=data, options=options)
        return self.async_create_entry(
            title=const.TITLE,
            data=data,
            options=told,
            description="old_ntfy" if self._is_old_ntfy else None,
            description_placeholders={"panel": f"/{const.PANEL_PATH}"},
        )

    async def async_step_reauth(self, data: Mapping[str, Any]) -> ConfigFlowResult:
        """Start from the tokens in use."""
        self._shown, self._doubted = dict(data), data.get(CONF_MODEL)
        is_ntfy = data.get("refused_by") == const.NTFY
        url = data.get(const.CONF_NTFY_URL if is_ntfy else const.CONF_BRAIN_URL, "")
        self._server = say(
            "server_ntfy" if is_ntfy else "server_model", host=URL(url).host
        )
        return await self.async_step_reauth_confirm(None)

    async def async_step_reauth_confirm(
        self, typed: Answers | None
    ) -> ConfigFlowResult:
        """Ask for both tokens, since an entry gets one reauth flow at a time."""
        entry = self._get_reauth_entry()
        self._data = dict(entry.data)
        form = forms.tokens_of(
            forms.BRAIN_FORMS[self._data[const.CONF_BRAIN]]
            | (forms.NTFY_FORM if const.CONF_NTFY_TOPIC in entry.data else {})
        )
        if not await self._accept(form, typed, self._check_brain, self._check_ntfy):
            return self._show("reauth_confirm", form)
        return self.async_update_reload_and_abort(entry, data=self._data)

    async def _after_brain(self) -> ConfigFlowResult:
        if self.source == SOURCE_RECONFIGURE:
            told = [one for one in self._told_before() if one != const.NTFY]
            self._shown[_RECIPIENTS] = told
        elif found := phones(self.hass):
            self._shown |= {_RECIPIENTS: list(found), forms.TEST_MESSAGE: True}
        else:
            self._shown[const.CONF_NTFY_TOPIC] = f"caesar-{secrets.token_hex(12)}"
        return await self.async_step_ntfy(None)

    def _told_before(self) -> list[str]:
        options = const.DEFAULT_OPTIONS | self._get_reconfigure_entry().options
        return cast("list[str]", options[_RECIPIENTS])

    def _recipients(self, data: Answers) -> list[str]:
        """Return those who were chosen, and ntfy unless it was left out on purpose."""
        chosen = [one for one in data.get(_RECIPIENTS, ()) if one != const.NTFY]
        is_spare = (
            chosen
            and const.CONF_NTFY_TOPIC in self._saved
            and const.NTFY not in self._told_before()
        )
        has_ntfy = const.CONF_NTFY_TOPIC in data and not is_spare
        return [*chosen, const.NTFY] if has_ntfy else chosen

    async def _check_ntfy(self, data: Answers) -> None:
        if const.CONF_NTFY_TOPIC in data:
            self._is_old_ntfy = not await Ntfy(self.hass, data).check()

    async def _check_recipients(self, data: Answers) -> None:
        recipients, told = Recipients(self.hass, data), self._recipients(data)
        if not recipients.reach_somebody(told):
            raise EndpointError("", "no_recipient")
        await self._check_ntfy(data)
        if data.get(forms.TEST_MESSAGE):
            await recipients.send_test(told)


class CaesarOptionsFlow(_BrainSteps, OptionsFlowWithReload):
    """Asks for the options, and then for the fallback model if one is chosen."""

    _last_steps = BRAINS
    _options: Answers

    async def async_step_init(self, typed: Answers | None) -> ConfigFlowResult:
        """Show the options, and save them if they are sound."""
        errors = {}
        recipients = Recipients(self.hass, self.config_entry.data)
        form = forms.recipients_field(recipients.choices()) | forms.OPTIONS_FORM
        saved: Answers = {**const.DEFAULT_OPTIONS, **self.config_entry.options}
        fallback: Answers = saved.pop(const.CONF_FALLBACK_BRAIN, {})
        if typed is not None:
            options = forms.tidy(form, typed)
            folder = forms.subfolder(
                self.hass.config.config_dir, options[const.CONF_FOLDER]
            )
            notifier = options.get(const.CONF_FALLBACK_NOTIFY)
            told: Any = options.pop(_RECIPIENTS, saved[_RECIPIENTS])
            if told != const.DEFAULT_OPTIONS[_RECIPIENTS]:
                options[_RECIPIENTS] = told
            searxng = options.get(const.CONF_SEARXNG_URL)
            if not folder:
                errors = {const.CONF_FOLDER: "invalid_folder"}
            elif notifier and notifier not in notifiers(self.hass):
                errors = {const.CONF_FALLBACK_NOTIFY: "unknown_notifier"}
            elif told != saved[_RECIPIENTS] and not recipients.reach_somebody(told):
                errors = {_RECIPIENTS: "no_recipient"}
            elif searxng and not forms.is_url(searxng):
                errors = {const.CONF_SEARXNG_URL: "invalid_url"}
            else:
                self._options = options | {const.CONF_FOLDER: folder}
                if not (kind := options.get(const.CONF_FALLBACK_BRAIN)):
                    return self.async_create_entry(data=self._options)
                self._shown, self._doubted = fallback, fallback.get(CONF_MODEL)
                self._saved = dict(fallback)
                step: ConfigFlowResult = await getattr(self, f"async_step_{kind}")(None)
                return step
        if fallback:
            saved[const.CONF_FALLBACK_BRAIN] = fallback[const.CONF_BRAIN]
        choice = SelectSelector({"options": notifiers(self.hass), "custom_value": True})
        form |= {vol.Optional(const.CONF_FALLBACK_NOTIFY): choice}
        schema = self.add_suggested_values_to_schema(vol.Schema(form), typed or saved)
        return self.async_show_form(step_id="init", data_schema=schema, errors=errors)

    async def _after_brain(self) -> ConfigFlowResult:
        options = self._options | {const.CONF_FALLBACK_BRAIN: self._data}
        return self.async_create_entry(data=options)
