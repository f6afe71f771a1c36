"""The daily limits on runs and tokens. Days are the home's."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from .. import issues
from ..const import CONF_DAILY_RUN_LIMIT, CONF_DAILY_TOKEN_LIMIT
from ..signals import async_changed
from ..triggers.model import Trigger
from .state import State, Tally


def seconds_to_midnight() -> float:
    """Return how long today still lasts."""
    tomorrow = dt_util.start_of_local_day(dt_util.now().date() + timedelta(days=1))
    return tomorrow.timestamp() - dt_util.utcnow().timestamp()


class Budget:
    """Counts runs as they are admitted, and tokens as runs end."""

    def __init__(
        self, hass: HomeAssistant, config: Mapping[str, Any], state: State
    ) -> None:
        self._hass = hass
        self._state = state
        self._run_limit = config.get(CONF_DAILY_RUN_LIMIT)
        self._token_limit = config.get(CONF_DAILY_TOKEN_LIMIT)

    def today(self, trigger_id: str | None = None) -> Tally:
        """Return what one trigger has used today, or the whole home."""
        owner = self._state.records.get(trigger_id) if trigger_id else self._state
        # A dry run can outlast its trigger.
        tally = owner.tally if owner else Tally()
        return tally.on(dt_util.now().date().isoformat())

    def refusal(self, trigger: Trigger) -> str | None:
        """Return the limit that allows this trigger no further run today."""
        if self.today(trigger.id).runs >= trigger.max_runs_per_day:
            return "max_runs_per_day"
        return None if trigger.critical else next(iter(self._reached()), None)

    def out_of_tokens(self, trigger: Trigger) -> bool:
        """Whether even a run that was admitted must not start."""
        return not trigger.critical and CONF_DAILY_TOKEN_LIMIT in self._reached()

    @callback
    def spend(self, trigger: Trigger, *, runs: int = 0, tokens: int = 0) -> None:
        """Count, and raise a Repair at a limit. The sensors follow when a run ends."""
        for tally in (self.today(), self.today(trigger.id)):
            tally.runs += runs
            tally.tokens += tokens
        for subject, detail in self._spent([trigger]).items():
            issues.async_report(self._hass, "limit_reached", subject, detail=detail)

    @callback
    def report(self, triggers: Iterable[Trigger]) -> None:
        """Make the Repairs and the sensors match today's counts."""
        async_changed(self._hass)
        issues.async_sync(self._hass, "limit_reached", self._spent(triggers))

    def _reached(self) -> dict[str, int]:
        today = self.today()
        limits = (
            (CONF_DAILY_RUN_LIMIT, today.runs, self._run_limit),
            (CONF_DAILY_TOKEN_LIMIT, today.tokens, self._token_limit),
        )
        return {name: limit for name, used, limit in limits if limit and used >= limit}

    def _spent(self, triggers: Iterable[Trigger]) -> dict[str, str]:
        spent = {
            name: f"The option {name} is {limit:,}. Critical triggers still run."
            for name, limit in self._reached().items()
        }
        for trigger in triggers:
            if self.today(trigger.id).runs >= (limit := trigger.max_runs_per_day):
                spent[f"trigger {trigger.id}"] = f"Its max_runs_per_day is {limit:,}."
        return spent
