"""Names that users and their scripts rely on."""

from typing import Final

DOMAIN: Final = "caesar_proactive"
TITLE: Final = "CAESAR Proactive"
EVENT_AUDIT: Final = f"{DOMAIN}_audit"
# The logbook shows every event of a type or none, so its lines are a type of their own.
EVENT_LOGBOOK: Final = f"{DOMAIN}_logbook"
PANEL_PATH: Final = "caesar-proactive"
# Spelt out, since importing ai_task would load the voice stack into every home.
AI_TASK: Final = "ai_task"

# Used in place of a trigger's id for the hub itself; no trigger may have it.
HUB_ID: Final = "proactive"
SWITCH_KEY: Final = "armed"
NEXT_RUN_KEY: Final = "next_run"
TOKEN_HEADER: Final = "X-Approval-Token"

# Recipients.
NTFY: Final = "ntfy"
HOME: Final = "home"

# The `brain` of a home that has no model.
NO_BRAIN: Final = "none"

CONF_AI_TASK_ENTITY_ID: Final = "ai_task_entity_id"
CONF_BRAIN: Final = "brain"
CONF_BRAIN_URL: Final = "brain_url"
CONF_BRAIN_TOKEN: Final = "brain_token"
CONF_NTFY_URL: Final = "ntfy_url"
CONF_NTFY_TOPIC: Final = "ntfy_topic"
CONF_NTFY_TOKEN: Final = "ntfy_token"
CONF_DEFAULT_RECIPIENTS: Final = "default_recipients"
CONF_DEFAULT_PRIORITY: Final = "default_priority"

CONF_FOLDER: Final = "folder"
CONF_MAX_CONCURRENT_RUNS: Final = "max_concurrent_runs"
CONF_DAILY_RUN_LIMIT: Final = "daily_run_limit"
CONF_DAILY_TOKEN_LIMIT: Final = "daily_token_limit"
CONF_CONTEXT_TOKENS: Final = "context_tokens"
CONF_FALLBACK_BRAIN: Final = "fallback_brain"
CONF_FALLBACK_NOTIFY: Final = "fallback_notify"
CONF_HEARTBEAT_URL: Final = "heartbeat_url"
CONF_SEARXNG_URL: Final = "searxng_url"
CONF_ONE_TAP_APPROVALS: Final = "one_tap_approvals"

DEFAULT_OPTIONS: Final = {
    CONF_FOLDER: DOMAIN,
    CONF_MAX_CONCURRENT_RUNS: 2,
    CONF_DEFAULT_RECIPIENTS: [NTFY],
}
