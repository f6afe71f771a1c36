"""The fields of each form, and what can be checked without asking a server."""

from collections.abc import Callable, Iterable
import os
from pathlib import Path
import re
from typing import Any

import voluptuous as vol
from yarl import URL

from homeassistant.const import CONF_MODEL, CONF_VERIFY_SSL
from homeassistant.helpers.selector import (
    BooleanSelector,
    EntitySelector,
    NumberSelector,
    NumberSelectorMode,
    SelectSelector,
    SelectSelectorMode,
    TextSelector,
    TextSelectorType,
)

from .brains.ai_task import CONF_AI_TASK_ENTITY_ID
from .const import (
    AI_TASK,
    CONF_BRAIN_TOKEN,
    CONF_BRAIN_URL,
    CONF_CONTEXT_TOKENS,
    CONF_DAILY_RUN_LIMIT,
    CONF_DAILY_TOKEN_LIMIT,
    CONF_DEFAULT_PRIORITY,
    CONF_FALLBACK_BRAIN,
    CONF_FALLBACK_NOTIFY,
    CONF_FOLDER,
    CONF_MAX_CONCURRENT_RUNS,
    CONF_NTFY_TOKEN,
    CONF_NTFY_TOPIC,
    CONF_NTFY_URL,
    CONF_ONE_TAP_APPROVALS,
    CONF_SEARXNG_URL,
)

type Answers = dict[str, Any]
type Form = dict[Any, Any]

TEST_CALL = "test_call"
RESERVED_TOPICS = (
    *("account", "app", "docs", "file", "login"),
    *("metrics", "settings", "signup", "static", "v1"),
)


def _count(most: int, least: int = 1) -> Any:
    box = NumberSelector({"min": least, "max": most, "mode": NumberSelectorMode.BOX})
    return vol.All(box, vol.Coerce(int))


_URL = TextSelector({"type": TextSelectorType.URL})
_SECRET = TextSelector({"type": TextSelectorType.PASSWORD, "autocomplete": "off"})
_TEST_FORM: Form = {vol.Optional(TEST_CALL): BooleanSelector()}
_SERVER_FORM: Form = {
    vol.Required(CONF_BRAIN_URL): _URL,
    vol.Optional(CONF_BRAIN_TOKEN): _SECRET,
    vol.Optional(CONF_MODEL): TextSelector(),
    vol.Required(CONF_VERIFY_SSL, default=True): BooleanSelector(),
    **_TEST_FORM,
}
BRAIN_FORMS: dict[str, Form] = {
    "caesar": _SERVER_FORM,
    "openai": _SERVER_FORM,
    "ai_task": {
        vol.Required(CONF_AI_TASK_ENTITY_ID): EntitySelector({"domain": AI_TASK}),
        **_TEST_FORM,
    },
}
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
    vol.Optional(CONF_CONTEXT_TOKENS): _count(10**7, 1024),
    vol.Optional(CONF_FALLBACK_BRAIN): SelectSelector(
        {
            "options": list(BRAIN_FORMS),
            "translation_key": "brain",
            "mode": SelectSelectorMode.DROPDOWN,
        }
    ),
    vol.Optional(CONF_FALLBACK_NOTIFY): TextSelector(),
    vol.Optional(CONF_SEARXNG_URL): _URL,
    vol.Optional(CONF_ONE_TAP_APPROVALS): BooleanSelector(),
}


def is_url(text: str) -> bool:
    """Whether text can be a server's address."""
    try:
        # Paths are appended to it, and a password in it would be shown in the clear.
        plain = re.fullmatch(r"(?i)https?://[^\s?#@]+", text) and text.isprintable()
        return bool(plain and (URL(text).host or "").encode("idna"))
    except ValueError:
        return False


_is_api = re.compile(r".*/(?:v\d\w*|openai|compat)").fullmatch
_is_token = re.compile(r"[!-~]*").fullmatch

# Field, what must hold of it, and the error if it does not. A field's last error wins.
type Rule = tuple[str, Callable[[str], object], str]
RULES: tuple[Rule, ...] = (
    (CONF_BRAIN_URL, is_url, "invalid_url"),
    (CONF_BRAIN_TOKEN, _is_token, "invalid_token"),
    (CONF_NTFY_URL, is_url, "invalid_url"),
    (CONF_NTFY_TOKEN, _is_token, "invalid_token"),
    (CONF_NTFY_TOPIC, re.compile(r"[-_A-Za-z0-9]{1,64}").fullmatch, "invalid_topic"),
    (CONF_NTFY_TOPIC, lambda topic: topic not in RESERVED_TOPICS, "reserved_topic"),
)
BRAIN_RULES: dict[str, tuple[Rule, ...]] = {
    "openai": ((CONF_BRAIN_URL, _is_api, "missing_v1"),)
}


def tidy(form: Form, typed: Answers) -> Answers:
    """Drop what pasting adds, and optional fields that were left blank."""
    answers = {}
    for field in form:
        value = typed.get(field, "")
        if isinstance(value, str):
            value = value.strip().rstrip("/") if form[field] is _URL else value.strip()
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


def tokens_of(form: Form) -> Form:
    """Return the part of a form that asks for tokens."""
    return {field: input_ for field, input_ in form.items() if input_ is _SECRET}


def without(answers: Answers, form: Form) -> Answers:
    """Return the answers that belong to other forms."""
    return {key: value for key, value in answers.items() if key not in form}


def subfolder(root: str, typed: str) -> str | None:
    """Return a private folder's path from `root`, or None if it is not one."""
    if not typed.isprintable():
        return None
    path = os.path.relpath(Path(root, typed), root)
    # A leading dot is the root, outside it, or hidden; www is served without a login.
    return None if path[0] == "." or Path(path).parts[0].lower() == "www" else path
