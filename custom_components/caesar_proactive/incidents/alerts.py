"""The alert of one match: the owner's words filled in, or else code's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT, STATE_ON
from homeassistant.core import HomeAssistant, State

from ..const import CONF_DEFAULT_PRIORITY
from ..delivery.base import Notification
from ..sources.base import ALARM_PRIORITY, Occurrence, Trigger
from ..tools.home import Home
from ..util.clock import local
from ..util.text import truncate
from ..util.words import say, some
from .facts import Incident
from .placeholders import entities_in, fill, of_data
from .wording import QUIET, clock

HAZARDS = ("moisture", "smoke", "carbon_monoxide", "gas", "safety")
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
        return Wanted(trigger.alert.send if trigger.prompt else "first")
    if not trigger.has_default_alert:
        return None
    if not trigger.prompt or (seen.is_test and trigger.critical):
        return Wanted("first", is_default=True)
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


def marked(notification: Notification, seen: Occurrence) -> Notification:
    """Return a notification that says so if it is a test, or has missed its time."""
    if missed_at := seen.cause.get("missed_at"):
        message = say("missed", message=notification.message, time=clock(missed_at))
        notification = replace(notification, message=message)
    if not seen.is_test:
        return notification
    return replace(notification, title=say("test_title", title=notification.title))


class Alerts:
    """Words alerts in the home's own terms."""

    def __init__(
        self, hass: HomeAssistant, config: Mapping[str, Any], home: Home
    ) -> None:
        self._hass = hass
        self._home = home
        self._priority = int(config.get(CONF_DEFAULT_PRIORITY, 3))

    def fills(self, trigger: Trigger, seen: Occurrence) -> dict[str, str]:
        """Return what each placeholder means.

        Beside them are `was`, the state for a sentence, and `group`, a group's names.
        """
        unit = _attributes(seen).get(ATTR_UNIT_OF_MEASUREMENT)
        fills = self._of_entities(seen.entity_ids, seen.cause.get("to"), unit)
        if seen.is_test and (watched := trigger.source.watched(self._hass)):
            fills = self._as_if_matching(trigger, watched[0])
        elif not seen.entity_ids:
            fills["name"] = say("times", name=trigger.name, count=len(seen.others) + 1)
        is_group = seen.others and len(seen.entity_ids) != 1
        fills["group"] = fills["name"] if is_group else ""
        fills["time"] = local(seen.since or seen.at)
        if trigger.alert:
            fills |= of_data(trigger.alert, seen, self._home.name)
        return fills

    def notification(
        self, trigger: Trigger, kind: Wanted, fills: Mapping[str, str]
    ) -> Notification:
        """Return the alert."""
        title = trigger.name
        priority = trigger.priority or self._priority
        if trigger.critical:
            priority = ALARM_PRIORITY
        if alert := trigger.alert:
            title = fill(alert.title, fills) if alert.title else title
            priority = alert.priority or priority
            message = fill(alert.message, fills) or trigger.name
            if fills.get("group") and "{name}" not in alert.message:
                message += f"\n{fills['group']}"
        else:
            key = "default_alert" if fills.get("was") else "default_alert_event"
            message = say(key, name=fills["name"], state=fills.get("was"))
            if kind.is_minor:
                priority = QUIET
                message = f"{fills['time']} {message}"
            if kind.send == "on_failure":
                message = f"{message} {say('default_alert_unjudged')}"
        return Notification(
            tag="",
            title=truncate(title, _MAX_TITLE_BYTES),
            message=message,
            priority=priority,
            link=trigger.click,
        )

    def named_in(self, trigger: Trigger, seen: Occurrence) -> list[str]:
        """Return the entities that an alert names from the event's data."""
        found = entities_in(trigger.alert, seen) if trigger.alert else []
        return list(filter(self._hass.states.get, found))

    def reword(self, incident: Incident, trigger: Trigger) -> None:
        """Have an alert that was sent say next time what the file and the home do."""
        states = self._matching(incident)
        if not (
            states and incident.fills and (trigger.alert or trigger.has_default_alert)
        ):
            return
        unit = states[0].attributes.get(ATTR_UNIT_OF_MEASUREMENT)
        # One that has gone silent has not recovered, and so is still named.
        entity_ids = list(dict.fromkeys([states[0].entity_id, *incident.entities]))
        fills = incident.fills | self._of_entities(entity_ids, states[0].state, unit)
        fills["group"] = "" if incident.subject else fills["name"]
        # What has waited must not tell of what has cleared meanwhile.
        is_outdated = incident.was_held and incident.terms.clear
        for report in incident.reports:
            if report.is_alert and (report.was_sent or is_outdated):
                new = self.notification(trigger, Wanted(report.send), fills)
                report.notification = replace(new, picture=report.notification.picture)

    def _as_if_matching(self, trigger: Trigger, state: State) -> dict[str, str]:
        match = trigger.source.match
        value = match.to[0] if match and match.to else state.state
        unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
        return self._of_entities([state.entity_id], value, unit)

    def _matching(self, incident: Incident) -> list[State]:
        if incident.storm or not (match := incident.match):
            return []
        states = filter(None, map(self._hass.states.get, incident.entities))
        return [one for one in states if match.is_real(one.state)]

    def _of_entities(
        self, entity_ids: Sequence[str], value: str | None, unit: str | None
    ) -> dict[str, str]:
        home = self._home
        areas = dict.fromkeys(area.name for area in map(home.area, entity_ids) if area)
        name = some([home.name(entity_id) for entity_id in entity_ids])
        state = was = ""
        if entity_ids and value:
            state = home.display_state(entity_ids[0], value)
            was = f"{state} {unit}" if unit else state
            was = was if state == value or unit else was.lower()
            was = say("state_hidden") if home.is_hidden(entity_ids[0]) else was
        return {
            "name": name,
            "area": some(list(areas)) or self._hass.config.location_name,
            "state": state,
            "was": was,
        }
