"""Notice that an incident's entities are back to normal, or are gone for good."""

from homeassistant.core import HomeAssistant

from ..sources.roster import Roster
from ..tools.home import Home
from ..util.clock import now
from ..util.store import ConfirmedStore
from . import wording
from .facts import RECOVERED, REMOVED, Ending, Incident
from .placeholders import fill
from .plan import DAY
from .register import Register


class Recoveries:
    """Ends an incident with its last entity, and remembers when each one recovered."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        roster: Roster,
        home: Home,
        register: Register,
    ) -> None:
        self._hass = hass
        self._store = store
        self._roster = roster
        self._home = home
        self._register = register

    def cleared_at(self, trigger_id: str, entity_id: str) -> float:
        """Return when its recovery last cleared news, or ended an escalation."""
        return float(self._store.table("recovered", trigger_id).get(entity_id, 0))

    def dropped_at(self, trigger_id: str, entity_id: str) -> float:
        """Return when its recovery last cleared news that nobody had been sent."""
        return float(self._store.table("dropped", trigger_id).get(entity_id, 0))

    def observe(self, incident: Incident, entity_id: str, *, is_started: bool) -> bool:
        """Note that an entity's match is over, and return whether all of them are.

        Until Home Assistant `is_started`, a missing entity may yet appear.
        """
        state = self._hass.states.get(entity_id)
        is_running = incident.question and incident.question.running
        if is_running or not incident.match:
            return False
        if state and incident.match.is_over(state):
            reason = RECOVERED
            self._note_cleared(incident, entity_id)
        elif is_started and self._is_abandoned(incident, entity_id):
            reason = REMOVED
        else:
            return False
        self._register.release(incident, entity_id)
        if incident.entities:
            return False
        ending = Ending(reason=reason, at=now())
        if state and reason == RECOVERED and incident.terms.recovered:
            fills = {"name": incident.terms.name} | incident.fills
            fills["time"] = wording.clock(ending.at)
            fills["state"] = self._home.display_state(entity_id, state.state)
            ending.text = fill(incident.terms.recovered, fills)
        self._register.end(incident, ending)
        return True

    def _is_abandoned(self, incident: Incident, entity_id: str) -> bool:
        """Whether an entity will never be seen to recover, or is of no more concern."""
        if incident.question or now() - incident.opened_at < DAY:
            return False
        if not (state := self._hass.states.get(entity_id)):
            return True
        # An edit that leaves it out may be a slip of the pen, so an alarm rings on.
        trigger = self._roster.triggers.get(incident.trigger_id)
        is_ringing = incident.terms.critical and not incident.answer
        if not trigger or is_ringing:
            return False
        return not trigger.source.selects(self._hass, state)

    def _note_cleared(self, incident: Incident, entity_id: str) -> None:
        trigger = self._roster.triggers.get(incident.trigger_id)
        terms = incident.terms
        matters = incident.told and (terms.clear or terms.recovered or terms.escalate)
        if terms.clear and not incident.told and trigger and trigger.cooldown_seconds:
            self._store.table("dropped", incident.trigger_id)[entity_id] = now()
        # A trigger with a typo has not seen it, and needs to know once it is mended.
        if not trigger or (matters and trigger.cooldown_seconds):
            self._store.table("recovered", incident.trigger_id)[entity_id] = now()
