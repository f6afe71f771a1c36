"""Keep triggers and their calls on their devices, through renames and removals."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from homeassistant.const import ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant, callback

from ..brains.reply import Call
from ..policy.targets import members
from ..sources.base import Trigger
from ..sources.roster import Roster
from ..util.store import Table


class Targets:
    """Remembers the new id of each entity that a trigger still names by an old one."""

    def __init__(self, hass: HomeAssistant, roster: Roster, moved: Table[str]) -> None:
        self._hass = hass
        self._roster = roster
        self._moved = moved
        self._followed: dict[str, str] = {}

    @callback
    def rename(self, old: str, new: str) -> None:
        """Follow an entity to its new id."""
        for earlier in [key for key, present in self._moved.items() if present == old]:
            self._moved[earlier] = new
        if any(old in _entity_ids(one) for one in self._roster.triggers.values()):
            self._moved[old] = new

    @callback
    def release(self, entity_id: str) -> None:
        """Stop following what once had this id, since it is in use again."""
        if entity_id in self._moved:
            del self._moved[entity_id]

    def new_id(self, entity_id: str) -> str | None:
        """Return what an entity is called now, if nothing has its old id."""
        return None if self._hass.states.get(entity_id) else self._moved.get(entity_id)

    @property
    def has_changed(self) -> bool:
        """Whether `follow` would give other triggers than it last did."""
        return self._new_ids() != self._followed

    def follow(self, triggers: Mapping[str, Trigger]) -> Mapping[str, Trigger]:
        """Return the triggers, each watching its entities under their present ids."""
        self._followed = self._new_ids()
        if not self._followed:
            return triggers
        return {
            key: replace(trigger, source=trigger.source.following(self._followed))
            for key, trigger in triggers.items()
        }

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

    def _new_ids(self) -> dict[str, str]:
        return {old: new for old in self._moved if (new := self.new_id(old))}


def _entity_ids(trigger: Trigger) -> set[str]:
    """Return those that it watches, and those that its calls are aimed at."""
    found = {name.value for _, name in trigger.source.names() if name.kind == "entity"}
    for call in trigger.fixed_calls:
        found.update(call.target.get("entity_id", ()))
    return found
