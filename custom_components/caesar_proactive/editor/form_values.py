"""Values as Home Assistant's own editors take them, and as they leave them."""

from typing import Any

from homeassistant.helpers import config_validation as cv

from ..util.journal import Json

_OFTEN_EMPTY = ("metadata", "target", "data")
_OFFSETS = ("offset", "before_offset", "after_offset")


def with_plain_offsets(value: Any) -> Any:
    """Return blocks with `{minutes: -30}` as "-00:30:00", which alone they can show."""
    if isinstance(value, list):
        return [with_plain_offsets(one) for one in value]
    if not isinstance(value, dict):
        return value
    kinds = (value.get(key) for key in ("trigger", "platform", "condition"))
    has_text_offsets = any(kind in ("sun", "calendar") for kind in kinds)
    return {
        key: _as_text(one)
        if has_text_offsets and key in _OFFSETS and isinstance(one, dict)
        else with_plain_offsets(one)
        for key, one in value.items()
    }


def _as_text(period: Json) -> str:
    total = round(cv.time_period(period).total_seconds())
    minutes, seconds = divmod(abs(total), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{'-' if total < 0 else ''}{hours:02}:{minutes:02}:{seconds:02}"


def tidied(trigger: Json) -> Json:
    """Return it without the empty keys that the action editor leaves."""
    entry = dict(trigger)
    if isinstance(actions := entry.get("actions"), list):
        entry["actions"] = list(map(_tidied_call, actions))
    alert = entry.get("alert")
    if isinstance(alert, dict) and isinstance(alert.get("buttons"), list):
        entry["alert"] = alert | {"buttons": list(map(_tidied_call, alert["buttons"]))}
    return entry


def _tidied_call(call: Any) -> Any:
    if not isinstance(call, dict):
        return call
    return {key: one for key, one in call.items() if one or key not in _OFTEN_EMPTY}
