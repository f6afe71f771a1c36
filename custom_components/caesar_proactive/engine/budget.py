"""The daily limits on runs and tokens. Days are the home's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..const import CONF_DAILY_RUN_LIMIT, CONF_DAILY_TOKEN_LIMIT, HUB_ID
from ..sources.base import Skipped, Trigger
from ..util import issues
from ..util.store import Table
from ..util.words import say, subject_words


@dataclass(frozen=True, slots=True)
class Tally:
    """What one local day has used."""

    day: str
    runs: int = 0
    tokens: int = 0


class Budget:
    """Counts runs as they are admitted, and tokens as runs end."""

    def __init__(
        self, hass: HomeAssistant, config: Mapping[str, Any], tallies: Table[Tally]
    ) -> None:
        self._hass = hass
        self._tallies = tallies
        self._run_limit = config.get(CONF_DAILY_RUN_LIMIT)
        self._token_limit = config.get(CONF_DAILY_TOKEN_LIMIT)

    def today(self, owner: str = HUB_ID) -> Tally:
        """Return what one trigger has used today, or the whole home."""
        day = dt_util.now().date().isoformat()
        tally = self._tallies.get(owner)
        return tally if tally and tally.day == day else Tally(day)

    @property
    def reached(self) -> str | None:
        """The limit of the home that is used up, if one is."""
        return next(iter(self._reached()), None)

    def refusal(self, trigger: Trigger, *, dry_run: bool = False) -> Skipped | None:
        """Return the limit that allows this trigger no further run today."""
        is_spared = trigger.critical or not trigger.prompt
        limit = None if is_spared else self.reached
        if not dry_run and self.today(trigger.id).runs >= trigger.max_runs_per_day:
            limit = "max_runs_per_day"
        if not limit:
            return None
        tomorrow = dt_util.start_of_local_day(dt_util.now().date() + timedelta(days=1))
        return Skipped(limit, tomorrow.timestamp() - dt_util.utcnow().timestamp())

    def out_of_tokens(self, trigger: Trigger) -> bool:
        """Whether even a run that was admitted must not start."""
        return not trigger.critical and CONF_DAILY_TOKEN_LIMIT in self._reached()

    @callback
    def spend(self, trigger: Trigger | None, *, runs: int = 0, tokens: int = 0) -> None:
        """Count, and raise a Repair at a limit. The sensors follow when a run ends."""
        triggers = [trigger] if trigger else []
        owners = [one.id for one in triggers]
        if not trigger or trigger.prompt:
            owners.append(HUB_ID)
        for owner in owners:
            was = self.today(owner)
            self._tallies[owner] = Tally(was.day, was.runs + runs, was.tokens + tokens)
        for subject, detail in self._spent(triggers).items():
            issues.async_report(self._hass, "limit_reached", subject, detail=detail)

    @callback
    def review(self, triggers: Iterable[Trigger]) -> None:
        """Forget other days, and make the Repairs match today's counts."""
        day = self.today().day
        for owner in [key for key, one in self._tallies.items() if one.day != day]:
            del self._tallies[owner]
        counted = (trigger for trigger in triggers if trigger.id in self._tallies)
        issues.async_sync(self._hass, "limit_reached", self._spent(counted))

    def _reached(self) -> dict[str, int]:
        today = self.today()
        limits = (
            (CONF_DAILY_RUN_LIMIT, today.runs, self._run_limit),
            (CONF_DAILY_TOKEN_LIMIT, today.tokens, self._token_limit),
        )
        return {name: limit for name, used, limit in limits if limit and used >= limit}

    def _spent(self, triggers: Iterable[Trigger]) -> dict[str, str]:
        spent = {
            name: say("limit_of_home", name=subject_words(name), limit=f"{limit:,}")
            for name, limit in self._reached().items()
        }
        for trigger in triggers:
            if self.today(trigger.id).runs >= (limit := trigger.max_runs_per_day):
                spent[f"trigger {trigger.id}"] = say(
                    "limit_of_trigger", limit=f"{limit:,}"
                )
        return spent
