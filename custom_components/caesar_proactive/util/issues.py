"""Repairs that clear themselves when their cause is gone, and the log of outages."""

from collections.abc import Mapping
from itertools import islice
import logging
import re

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from ..const import DOMAIN
from .words import subject_words

_LOGGER = logging.getLogger(f"{__package__}.outage")

MAX_PER_KIND = 25
_MARKDOWN = re.compile(
    r"[\\`*\[\]<>&~|]|(?<!\w)_|_(?!\w)|(?<!\S)#"
    # A bare address becomes a link, which swallows the backslash of a following tag.
    r"|:(?=//)|(?<=www)\.|@",
    re.IGNORECASE,
)
_ERRORS = {"invalid_trigger", "invalid_triggers_file", "invalid_policy"}
# A loss has no cause that could go away, so it stays until the user has seen it.
_PERSISTENT_KIND = "store_damaged"


class Outage:
    """Whether one server is failing, and why."""

    def __init__(self, server: str) -> None:
        self._server = server
        self.error: str | None = None

    def note(self, error: str | None) -> None:
        """Record how a request ended, and log when an outage starts or ends."""
        if error and not self.error:
            _LOGGER.warning("%s is unavailable: %s", self._server, error)
        elif self.error and not error:
            _LOGGER.info("%s is available again", self._server)
        self.error = error


def as_text(text: str) -> str:
    """Return text that Markdown shows as it is."""
    return _MARKDOWN.sub(r"\\\g<0>", text)


@callback
def async_report(
    hass: HomeAssistant, kind: str, subject: str = "", **placeholders: str
) -> None:
    """Raise the Repair of this kind about `subject`."""
    ir.async_create_issue(
        hass,
        DOMAIN,
        _issue_id(kind, subject),
        is_fixable=kind == _PERSISTENT_KIND,
        is_persistent=kind == _PERSISTENT_KIND,
        severity=(
            ir.IssueSeverity.ERROR if kind in _ERRORS else ir.IssueSeverity.WARNING
        ),
        translation_key=kind,
        # The subject is for the title, which is plain text. The rest is Markdown.
        translation_placeholders={"subject": subject_words(subject)}
        | {key: as_text(value) for key, value in placeholders.items()},
    )


@callback
def async_clear(hass: HomeAssistant, kind: str, subject: str = "") -> None:
    """Withdraw the Repair of this kind about `subject`."""
    ir.async_delete_issue(hass, DOMAIN, _issue_id(kind, subject))


@callback
def async_sync(hass: HomeAssistant, kind: str, details: Mapping[str, str]) -> None:
    """Make the Repairs of this kind exactly one for each subject in `details`."""
    shown = dict(islice(details.items(), MAX_PER_KIND))
    wanted = {_issue_id(kind, subject) for subject in shown}
    for issue_id in _our_issue_ids(hass):
        if issue_id.partition(":")[0] == kind and issue_id not in wanted:
            ir.async_delete_issue(hass, DOMAIN, issue_id)
    for subject, detail in shown.items():
        async_report(hass, kind, subject, detail=detail)


@callback
def async_clear_all(hass: HomeAssistant) -> None:
    """Withdraw every Repair that the next start would raise again."""
    for issue_id in _our_issue_ids(hass):
        if not issue_id.startswith(_PERSISTENT_KIND):
            ir.async_delete_issue(hass, DOMAIN, issue_id)


def is_open(hass: HomeAssistant, kind: str, subject: str) -> bool:
    """Whether there is a Repair of this kind about `subject`."""
    return bool(ir.async_get(hass).async_get_issue(DOMAIN, _issue_id(kind, subject)))


def _issue_id(kind: str, subject: str) -> str:
    return f"{kind}:{subject}" if subject else kind


def _our_issue_ids(hass: HomeAssistant) -> list[str]:
    return [key for domain, key in ir.async_get(hass).issues if domain == DOMAIN]
