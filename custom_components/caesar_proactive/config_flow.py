"""The forms: set-up, reconfigure, reauth and options."""

from collections.abc import Callable, Mapping
import os
from pathlib import Path
import re
import secrets
from typing import Any

import voluptuous as vol
from yarl import URL

from homeassistant.config_entries import (
    SOURCE_RECONFIGURE,
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
    OptionsFlowWithReload,
)
from homeassistant.const import CONF_MODEL, CONF_VERIFY_SSL
from homeassistant.core import callback
from homeassistant.helpers.selector import (
    BooleanSelector,
    NumberSelector,
    NumberSelectorMode,
    SelectSelector,
    TextSelector,
    TextSelectorType,
)

from .brains import BRAINS
from .const import (
    CONF_BRAIN,
    CONF_BRAIN_TOKEN,
    CONF_BRAIN_URL,
    CONF_DAILY_RUN_LIMIT,
    CONF_DAILY_TOKEN_LIMIT,
    CONF_DEFAULT_PRIORITY,
    CONF_FALLBACK_NOTIFY,
    CONF_FOLDER,
    CONF_MAX_CONCURRENT_RUNS,
    CONF_NTFY_TOKEN,
    CONF_NTFY_TOPIC,
    CONF_NTFY_URL,
    CONF_ONE_TAP_APPROVALS,
    DEFAULT_OPTIONS,
    DOMAIN,
    TITLE,
)
from .delivery.fallback import notifiers
from .delivery.ntfy import Ntfy
from .errors import EndpointError

type Answers = dict[str, Any]
type Form = dict[Any, Any]

RESERVED_TOPICS = (
    *("account", "app", "docs", "file", "login"),
    *("metrics", "settings", "signup", "static", "v1"),
)


def _count(most: int) -> Any:
    box = NumberSelector({"min": 1, "max": most, "mode": NumberSelectorMode.BOX})
    return vol.All(box, vol.Coerce(int))


_URL = TextSelector({"type": TextSelectorType.URL})
_SECRET = TextSelector({"type": TextSelectorType.PASSWORD, "autocomplete": "off"})
_SERVER_FORM: Form = {
    vol.Required(CONF_BRAIN_URL): _URL,
    vol.Optional(CONF_BRAIN_TOKEN): _SECRET,
    vol.Optional(CONF_MODEL): TextSelector(),
    vol.Required(CONF_VERIFY_SSL, default=True): BooleanSelector(),
}
BRAIN_FORMS = {"caesar": _SERVER_FORM, "openai": _SERVER_FORM}
NTFY_FORM: Form = {
    vol.Required(CONF_NTFY_URL, default="https://ntfy.sh"): _URL,
    vol.Required(CONF_NTFY_TOPIC): TextSelector(),
    vol.Optional(CONF_NTFY_TOKEN): _SECRET,
    vol.Required(CONF_DEFAULT_PRIORITY, default=3): _count(5),
}
OPTIONS_FORM: Form = {
    vol.Required(CONF_FOLDER): TextSelector(),
    vol.Required(CONF_MAX_CONCURRENT_RUNS): _count(16),
    vol.Optional(CONF_DAILY_RUN_LIMIT): _count(10**6),
    vol.Optional(CONF_DAILY_TOKEN_LIMIT): _count(10**9),
    vol.Optional(CONF_FALLBACK_NOTIFY): TextSelector(),
    vol.Optional(CONF_ONE_TAP_APPROVALS): BooleanSelector(),
}


def _is_url(text: str) -> bool:
    try:
        # Paths are appended to it, and a password in it would be shown in the clear.
        plain = re.fullmatch(r"(?i)https?://[^\s?#@]+", text) and text.isprintable()
        return bool(plain and (URL(text).host or "").encode("idna"))
    except ValueError:
        return False


_is_token = re.compile(r"[!-~]*").fullmatch

# Field, what must hold of it, and the error if it does not. A field's last error wins.
type Rule = tuple[str, Callable[[str], object], str]
RULES: tuple[Rule, ...] = (
    (CONF_BRAIN_URL, _is_url, "invalid_url"),
    (CONF_BRAIN_TOKEN, _is_token, "invalid_token"),
    (CONF_NTFY_URL, _is_url, "invalid_url"),
    (CONF_NTFY_TOKEN, _is_token, "invalid_token"),
    (CONF_NTFY_TOPIC, re.compile(r"[-_A-Za-z0-9]{1,64}").fullmatch, "invalid_topic"),
    (CONF_NTFY_TOPIC, lambda topic: topic not in RESERVED_TOPICS, "reserved_topic"),
)
BRAIN_RULES: dict[str, tuple[Rule, ...]] = {
    "openai": ((CONF_BRAIN_URL, lambda url: url.endswith("/v1"), "missing_v1"),)
}


def _tidy(form: Form, typed: Answers) -> Answers:
    """Drop what pasting adds, and optional fields that were left blank."""
    answers = {}
    for field in form:
        value = typed.get(field, "")
        if isinstance(value, str):
            value = value.strip().rstrip("/") if form[field] is _URL else value.strip()
        if value != "" or isinstance(field, vol.Required):
            answers[str(field)] = value
    return answers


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
        fields = BRAIN_FORMS[kind] | NTFY_FORM
        form = {field: input_ for field, input_ in fields.items() if input_ is _SECRET}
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
            self._shown = _without(self._shown, form)
        if not await self._accept(form, typed, BRAINS[kind]):
            return self._show(kind, form)
        return await self.async_step_ntfy(None)

    async def _accept(
        self, form: Form, typed: Answers | None, *endpoints: Callable[..., Any]
    ) -> bool:
        """Keep a form's answers if they are sound and the endpoints take them."""
        if typed is None:
            return False
        answers = _tidy(form, typed)
        self._shown = _without(self._shown, form) | answers
        data = _without(self._data, form) | answers
        self._errors = {
            field: error
            for field, holds, error in BRAIN_RULES.get(data[CONF_BRAIN], ()) + RULES
            if field in answers and not holds(answers[field])
        }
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
            options = _tidy(OPTIONS_FORM, typed)
            folder = _subfolder(self.hass.config.config_dir, options[CONF_FOLDER])
            notifier = options.get(CONF_FALLBACK_NOTIFY)
            if not folder:
                errors = {CONF_FOLDER: "invalid_folder"}
            elif notifier and notifier not in notifiers(self.hass):
                errors = {CONF_FALLBACK_NOTIFY: "unknown_notifier"}
            else:
                return self.async_create_entry(data=options | {CONF_FOLDER: folder})
        shown = typed or DEFAULT_OPTIONS | dict(self.config_entry.options)
        choice = SelectSelector({"options": notifiers(self.hass), "custom_value": True})
        form = OPTIONS_FORM | {vol.Optional(CONF_FALLBACK_NOTIFY): choice}
        schema = self.add_suggested_values_to_schema(vol.Schema(form), shown)
        return self.async_show_form(step_id="init", data_schema=schema, errors=errors)


def _without(answers: Answers, form: Form) -> Answers:
    return {key: value for key, value in answers.items() if key not in form}


def _subfolder(root: str, typed: str) -> str | None:
    """Return a private folder's path from `root`, or None if it is not one."""
    if not typed.isprintable():
        return None
    path = os.path.relpath(Path(root, typed), root)
    # A leading dot is the root, outside it, or hidden; www is served without a login.
    return None if path[0] == "." or Path(path).parts[0].lower() == "www" else path
