"""Turn one trigger's occurrences into runs, or say why not."""

from dataclasses import dataclass, replace
import logging

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..audit.own_contexts import OwnContexts
from ..audit.pictures import Pictures
from ..incidents import alerts
from ..incidents.facts import Incident
from ..incidents.following import Follower
from ..incidents.loop import Incidents
from ..incidents.news import News
from ..policy.facts import Facts
from ..runs.run import AGAIN, Run, RunStatus
from ..runs.store import RunStore
from ..sources.base import MANUAL, Occurrence, Skipped, Trigger
from ..sources.conditions import Conditions
from ..sources.roster import Roster
from ..util.clock import now
from ..util.store import ConfirmedStore
from .acting import Acting
from .admission import Passed, passes_cleanly, screen, start_cooldown
from .budget import Budget
from .cooling import Cooling
from .supposing import changed_states, suppose

_LOGGER = logging.getLogger(__name__)

DELIVERY_SECONDS = 24 * 3600
MAX_WAITING = 100
MAX_GROUP = 250
BUSY_SECONDS = 60
# The reasons that show that `when` could be evaluated.
_TESTED = ("when", "condition", "cooldown")


@dataclass(frozen=True, slots=True, kw_only=True)
class Shared:
    """The parts that every trigger hands its work down to."""

    hass: HomeAssistant
    store: ConfirmedStore
    audit: Audit
    own: OwnContexts
    pictures: Pictures
    roster: Roster
    budget: Budget
    runs: RunStore
    acting: Acting
    news: News
    incidents: Incidents
    follower: Follower


@dataclass(frozen=True, slots=True)
class Forecast:
    """What would become of a real event like a dry run's."""

    skipped: str | None
    untested: list[str]
    """`when` or `conditions`, if they need what the dry run does not have."""


class Intake:
    """Duplicates, snoozed entities, `when`, the cooldown, the group and the limits."""

    def __init__(self, shared: Shared, trigger_id: str) -> None:
        self.failing: str | None = None
        """Why its `when` keeps failing, if it does."""
        self.conditions = Conditions(shared.hass)
        self.snoozes = shared.store.table("snooze", trigger_id)
        """Until when each entity is snoozed."""
        self._id = trigger_id
        self._hass = shared.hass
        self._shared = shared
        self._runs = shared.runs
        self._news = shared.news
        self._cooldowns = shared.store.table("cooldown", trigger_id)
        self._cooling = Cooling(shared.hass, shared.audit, self._cooldowns)
        self._deliveries = shared.store.table("delivery", trigger_id)
        self._failures: dict[str, float] = {}
        self._tests: object = None

    @callback
    def use(self, trigger: Trigger | None) -> None:
        """Take a new reading of the trigger, and set the timers anew."""
        if (tests := trigger and (trigger.when, trigger.conditions)) != self._tests:
            self._tests = tests
            self.failing = None
            self._failures = {}
        self._cooling.use(trigger)

    @callback
    def close(self, *, forget: bool) -> None:
        """Report what cooldowns held back, and let go of the timers."""
        self._cooling.review(dt_util.utcnow(), early=True)
        self.use(None)
        self.conditions.close()
        if forget:
            for table in (self._cooldowns, self._deliveries, self.snoozes):
                table.clear()

    @callback
    def admit(self, trigger: Trigger, seen: Occurrence) -> Run | Skipped:
        """Return the run that an occurrence starts or joins."""
        if isinstance(passed := self._screen(trigger, seen), Skipped):
            if passed.reason == "cooldown":
                self._after_cooldown(trigger, seen, passed.retry_after or 0)
            return passed
        if passed.warning:
            seen = replace(seen, cause=seen.cause | {"warning": passed.warning})
        run: Run | Skipped
        if group := self._open_group(trigger, seen):
            run = group
            self._join(trigger, group, seen)
            self._cool(trigger, seen, passed.cooldown_key)
        elif isinstance(run := self._start(trigger, seen, passed), Skipped):
            return run
        if seen.delivery_id:
            self._deliveries[seen.delivery_id] = seen.at.timestamp()
        return run

    @callback
    def take_back(self, trigger: Trigger, run: Run, seen: Occurrence) -> None:
        """Leave nothing that would turn the sender's next try away."""
        if seen.delivery_id and seen.delivery_id in self._deliveries:
            del self._deliveries[seen.delivery_id]
        if cooldown := self._cooldowns.get(run.cooldown_key):
            self._cooldowns[run.cooldown_key] = replace(cooldown, since=0)
        if not run.occurrence.others:
            self._runs.remove(run)
            self._shared.budget.spend(trigger, runs=0 if run.refusal else -1)
            self._news.conclude(run.trace, is_unheard=True, ran=False)

    def test(self, trigger: Trigger, seen: Occurrence) -> Passed | Skipped:
        """Judge by the window, `when` and the conditions, and change nothing."""
        facts = self._live_facts().supposing(changed_states(self._hass, seen))
        return screen(trigger, {}, {}, seen, facts, self.conditions.hold)

    async def foresee(self, trigger: Trigger, seen: Occurrence) -> Forecast:
        """Return why `admit` would turn an occurrence away, and change nothing."""
        changed = changed_states(self._hass, seen)
        supposed = await suppose(self._hass, trigger.conditions, seen, changed)
        untested = ["conditions"] if supposed.is_partial else []
        conditions = Conditions(self._hass)
        await conditions.use(replace(trigger, conditions=tuple(supposed.blocks)))
        try:
            passed = self._turned_away(trigger, seen) or screen(
                trigger,
                dict(self._cooldowns),
                dict(self._failures),
                seen,
                self._live_facts().supposing(changed),
                conditions.hold,
            )
        finally:
            conditions.close()
        if isinstance(passed, Skipped):
            return Forecast(passed.reason, untested)
        if self._open_group(trigger, seen) or self._calls_for_actions(trigger, seen):
            return Forecast(None, untested)
        refusal = self._refusal(trigger)
        return Forecast(refusal.reason if refusal else None, untested)

    def would_pass(self, trigger: Trigger, seen: Occurrence) -> bool:
        """Whether a match that was turned away is worth offering again."""
        facts = self._live_facts()
        is_wanted = passes_cleanly(trigger, seen, facts, self.conditions.hold)
        return is_wanted and not self._is_snoozed(seen)

    def _live_facts(self) -> Facts:
        return Facts.live(self._hass, self._id)

    def _is_snoozed(self, seen: Occurrence) -> bool:
        return bool(self.snoozes.get(seen.entity_id or "", 0) > seen.at.timestamp())

    def _start(
        self, trigger: Trigger, seen: Occurrence, passed: Passed
    ) -> Run | Skipped:
        run = Run.new(self._id, seen, passed.cooldown_key)
        if self._calls_for_actions(trigger, seen):
            run.owed = [action.call for action in trigger.actions]
            run.acts_at = now()
        if refusal := self._refusal(trigger):
            if seen.by_hand:
                return Skipped(refusal.reason)
            # No limit keeps a valve open, but two triggers must not drive each other.
            is_echo = seen.context and self._shared.own.has_acted(seen.context)
            if is_echo or not run.owed:
                if self._news.refuse(trigger, run.trace, seen):
                    self._start_cooldown(trigger, run.cooldown_key)
                return refusal
            run.refusal = refusal.reason
        self._shared.own.add(run.trace.context, self._id)
        if trigger.cameras:
            path = self._shared.pictures.take(run.id, trigger.cameras)
            run.occurrence = replace(seen, picture=path)
        if trigger.group_seconds and not (seen.by_hand or refusal):
            run.gathers_until = now() + trigger.group_seconds
        self._report(trigger, run)
        if not seen.by_hand:
            self._cool(trigger, seen, run.cooldown_key)
        _LOGGER.debug("%s runs as %s", self._id, run.id)
        self._runs.add(run)
        if not refusal:
            self._shared.budget.spend(trigger, runs=1)
        return run

    def _calls_for_actions(self, trigger: Trigger, seen: Occurrence) -> bool:
        """Whether it is a new problem: they run once for an incident."""
        if not trigger.actions or seen.is_reminder or seen.is_test:
            return False
        return not self._shared.incidents.register.about(self._id, seen.entity_id or "")

    def _after_cooldown(self, trigger: Trigger, seen: Occurrence, wait: float) -> None:
        """Have a match's alert wait for the cooldown, and its actions with it."""
        run = Run.new(self._id, seen)
        incident = self._news.after_cooldown(trigger, run.trace, seen, wait)
        if not (incident and trigger.actions):
            return
        if any(
            one.acts_at for one in self._runs.find(self._id) if one.id in incident.runs
        ):
            return
        # A cooldown spares the household some noise, and must not cost it a flood.
        at = now() if trigger.critical else now() + wait
        self._act_for(incident, trigger, run, "cooldown", at)

    def _join(self, trigger: Trigger, group: Run, seen: Occurrence) -> None:
        """Add a match to a group. If that had recovered, it is a new problem."""
        incident = self._shared.incidents.register.of_run(group.id)
        is_new = incident and incident.ending and self._calls_for_actions(trigger, seen)
        self._runs.join(group, seen)
        self._report(trigger, group)
        if incident and is_new:
            self._act_for(incident, trigger, Run.new(self._id, seen), AGAIN, now())

    def _act_for(
        self, incident: Incident, trigger: Trigger, run: Run, why: str, at: float
    ) -> None:
        self._shared.incidents.register.join(incident, run.id)
        self._runs.add_calls(run, [action.call for action in trigger.actions], why, at)
        self._shared.acting.wake(self._id)

    def _report(self, trigger: Trigger, run: Run) -> None:
        starts_at = run.gathers_until or now()
        run.reported = self._news.admit(trigger, run.trace, run.occurrence, starts_at)

    def _cool(self, trigger: Trigger, seen: Occurrence, key: str) -> None:
        is_certain = trigger.actions or not trigger.prompt
        if (
            trigger.cooldown_after == "fire"
            or is_certain
            or alerts.goes_first(trigger, seen)
        ):
            self._start_cooldown(trigger, key)

    def _start_cooldown(self, trigger: Trigger, key: str) -> None:
        start_cooldown(self._cooldowns, key, trigger, now())
        self._cooling.touch(key, dt_util.utcnow())

    def _open_group(self, trigger: Trigger, seen: Occurrence) -> Run | None:
        if not trigger.group_seconds or seen.by_hand:
            return None
        for run in self._runs.find(self._id):
            is_open = (run.gathers_until or 0) > now()
            has_room = len(run.occurrence.others) + 1 < MAX_GROUP
            if is_open and has_room and run.status is not RunStatus.ENDING:
                return run
        return None

    def _screen(self, trigger: Trigger, seen: Occurrence) -> Passed | Skipped:
        known = self._deliveries
        oldest = seen.at.timestamp() - DELIVERY_SECONDS
        while known and known[first := next(iter(known))] <= oldest:
            del known[first]
        if seen.by_hand:
            return Passed(MANUAL)
        facts = self._live_facts()
        passed = self._turned_away(trigger, seen) or screen(
            trigger, self._cooldowns, self._failures, seen, facts, self.conditions.hold
        )
        if isinstance(passed, Passed):
            self.failing = self.failing if passed.warning else None
        elif passed.reason == "when_failing":
            self.failing = passed.detail
        elif passed.reason in _TESTED:
            self.failing = None
        if passed.cooldown_key is not None:
            self._cooling.touch(passed.cooldown_key, seen.at)
        return passed

    def _turned_away(self, trigger: Trigger, seen: Occurrence) -> Skipped | None:
        """Return why an occurrence is not even put to the trigger's tests."""
        if seen.is_outside_window:
            return Skipped("time_window")
        if seen.is_own:
            return Skipped("own_change")
        if seen.delivery_id in self._deliveries:
            return Skipped("duplicate")
        if self._is_snoozed(seen):
            return Skipped("snoozed")
        if answered := self._news.is_answered(trigger, seen):
            return Skipped(answered)
        return None

    def _refusal(self, trigger: Trigger) -> Skipped | None:
        runs = self._runs.find(self._id)
        if limit := self._shared.budget.refusal(trigger):
            return limit
        if trigger.source.is_periodic and runs:
            return Skipped("still_running")
        started = (RunStatus.RUNNING, RunStatus.ENDING)
        if sum(run.status not in started for run in runs) >= MAX_WAITING:
            return Skipped("queue_full", BUSY_SECONDS)
        return None
