"""Keep the owner's calls aimed at their devices, through renames and removals."""

from collections.abc import Collection
from dataclasses import replace

from homeassistant.const import ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant, callback

from ..brains.reply import Call
from ..policy.targets import members
from ..sources.roster import Roster
from ..util.store import Table


class Targets:
    """Remembers the new id of each entity that a call still names by an old one."""

    def __init__(self, hass: HomeAssistant, roster: Roster, moved: Table[str]) -> None:
        self._hass = hass
        self._roster = roster
        self._moved = moved

    @callback
    def rename(self, old: str, new: str) -> None:
        """Follow an entity to its new id."""
        named = {
            entity_id
            for trigger in self._roster.triggers.values()
            for call in trigger.fixed_calls
            for entity_id in call.target.get("entity_id", ())
        }
        for entity_id in named:
            if old in (entity_id, self._moved.get(entity_id)):
                self._moved[entity_id] = new

    def new_id(self, entity_id: str) -> str | None:
        """Return what an entity is called now, if nothing has its old id."""
        return None if self._hass.states.get(entity_id) else self._moved.get(entity_id)

    def present(self, call: Call) -> Call:
        """Return a call with the ids that its entities have now."""
        target = call.input["target"]
        if "entity_id" not in target:
            return call
        ids = [self.new_id(one) or one for one in target["entity_id"]]
        return replace(call, input=call.input | {"target": target | {"entity_id": ids}})

    def missed(self, call: Call, reached: Collection[str]) -> list[str]:
        """Return the entities that a call names, and does not reach."""
        missed = []
        for entity_id in call.input["target"].get("entity_id", ()):
            state = self._hass.states.get(entity_id)
            is_several = entity_id == ENTITY_MATCH_ALL or (state and members(state))
            if not (is_several or entity_id in reached):
                missed.append(entity_id)
        return missed
