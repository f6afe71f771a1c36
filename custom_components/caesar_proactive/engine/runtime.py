"""One trigger id at work: whether it is armed, and its source attached."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
import logging
from typing import Any

from homeassistant.core import CALLBACK_TYPE, Context, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..incidents.facts import Incident
from ..runs.run import Run, RunStatus
from ..sources.base import Occurrence, Skipped, Trigger
from ..sources.roster import ABSENT, SNOOZED
from ..util import issues
from ..util.clock import now
from ..util.loop import Timer, async_changed
from ..util.store import RETRY_SECONDS
from ..util.words import say
from .intake import BUSY_SECONDS, Forecast, Intake, Shared
from .once import DONE, Once

_LOGGER = logging.getLogger(__name__)


def _moment(epoch: float | None) -> datetime | None:
    return dt_util.utc_from_timestamp(epoch) if epoch else None


class TriggerRuntime:
    """Lives as long as anything is stored for its id, through bad edits too."""

    def __init__(self, shared: Shared, trigger_id: str) -> None:
        self.hass = shared.hass
        self.audit = shared.audit
        self.own = shared.own
        self.id = trigger_id
        self.trigger: Trigger | None = None
        """As the file has it now. None while it is broken or absent."""
        self.fault: str | None = None
        """Why its source cannot listen, if it cannot."""
        self.settings = shared.store.table("setting", trigger_id)
        self.once = Once(self.settings)
        self.watches = shared.store.table("watch", trigger_id)
        self.intake = Intake(shared, trigger_id)
        self._memory = shared.store.table("memory", trigger_id)
        self._home = shared.store.table("home")
        self._shared = shared
        self._attached: object = None
        self._detach: CALLBACK_TYPE | None = None
        self._snooze = Timer(self.hass, self._snooze_ended)

    @property
    def holds(self) -> list[str]:
        """Every reason why it is not armed."""
        reasons = {
            ABSENT: not self.trigger,
            "disabled": self.trigger and not self.trigger.enabled,
            "off": not self.settings.get("switched_on", True),
            "paused": self._home.get("paused"),
            SNOOZED: self.snoozed_until,
        }
        return [name for name, holds in reasons.items() if holds]

    @property
    def status(self) -> str:
        """`armed`, or the first reason why not."""
        return self.once.ending or next(iter(self.holds), "armed")

    @property
    def armed(self) -> bool:
        """Whether the trigger may fire now."""
        return not (self.holds or self.once.ending)

    @property
    def is_alarm(self) -> bool:
        """Whether it is an enabled alarm, or was one before a slip in its file."""
        return bool(self.settings.get("is_alarm"))

    @property
    def name(self) -> str:
        """What it is called. An alarm's name is known through a typo too."""
        return self.trigger.name if self.trigger else self.settings.get("name", self.id)

    @property
    def recipients(self) -> Sequence[str]:
        """Whom it tells, as far as that is known."""
        if self.trigger:
            return self.trigger.recipients
        return tuple(self.settings.get("recipients", ()))

    @property
    def snoozed_until(self) -> datetime | None:
        """When its snooze ends."""
        until = _moment(self.settings.get("snoozed_until"))
        return until if until and until > dt_util.utcnow() else None

    @property
    def snoozed_entities(self) -> dict[str, float]:
        """Until when it ignores each of some entities."""
        return {key: end for key, end in self.intake.snoozes.items() if end > now()}

    @property
    def snoozed_incidents(self) -> dict[Incident, float]:
        """Until when each of its incidents is quiet, as after a phone's Snooze."""
        found = {}
        for incident in self._shared.incidents.register.of_trigger(self.id):
            until = incident.answer.until if incident.answer else None
            if until and until > now() and not incident.ending:
                found[incident] = until
        return found

    @property
    def next_run(self) -> datetime | None:
        """When its source fires next."""
        return _moment(self._memory.get("next_fire"))

    @property
    def last_skip(self) -> dict[str, Any] | None:
        """Why and when it last turned something away."""
        return self._memory.get("last_skip")

    async def update(self, trigger: Trigger | None) -> None:
        """Take a new reading of the trigger, touching only what it changes."""
        await self.intake.conditions.use(trigger)
        self.trigger = trigger
        if trigger:
            self.once.use(trigger)
        absent_since = 0 if trigger else self.settings.get("absent_since") or now()
        if self.settings.get("absent_since") != absent_since:
            self.settings["absent_since"] = absent_since
        if trigger and self.is_alarm != (trigger.critical and trigger.enabled):
            self.settings["is_alarm"] = not self.is_alarm
        if trigger and self.is_alarm:
            self._remember_audience(trigger)
        if not trigger and self.is_alarm:
            self._forget_fires()
        self._snooze.set(self.snoozed_until)
        self.intake.use(trigger)
        self._shared.roster.holds[self.id] = self.holds
        self._shared.follower.follow(self.id, trigger)
        tests = trigger and (trigger.when, trigger.conditions)
        wanted = (trigger and trigger.source, self.status, tests)
        if self._attached != wanted:
            _LOGGER.debug("%s is %s", self.id, self.status)
            self._detach_source()
            self._attached = wanted
            if trigger:
                await self._attach(trigger, wanted)
        self._shared.acting.wake(self.id)
        async_changed(self.hass, self.id)

    async def replan(self) -> None:
        """Attach anew, after a step of the clock or the rename of an entity."""
        self._detach_source()
        self._snooze.cancel()
        await self.update(self.trigger)

    async def switch(self, *, on: bool, by: str | None) -> None:
        """Switch it on or off, for good."""
        self.settings["switched_on"] = on
        self.settings["stopped_by"] = by
        await self.update(self.trigger)

    async def snooze(self, until: datetime | None, by: str | None) -> None:
        """Disarm it until a time, or end its snooze."""
        was_snoozed = bool(self.settings.get("snoozed_until"))
        self.settings["snoozed_until"] = until and until.timestamp()
        if until:
            self.audit.write("trigger.snoozed", Trace(self.id), user=by, until=until)
            self.settings["stopped_by"] = by
        elif was_snoozed:
            self._note_snooze_ended()
        await self.update(self.trigger)

    async def snooze_entity(
        self, entity_id: str, until: datetime | None, by: str | None
    ) -> None:
        """Ignore one entity until a time, and keep its incident quiet."""
        snoozes = self.intake.snoozes
        snoozes[entity_id] = end = until.timestamp() if until else 0
        if until:
            self.settings["stopped_by"] = by
        for key in [key for key, at in snoozes.items() if at < now()]:
            del snoozes[key]
        incident = self._shared.incidents.register.about(self.id, entity_id)
        if incident and incident.told and len(incident.entities) == 1:
            self._shared.incidents.snooze(incident, end, by)
        if not until and self.trigger and self.trigger.critical:
            await self.replan()

    async def end_snoozes(self) -> None:
        """End its own snooze, and those of its entities and its incidents."""
        if (self.snoozed_entities or self.snoozed_incidents) and not self.snoozed_until:
            self._note_snooze_ended()
        for entity_id in self.snoozed_entities:
            await self.snooze_entity(entity_id, None, by=None)
        for incident in self.snoozed_incidents:
            self._shared.incidents.snooze(incident, None, by=None)
        await self.snooze(None, by=None)

    @callback
    def remove(self) -> None:
        """End what is open of a trigger that is meant to be gone."""
        self._shared.acting.drop(self.id, "removed")
        self._reset_memory_unless("")
        self.once.forget()
        self._shared.follower.drop(self.id)
        if self.is_alarm:
            self.settings["is_alarm"] = False
        for kind in ("recovered", "dropped"):
            self._shared.store.table(kind, self.id).clear()

    @callback
    def mark_restored(self) -> None:
        """Note that the stored state came from a backup, or has lost a part."""
        self._memory["next_fire"] = None
        for entity_id, watch in self.watches.items():
            watch.restored = True
            self.watches.save(entity_id)
        if self.is_alarm:
            self._forget_fires()

    @callback
    def close(self, *, forget: bool = False) -> None:
        """Let go of every listener and timer, and report what cooldowns held back."""
        self._detach_source()
        self.intake.close(forget=forget)
        self._snooze.cancel()
        self.trigger = None
        if forget:
            self.remove()
            for table in (self.settings, self.watches, self._memory):
                table.clear()

    @callback
    def plan(self, next_run: datetime) -> None:
        """Note when the source fires next."""
        self._memory["next_fire"] = next_run.timestamp()
        async_changed(self.hass, self.id)

    @callback
    def report(self, fault: str | None) -> None:
        """Note why the source cannot listen, or that it can."""
        if fault == self.fault:
            return
        self.fault = fault
        subject = f"trigger {self.id}"
        issues.async_clear(self.hass, "not_listening", subject)
        if fault:
            issues.async_report(self.hass, "not_listening", subject, detail=fault)
        async_changed(self.hass, None)

    def reported(self) -> Collection[str]:
        """Return the entities that have an open incident."""
        return self._shared.follower.reported(self.id)

    def reported_at(self, entity_id: str) -> float | None:
        """Return when an entity's open incident was last reported, if it has one."""
        return self._shared.follower.reported_at(self.id, entity_id)

    def tested_entities(self) -> Collection[str]:
        """Return those that its `when` and its conditions are known to read."""
        found = set(self.intake.conditions.entity_ids)
        if self.trigger and (when := self.trigger.when):
            found.update(when.entity_ids)
            if "presence" in when.paths:
                found.update(self.hass.states.async_entity_ids("person"))
        return found

    async def foresee(self, trigger: Trigger, occurrence: Occurrence) -> Forecast:
        """Return why a real event like this one would start no run."""
        if not self.armed:
            return Forecast(SNOOZED if self.status == SNOOZED else "not_armed", [])
        untested = []
        if occurrence.by_hand:
            # It stands for an event whose data is not known, unless that was given.
            reads_data = trigger.when and trigger.when.paths & {"event", "body"}
            if reads_data and not occurrence.data:
                trigger = replace(trigger, when=None)
                untested.append("when")
            occurrence = replace(
                occurrence,
                cause=occurrence.cause | {"is_event": True},
                is_outside_window=not trigger.source.in_window(occurrence.at),
            )
        forecast = await self.intake.foresee(trigger, occurrence)
        return replace(forecast, untested=[*untested, *forecast.untested])

    def would_pass(self, occurrence: Occurrence) -> bool:
        """Whether its tests hold now, and its entity is not snoozed."""
        return bool(self.trigger and self.intake.would_pass(self.trigger, occurrence))

    @callback
    def skip(
        self, reason: str, retry_after: float | None = None, *, kind: str = ""
    ) -> Skipped:
        """Turn something away, visibly. A cooldown reports its count when it ends."""
        _LOGGER.debug("%s does not run: %s", self.id, reason)
        self._memory["last_skip"] = {"reason": reason, "at": dt_util.utcnow()}
        async_changed(self.hass, None)
        # Outside its window, a motion sensor would fill the logbook all day.
        if reason not in ("cooldown", "time_window"):
            self.audit.write_repeating(kind or "trigger.skipped", self.id, reason)
        return Skipped(reason, retry_after)

    @callback
    def submit(self, occurrence: Occurrence) -> Run | Skipped:
        """Queue a run at once."""
        admission = self._admit(occurrence)
        if isinstance(admission, Run):
            self._shared.acting.wake(self.id)
        return admission

    async def submit_stored(self, occurrence: Occurrence) -> str | Skipped:
        """Queue a run once it is on disk, or take its admission back."""
        runs = self._shared.runs
        trigger = self.trigger
        if isinstance(run := self._admit(occurrence), Skipped):
            # A repeat must not be told "seen" while the first may yet be refused.
            early = run.reason == "duplicate" and runs.find(self.id, RunStatus.STORING)
            if not early or await runs.commit():
                return run
            return self.skip("not_stored", RETRY_SECONDS)
        if not run.occurrence.others:
            run.status = RunStatus.STORING
        is_stored = await runs.commit()
        if run.status is RunStatus.STORING:
            run.status = RunStatus.WAITING
        # An alarm acts all the same, so its sender must not have it act again.
        is_stored = is_stored or bool(trigger and trigger.critical and run.owed)
        if is_stored:
            size = occurrence.cause["body_bytes"]
            self.audit.write("webhook.received", run.trace, body_bytes=size)
        elif trigger:
            self.intake.take_back(trigger, run, occurrence)
            self._end_once(trigger, None)
        self._shared.acting.wake(self.id)
        return run.id if is_stored else self.skip("not_stored", RETRY_SECONDS)

    def _note_snooze_ended(self) -> None:
        self.audit.logbook.write(self.id, Context(), say("log_snooze_ended"))

    @callback
    def _snooze_ended(self, _now: datetime) -> None:
        self.hass.async_create_task(self.snooze(None, by=None))

    async def _attach(self, trigger: Trigger, wanted: object) -> None:
        if self.armed:
            self._reset_memory_unless(trigger.source.memory_key)
            self._take_recoveries()
        elif self.holds:
            self._shared.acting.drop(self.id, "paused")
            # What happens from now on must never fire later. Reminders only pause.
            pauses = self.holds == [SNOOZED] and trigger.source.reminds
            for entity_id, watch in list(self.watches.items()):
                if not (pauses and watch.fired_at):
                    del self.watches[entity_id]
            if not pauses:
                self._reset_memory_unless("")
        detach = await trigger.source.attach(self)
        if self._attached is wanted:
            self._detach = detach
        elif detach:
            detach()

    def _remember_audience(self, trigger: Trigger) -> None:
        """Store what it takes to tell an alarm's recipients that it has a typo."""
        known = {"name": trigger.name, "recipients": list(trigger.recipients)}
        for key, value in known.items():
            if self.settings.get(key) != value:
                self.settings[key] = value

    def _forget_fires(self) -> None:
        """Have an alarm look anew at each match that holds and has no incident."""
        for entity_id, watch in self.watches.items():
            watch.fired_at = None
            self.watches.save(entity_id)

    def _take_recoveries(self) -> None:
        """Forget each match that has ended unseen, so that a new one fires."""
        for entity_id, at in self._shared.store.table("recovered", self.id).items():
            watch = self.watches.get(entity_id)
            if watch and watch.since and watch.since < at:
                self.watches[entity_id] = replace(
                    watch, value=None, since=None, fired_at=None
                )

    def _detach_source(self) -> None:
        if self._detach:
            self._detach()
        self._attached = None
        self._detach = None

    def _reset_memory_unless(self, about: str) -> None:
        """Forget what the source learnt, unless that was under the same settings."""
        if about != self._memory.get("about", ""):
            self._memory["about"] = about
            self._memory["next_fire"] = None
            self.watches.clear()

    def _admit(self, occurrence: Occurrence) -> Run | Skipped:
        if not self.trigger:
            return self.skip("not_loaded", BUSY_SECONDS)
        # A pause lets go of the sources one by one, and `fire` needs no source.
        is_stopped = self._home.get("paused") or (
            self.trigger.source.fire_is_event and not self.armed
        )
        if (is_stopped or self.once.ending) and not occurrence.by_hand:
            return self.skip("not_armed")
        run = self.intake.admit(self.trigger, occurrence)
        has_fired = isinstance(run, Run) or self.trigger.source.is_one_moment
        if has_fired and not occurrence.by_hand:
            self._end_once(self.trigger, DONE)
        if isinstance(run, Skipped):
            return self.skip(run.reason, run.retry_after)
        return run

    def _end_once(self, trigger: Trigger, ending: str | None) -> None:
        """Have a one-off let go of its source. Its run and its incident go on."""
        if trigger.once:
            self.once.end(ending)
            self.hass.async_create_task(self._refresh(), eager_start=False)

    async def _refresh(self) -> None:
        if self.trigger:
            await self.update(self.trigger)
