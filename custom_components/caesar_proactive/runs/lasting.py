"""Find a problem that lasts, and that the button of one that is over would worsen."""

from collections.abc import Collection, Iterable

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..incidents.facts import Incident
from ..sources.base import FixedCall, Trigger


def lasting_problem(
    hass: HomeAssistant,
    own: Trigger,
    button: FixedCall,
    triggers: Iterable[Trigger],
    open_news: Collection[Incident],
) -> str | None:
    """Return its name. It is the trigger's own, or an alarm's with the same device."""
    for trigger in triggers:
        is_related = trigger.critical and trigger.enabled and _shares(trigger, button)
        if not (trigger.id == own.id or is_related):
            continue
        if name := _matching(hass, trigger):
            return name
        if any(one.trigger_id == trigger.id and not one.is_aside for one in open_news):
            return trigger.name
    return None


def _shares(trigger: Trigger, button: FixedCall) -> bool:
    """Whether one of its actions aims at what the button aims at."""
    return any(
        {*ids} & {*action.target.get(kind, ())}
        for action in trigger.actions
        for kind, ids in button.target.items()
    )


def _matching(hass: HomeAssistant, trigger: Trigger) -> str | None:
    """Return a sensor that matches. In a cooldown or a snooze, it has no incident."""
    source = trigger.source
    match = source.match
    if not (match and match.wants_value and source.in_window(dt_util.utcnow())):
        return None
    # With a further test, a match alone is no problem.
    if trigger.when or trigger.conditions:
        return None
    for state in hass.states.async_all():
        is_lasting = state.domain != "event" and source.selects(hass, state)
        if is_lasting and match.is_real(state.state) and match.holds(state.state):
            return state.name
    return None
