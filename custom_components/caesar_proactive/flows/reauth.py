"""Reauthentication: a new token for the model, the fallback model or ntfy."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import voluptuous as vol
from yarl import URL

from homeassistant.config_entries import ConfigFlow, ConfigFlowResult
from homeassistant.core import HomeAssistant

from .. import const
from ..brains import create_brain
from ..config import forms
from ..config.forms import Answers
from ..config.saved_server import REFUSED_BY, SavedServer
from ..delivery.ntfy import Ntfy
from ..errors import EndpointError
from ..util.words import say


@dataclass(frozen=True, slots=True, kw_only=True)
class _Token:
    """The token of one server."""

    role: str
    field: str
    """Its name in the form."""
    key: str
    """Its name in the server's settings."""
    url_key: str
    server_text: str
    """The translation key of the server's name."""
    check: Callable[[HomeAssistant, Answers], Awaitable[object]]


async def _check_brain(hass: HomeAssistant, settings: Answers) -> None:
    await create_brain(hass, settings).check()


async def _check_ntfy(hass: HomeAssistant, settings: Answers) -> None:
    await Ntfy(hass, settings).check()


_TOKENS = (
    _Token(
        role=const.CONF_BRAIN,
        field=const.CONF_BRAIN_TOKEN,
        key=const.CONF_BRAIN_TOKEN,
        url_key=const.CONF_BRAIN_URL,
        server_text="server_model",
        check=_check_brain,
    ),
    _Token(
        role=const.CONF_FALLBACK_BRAIN,
        field="fallback_token",
        key=const.CONF_BRAIN_TOKEN,
        url_key=const.CONF_BRAIN_URL,
        server_text="server_fallback",
        check=_check_brain,
    ),
    _Token(
        role=const.NTFY,
        field=const.CONF_NTFY_TOKEN,
        key=const.CONF_NTFY_TOKEN,
        url_key=const.CONF_NTFY_URL,
        server_text="server_ntfy",
        check=_check_ntfy,
    ),
)


class ReauthSteps(ConfigFlow):
    """Offers every server's token, since an entry gets one such flow at a time."""

    _refused_by: str

    async def async_step_reauth(self, data: Mapping[str, Any]) -> ConfigFlowResult:
        """Note which server refused its token."""
        self._refused_by = data.get(REFUSED_BY, const.CONF_BRAIN)
        return await self.async_step_reauth_confirm(None)

    async def async_step_reauth_confirm(
        self, user_input: Answers | None
    ) -> ConfigFlowResult:
        """Test the refused token and any that changed, and store them all or none."""
        servers = self._servers()
        form = {vol.Optional(token.field): forms.SECRET for token in servers}
        if user_input is None:
            in_use = {
                token.field: saved.settings[token.key]
                for token, saved in servers.items()
                if token.key in saved.settings
            }
            return self._show_tokens(form, in_use)
        answers = forms.tidy(form, user_input)
        for token, saved in servers.items():
            value = answers.get(token.field)
            if value and not forms.is_token(value):
                return self._show_tokens(form, answers, {token.field: "invalid_token"})
            is_changed = value != saved.settings.get(token.key)
            if not (is_changed or token.role == self._refused_by):
                continue
            try:
                await token.check(self.hass, {**saved.settings, token.key: value})
            except EndpointError as err:
                return self._show_tokens(
                    form, answers, {token.field: err.key}, reason=str(err)
                )
        for token, saved in servers.items():
            saved.store(token.key, answers.get(token.field))
        return self.async_update_reload_and_abort(self._get_reauth_entry())

    def _servers(self) -> dict[_Token, SavedServer]:
        """Return the entry's servers, the one that refused first."""
        entry = self._get_reauth_entry()
        servers = {}
        for token in sorted(_TOKENS, key=lambda one: one.role != self._refused_by):
            saved = SavedServer(self.hass, entry, token.role)
            if token.url_key in saved.settings:
                servers[token] = saved
        return servers

    def _show_tokens(
        self,
        form: forms.Form,
        suggested: Answers,
        errors: dict[str, str] | None = None,
        *,
        reason: str = "",
    ) -> ConfigFlowResult:
        refused = next(one for one in _TOKENS if one.role == self._refused_by)
        saved = SavedServer(self.hass, self._get_reauth_entry(), refused.role)
        host = URL(saved.settings.get(refused.url_key, "")).host
        return self.async_show_form(
            step_id="reauth_confirm",
            data_schema=self.add_suggested_values_to_schema(
                vol.Schema(form), suggested
            ),
            errors=errors,
            description_placeholders={
                "server": say(refused.server_text, host=host),
                "reason": reason,
            },
            last_step=True,
        )
