"""Find the owner's calls that would come to nothing, before they are needed."""

import asyncio

import voluptuous as vol

from homeassistant.const import ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant

from ..config.names import Name
from ..config.yaml_files import Problem, line_of
from ..errors import ToolError
from ..policy.evaluate import depends_on
from ..policy.model import Policy, Verdict
from ..runs.targets import Targets
from ..sources.base import FixedCall, Trigger
from ..tools.gate import Gate
from ..util.actions import action_name
from ..util.clock import now
from ..util.text import truncate
from ..util.words import say, some
from .folder import Folder
from .named import Placed, calls_in

# An area may lose its valve with no change to any name.
_AGAIN_SECONDS = 60


class CallCheck:
    """Puts each call to the gate, and carries none out."""

    def __init__(self, hass: HomeAssistant, gate: Gate, targets: Targets) -> None:
        self.targets = targets
        self._hass = hass
        self._gate = gate
        self._found: list[Placed] = []
        self._reading: object = None
        self._checked_at = 0.0

    async def doubts(self, folder: Folder) -> list[Placed]:
        """Return what is wrong with the calls in the files, each with its place."""
        reading = folder.reading
        is_fresh = (
            reading is self._reading and now() - self._checked_at < _AGAIN_SECONDS
        )
        if is_fresh and not self._found:
            return []
        self._reading = reading
        self._checked_at = now()
        found = []
        for trigger in list(folder.triggers.triggers.values()):
            for path, call in calls_in(trigger):
                if doubt := await self.doubt(call, trigger, folder.policy):
                    line = line_of(reading.triggers.entries[trigger.id], path)
                    file = reading.files[trigger.id]
                    found.append(
                        (doubt, Problem(file, line, "", f"trigger {trigger.id}"))
                    )
                await asyncio.sleep(0)
        self._found = found
        return found

    async def doubt(
        self, call: FixedCall, trigger: Trigger, policy: Policy
    ) -> Name | None:
        """Return what is wrong with a call, unless that is one of its names."""
        domain, _, name = call.action.partition(".")
        service = self._hass.services.async_services_for_domain(domain).get(name)
        entity_ids = {*call.target.get("entity_id", ())} - {ENTITY_MATCH_ALL}
        if policy.broken or not (
            service and all(map(self._hass.states.get, entity_ids))
        ):
            return None
        try:
            request, decision = await self._gate.judge(
                call.call, trigger, is_fixed=True
            )
            if service.schema and request.actions:
                service.schema(request.input["data"] | request.input["target"])
        except (ToolError, vol.Invalid) as err:
            reason = truncate(str(err).rstrip("."), 200)
            return Name(
                "doubt",
                say(
                    "call_has_bad_data",
                    action=action_name(self._hass, call.action),
                    reason=reason,
                ),
            )
        if decision.verdict is not Verdict.DENY:
            missed = self.targets.missed(call.call, request.entities)
            text = say(
                "call_misses",
                action=action_name(self._hass, call.action),
                names=some(missed),
            )
            return Name("doubt", text) if missed else None
        if decision.rule in ("target", "always_denied"):
            return Name(
                "doubt",
                say(
                    f"call_{decision.rule}", action=action_name(self._hass, call.action)
                ),
            )
        if not depends_on(policy, request.actions, decision):
            return Name(
                "doubt",
                say(
                    "call_denied",
                    action=action_name(self._hass, call.action),
                    rule=decision.rule,
                ),
            )
        return None
