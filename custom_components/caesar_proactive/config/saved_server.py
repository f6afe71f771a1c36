"""Where the config entry keeps the settings of each server."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from ..const import CONF_FALLBACK_BRAIN

REFUSED_BY: Final = "refused_by"
"""In a reauthentication's data, the role of the server that refused its token."""


@dataclass(frozen=True, slots=True)
class SavedServer:
    """One server of an entry. The fallback model is an option; the others are data."""

    hass: HomeAssistant
    entry: ConfigEntry
    role: str
    """`CONF_BRAIN`, `CONF_FALLBACK_BRAIN` or `NTFY`."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """What is stored now."""
        if self.role == CONF_FALLBACK_BRAIN:
            return dict(self.entry.options.get(CONF_FALLBACK_BRAIN, {}))
        return self.entry.data

    def store(self, key: str, value: str | None) -> None:
        """Change one setting, or remove it. The entry is not reloaded."""
        settings = {**self.settings, key: value}
        if value is None:
            del settings[key]
        if self.role == CONF_FALLBACK_BRAIN:
            options = {**self.entry.options, CONF_FALLBACK_BRAIN: settings}
            self.hass.config_entries.async_update_entry(self.entry, options=options)
        else:
            self.hass.config_entries.async_update_entry(self.entry, data=settings)

    def ask_for_token(self) -> None:
        """Have Home Assistant ask the user for a new token."""
        self.entry.async_start_reauth(self.hass, data={REFUSED_BY: self.role})
