"""The fields of each form, and what can be checked without asking a server."""

from collections.abc import Callable, Iterable, Mapping
import os
from pathlib import Path
import re
from typing import Any

import voluptuous as vol
from yarl import URL

from homeassistant.const import CONF_MODEL, CONF_VERIFY_SSL
from homeassistant.helpers import selector

from .. import const

type Answers = dict[str, Any]
type Form = dict[Any, Any]

TEST_CALL = "test_call"
TEST_MESSAGE = "test_message"
# The answers that decide whether a server can be used.
BRAIN_SETTINGS = (
    const.CONF_BRAIN,
    const.CONF_BRAIN_URL,
    const.CONF_BRAIN_TOKEN,
    const.CONF_AI_TASK_ENTITY_ID,
    CONF_MODEL,
    CONF_VERIFY_SSL,
)
NTFY_SETTINGS = (const.CONF_NTFY_URL, const.CONF_NTFY_TOPIC, const.CONF_NTFY_TOKEN)
RESERVED_TOPICS = (
    *("account", "app", "docs", "file", "login"),
    *("metrics", "settings", "signup", "static", "v1"),
)


def _count(most: int, *, least: int = 1) -> Any:
    box = selector.NumberSelector(
        {"min": least, "max": most, "mode": selector.NumberSelectorMode.BOX}
    )
    return vol.All(box, vol.Coerce(int))


_URL = selector.TextSelector({"type": selector.TextSelectorType.URL})
SECRET = selector.TextSelector(
    {"type": selector.TextSelectorType.PASSWORD, "autocomplete": "off"}
)
_TEST_FORM: Form = {vol.Optional(TEST_CALL): selector.BooleanSelector()}
_SERVER_FORM: Form = {
    vol.Required(const.CONF_BRAIN_URL): _URL,
    vol.Optional(const.CONF_BRAIN_TOKEN): SECRET,
    vol.Optional(CONF_MODEL): selector.TextSelector(),
    vol.Required(CONF_VERIFY_SSL, default=True): selector.BooleanSelector(),
    **_TEST_FORM,
}
BRAIN_FORMS: dict[str, Form] = {
    "caesar": _SERVER_FORM,
    "openai": _SERVER_FORM,
    "ai_task": {
        vol.Required(const.CONF_AI_TASK_ENTITY_ID): selector.EntitySelector(
            {"domain": const.AI_TASK}
        ),
        **_TEST_FORM,
    },
}
NTFY_FORM: Form = {
    vol.Required(const.CONF_NTFY_URL, default="https://ntfy.sh"): _URL,
    vol.Optional(const.CONF_NTFY_TOPIC): selector.TextSelector(),
    vol.Optional(const.CONF_NTFY_TOKEN): SECRET,
    vol.Required(const.CONF_DEFAULT_PRIORITY, default=3): _count(5),
    vol.Optional(TEST_MESSAGE): selector.BooleanSelector(),
}
OPTIONS_FORM: Form = {
    vol.Required(const.CONF_FOLDER): selector.TextSelector(),
    vol.Required(const.CONF_MAX_CONCURRENT_RUNS): _count(16),
    vol.Optional(const.CONF_DAILY_RUN_LIMIT): _count(10**6),
    vol.Optional(const.CONF_DAILY_TOKEN_LIMIT): _count(10**9),
    vol.Optional(const.CONF_CONTEXT_TOKENS): _count(10**7, least=1024),
    vol.Optional(const.CONF_FALLBACK_BRAIN): selector.SelectSelector(
        {
            "options": list(BRAIN_FORMS),
            "translation_key": "brain",
            "mode": selector.SelectSelectorMode.DROPDOWN,
        }
    ),
    vol.Optional(const.CONF_FALLBACK_NOTIFY): selector.TextSelector(),
    vol.Optional(const.CONF_HEARTBEAT_URL): selector.TextSelector(
        {"type": selector.TextSelectorType.PASSWORD}
    ),
    vol.Optional(const.CONF_SEARXNG_URL): _URL,
    vol.Optional(const.CONF_ONE_TAP_APPROVALS): selector.BooleanSelector(),
}


def recipients_field(choices: Mapping[str, str]) -> Form:
    """Return the field that offers these recipients, and takes others too."""
    options = [
        selector.SelectOptionDict(value=value, label=label)
        for value, label in choices.items()
    ]
    choice = selector.SelectSelector(
        {"options": options, "multiple": True, "custom_value": True}
    )
    return {vol.Optional(const.CONF_DEFAULT_RECIPIENTS): choice}


def fallback_field(choices: Mapping[str, str]) -> Form:
    """Return the field that offers the notifiers among these recipients."""
    options = [
        selector.SelectOptionDict(value=value, label=label)
        for value, label in choices.items()
        if value.startswith("notify.")
    ]
    choice = selector.SelectSelector({"options": options, "custom_value": True})
    return {vol.Optional(const.CONF_FALLBACK_NOTIFY): choice}


def is_address(text: str) -> bool:
    """Whether text can be fetched as it is, query and all."""
    return is_url(text.partition("?")[0]) and not re.search(r"\s", text)


def is_url(text: str) -> bool:
    """Whether text can be a server's address."""
    try:
        # Paths are appended to it, and a password in it would be shown in the clear.
        plain = re.fullmatch(r"(?i)https?://[^\s?#@]+", text) and text.isprintable()
        return bool(plain and (URL(text).host or "").encode("idna"))
    except ValueError:
        return False


_is_api = re.compile(r".*/(?:v\d\w*|openai|compat)").fullmatch
is_token = re.compile(r"[!-~]*").fullmatch

# Field, what must hold of it, and the error if it does not. A field's last error wins.
type Rule = tuple[str, Callable[[str], object], str]
RULES: tuple[Rule, ...] = (
    (const.CONF_BRAIN_URL, is_url, "invalid_url"),
    (const.CONF_BRAIN_TOKEN, is_token, "invalid_token"),
    (const.CONF_NTFY_URL, is_url, "invalid_url"),
    (const.CONF_NTFY_TOKEN, is_token, "invalid_token"),
    (
        const.CONF_NTFY_TOPIC,
        re.compile(r"[-_A-Za-z0-9]{1,64}").fullmatch,
        "invalid_topic",
    ),
    (
        const.CONF_NTFY_TOPIC,
        lambda topic: topic not in RESERVED_TOPICS,
        "reserved_topic",
    ),
)
BRAIN_RULES: dict[str, tuple[Rule, ...]] = {
    "openai": ((const.CONF_BRAIN_URL, _is_api, "missing_v1"),)
}


def tidy(form: Form, typed: Answers) -> Answers:
    """Drop what pasting adds, and optional fields that were left blank."""
    answers = {}
    for field in form:
        value = typed.get(field, "")
        if isinstance(value, str):
            value = value.strip()
            if form[field] is _URL:
                value = value.rstrip("/")
        if value != "" or isinstance(field, vol.Required):
            answers[str(field)] = value
    return answers


def broken(rules: Iterable[Rule], answers: Answers) -> dict[str, str]:
    """Return the error of each field that breaks a rule."""
    return {
        field: error
        for field, holds, error in rules
        if field in answers and not holds(answers[field])
    }


def moved_token(saved: Mapping[str, Any], answers: Answers) -> str | None:
    """Return the field of a saved token that would now go to another server."""
    for url, token in (
        (const.CONF_BRAIN_URL, const.CONF_BRAIN_TOKEN),
        (const.CONF_NTFY_URL, const.CONF_NTFY_TOKEN),
    ):
        is_kept = token in saved and saved[token] == answers.get(token)
        if not is_kept or url not in answers or not is_url(answers[url]):
            continue
        if URL(answers[url]).origin() != URL(saved[url]).origin():
            return token
    return None


def differ(saved: Mapping[str, Any], answers: Answers, keys: Iterable[str]) -> bool:
    """Whether any of these settings was changed, added or removed."""
    return any(saved.get(key) != answers.get(key) for key in keys)


def without(answers: Answers, form: Form) -> Answers:
    """Return the answers that belong to other forms."""
    return {key: value for key, value in answers.items() if key not in form}


def subfolder(root: str, typed: str) -> str | None:
    """Return a private folder's path from `root`, or None if it is not one."""
    if not typed.isprintable():
        return None
    path = os.path.relpath(Path(root, typed), root)
    # A leading dot is the root, outside it, or hidden; www is served without a login.
    if path.startswith(".") or Path(path).parts[0].lower() == "www":
        return None
    return path
