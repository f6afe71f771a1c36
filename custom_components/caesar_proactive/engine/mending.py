"""Find the actions that were corrected while an alarm's problem lasts."""

from ..brains.reply import Call
from ..incidents.facts import Incident
from ..incidents.register import Register
from ..sources.base import Trigger
from ..sources.roster import Roster
from ..util.lists import union
from ..util.store import Table


class Mending:
    """Gives each of an alarm's actions to an incident once at most."""

    def __init__(
        self, roster: Roster, register: Register, tried: Table[list[str]]
    ) -> None:
        self._roster = roster
        self._register = register
        self._tried = tried
        """By incident, the keys of the actions that it has been given."""

    def note(self, incident: Incident, trigger: Trigger) -> None:
        """Note that an incident has been given a trigger's present actions."""
        if trigger.critical and trigger.actions and incident.entities:
            keys = [one.key for one in trigger.actions]
            self._tried[incident.id] = union(self._tried.get(incident.id, []), keys)

    def take_due(self) -> list[tuple[Incident, list[Call]]]:
        """Return, once, the new actions of each incident in which one has failed."""
        found = []
        for incident_id, tried in list(self._tried.items()):
            if not (incident := self._register.incidents.get(incident_id)):
                del self._tried[incident_id]
            elif self._needs_help(incident):
                trigger = self._roster.triggers[incident.trigger_id]
                calls = [one.call for one in trigger.actions if one.key not in tried]
                if calls and trigger.critical:
                    self.note(incident, trigger)
                    found.append((incident, calls))
        return found

    def _needs_help(self, incident: Incident) -> bool:
        if not (incident.entities and incident.failures):
            return False
        roster = self._roster
        if incident.trigger_id not in roster.triggers or roster.is_silenced(
            incident.trigger_id
        ):
            return False
        # After a press, the household has taken the devices in hand.
        others = self._register.of_trigger(incident.trigger_id)
        return not any(one.pressed and not one.ending for one in others)
