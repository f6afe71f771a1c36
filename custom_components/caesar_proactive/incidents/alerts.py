"""The alert of one match: the owner's words filled in, or else code's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT, STATE_ON
from homeassistant.core import HomeAssistant

from ..const import CONF_DEFAULT_PRIORITY
from ..delivery.base import Notification
from ..sources.base import Occurrence, Trigger
from ..sources.schema import PLACEHOLDER
from ..tools.home import Home
from ..util.clock import local
from ..util.text import clamp
from ..util.words import say, some
from .wording import QUIET

HAZARDS = ("moisture", "smoke", "carbon_monoxide", "gas", "safety")
ALARM_PRIORITY = 5
_MAX_TITLE_BYTES = 400


@dataclass(frozen=True, slots=True)
class Wanted:
    """Which alert a match has."""

    send: str
    is_default: bool = False
    is_minor: bool = False
    """Whether it only says, in passing, that the model could not judge the match."""


def wanted(trigger: Trigger, seen: Occurrence) -> Wanted | None:
    """Return the kind of alert that a match has, if it has one."""
    if trigger.alert:
        return Wanted(trigger.alert.send)
    if not trigger.has_default_alert:
        return None
    if any(map(_is_hazard, (seen, *seen.others))):
        return Wanted("first" if trigger.critical else "unless_told", is_default=True)
    return Wanted("on_failure", is_default=True, is_minor=not trigger.critical)


def goes_first(trigger: Trigger, seen: Occurrence) -> bool:
    """Whether a match has an alert that does not wait for the model."""
    kind = wanted(trigger, seen)
    return bool(kind and kind.send == "first")


def _attributes(seen: Occurrence) -> Mapping[str, Any]:
    return seen.data["new_state"]["attributes"] if seen.entity_id and seen.data else {}


def _is_hazard(seen: Occurrence) -> bool:
    return (
        (seen.entity_id or "").startswith("binary_sensor.")
        and seen.cause.get("to") == STATE_ON
        and _attributes(seen).get(ATTR_DEVICE_CLASS) in HAZARDS
    )


def fill(text: str, fills: Mapping[str, str]) -> str:
    """Fill the placeholders. What fills one is never read for more of them."""
    return PLACEHOLDER.sub(lambda found: fills.get(found[1], ""), text).strip()


class Alerts:
    """Words alerts in the home's own terms."""

    def __init__(
        self, hass: HomeAssistant, config: Mapping[str, Any], home: Home
    ) -> None:
        self._hass = hass
        self._home = home
        self._priority = int(config.get(CONF_DEFAULT_PRIORITY, 3))

    def fills(self, trigger: Trigger, seen: Occurrence) -> dict[str, str]:
        """Return what each placeholder means, and `was`: the state, for a sentence."""
        home = self._home
        entities = seen.entity_ids
        areas = dict.fromkeys(area.name for area in map(home.area, entities) if area)
        name = some([home.name(entity_id) for entity_id in entities]) or trigger.name
        if seen.others and not entities:
            name = say("times", name=trigger.name, count=len(seen.others) + 1)
        state = was = ""
        if entities and (value := seen.cause.get("to")):
            state = home.spoken(entities[0], value)
            unit = _attributes(seen).get(ATTR_UNIT_OF_MEASUREMENT)
            was = f"{state} {unit}" if unit else state
            was = was if state == value or unit else was.lower()
            was = say("state_hidden") if home.is_hidden(entities[0]) else was
        return {
            "name": name,
            "area": some(list(areas)) or self._hass.config.location_name,
            "state": state,
            "time": local(seen.since or seen.at),
            "was": was,
        }

    def notification(
        self, trigger: Trigger, seen: Occurrence, kind: Wanted, fills: dict[str, str]
    ) -> Notification:
        """Return the alert."""
        title = trigger.name
        priority = ALARM_PRIORITY if trigger.critical else self._priority
        if alert := trigger.alert:
            title = fill(alert.title, fills) if alert.title else title
            priority = alert.priority or priority
            message = fill(alert.message, fills) or trigger.name
            is_group = seen.others and len(seen.entity_ids) != 1
            if is_group and "{name}" not in alert.message:
                message += f"\n{fills['name']}"
        else:
            key = "default_alert" if seen.entity_id else "default_alert_event"
            message = say(key, name=fills["name"], state=fills["was"])
            if kind.is_minor:
                priority = QUIET
                message = f"{fills['time']} {message}"
            if kind.send == "on_failure":
                message = f"{message} {say('default_alert_unjudged')}"
        return Notification(
            tag="",
            title=clamp(title, _MAX_TITLE_BYTES),
            message=message,
            priority=priority,
            link=trigger.click,
            picture=seen.picture,
        )
