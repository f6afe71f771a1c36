"""Home Assistant's own conditions, which any kind of trigger may have."""

from collections.abc import Sequence
import contextvars
import re
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import condition, config_validation as cv
from homeassistant.util import dt as dt_util

from ..config import blocks
from ..config.fields import Mistake
from ..policy.facts import ExpressionError
from ..util.text import truncate
from ..util.words import say
from .base import Occurrence, Source, Trigger

_TEMPLATE = re.compile(r"{[{%].*?[}%]}")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


async def validated(hass: HomeAssistant, conditions: Sequence[Any]) -> list[Any]:
    """Return them as Home Assistant has validated them, or raise `Mistake`."""

    async def validate(block: Any) -> list[Any]:
        found = cv.CONDITIONS_SCHEMA(block)
        return await condition.async_validate_conditions_config(hass, found)

    return await blocks.validated(conditions, "conditions", validate)


def refuse_strangers(conditions: Sequence[Any], source: Source) -> None:
    """Raise `Mistake` for what an automation's conditions have, and these lack."""
    for index, block in enumerate(conditions):
        code = " ".join(_TEMPLATE.findall(str(block)))
        if isinstance(block, str) and not code:
            raise Mistake(say("condition_is_when"), ["conditions", index])
        if "'condition': 'trigger'" in str(block) and not source.has_trigger_ids:
            raise Mistake(say("condition_has_id"), ["conditions", index])
        code = _QUOTED.sub("", code)
        if re.search(r"(?<![\w.])this\b", code):
            raise Mistake(say("condition_has_this"), ["conditions", index])
        if re.search(r"\btrigger\.(from|to)_state", code) and not source.has_states:
            raise Mistake(say("condition_has_state"), ["conditions", index])


class Conditions:
    """One trigger's conditions, ready to be asked."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._blocks: Sequence[Any] = ()
        self._checker: condition.ConditionChecker | None = None
        self._fault = ""
        self.entity_ids: set[str] = set()
        """Those that they name."""

    async def use(self, trigger: Trigger | None) -> None:
        """Take a new reading. The old conditions hold until the new are ready."""
        if (wanted := trigger.conditions if trigger else ()) == self._blocks:
            return
        checker = None
        self.entity_ids = set()
        try:
            if wanted:
                found = await validated(self._hass, wanted)
                for one in found:
                    self.entity_ids |= condition.async_extract_entities(one)
                # Unlike the helper for a list, this one does not call an error false.
                checker = await condition.async_from_config(
                    self._hass, {"condition": "and", "conditions": found}
                )
        except (Mistake, HomeAssistantError) as err:
            self._fault = str(err)
        self.close()
        self._blocks = wanted
        self._checker = checker

    def close(self) -> None:
        """Let go of whatever they listen to."""
        if self._checker:
            self._checker.async_unload()
        self._blocks = ()
        self._checker = None

    def hold(self, seen: Occurrence) -> bool:
        """Whether all of them hold; raise `ExpressionError` if that is not known."""
        if not self._blocks:
            return True
        if not self._checker:
            raise ExpressionError(self._fault)
        new = self._hass.states.get(seen.entity_id or "")
        if (told := seen.state("new_state")) and told.domain != "event":
            # A dry run's change has not really happened.
            new = new if new and new.state == told.state else told
        fired = {
            "entity_id": seen.entity_id,
            "from_state": seen.state("old_state"),
            "to_state": new,
            "now": dt_util.as_local(seen.at),
            "event": {"data": seen.data},
            "json": seen.data,
        }
        try:
            # Apart, or they would write into the trace of whatever automation fired us.
            found = contextvars.Context().run(
                self._checker.async_check,
                variables=seen.variables or {"trigger": fired},
            )
        except HomeAssistantError as err:
            raise ExpressionError(truncate(" ".join(str(err).split()), 200)) from err
        return found is not False
