"""Say when an alarm cannot ring: it was stopped, has a typo, or is blind."""

from collections import defaultdict
from dataclasses import replace
import secrets

from homeassistant.core import HomeAssistant, callback

from ..audit.bus import Trace
from ..const import TITLE
from ..delivery.base import Notification
from ..delivery.outbox import Outbox
from ..delivery.pending import Envelope
from ..delivery.recipients import Recipients
from ..incidents.wording import ORDINARY, QUIET, clock, trigger_tag
from ..sources.base import Trigger
from ..tools.gate import Gate
from ..tools.home import Home
from ..util import issues
from ..util.clock import now
from ..util.lists import union
from ..util.loop import async_changed
from ..util.store import ConfirmedStore
from ..util.words import say, some
from .folder import Folder
from .home_check import HomeCheck, Needs
from .manager import TriggerManager
from .runtime import TriggerRuntime

BLIND_SECONDS = 3600
TYPO_SECONDS = 60
REPAIR_SECONDS = 24 * 3600


class Watchdog:
    """Compares each alarm with what its recipients were last told of it."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        folder: Folder,
        names: HomeCheck,
        home: Home,
        gate: Gate,
        recipients: Recipients,
        outbox: Outbox,
        triggers: TriggerManager,
    ) -> None:
        self.warnings: dict[str, str] = {}
        """By trigger, for its card."""
        self._hass = hass
        self._store = store
        self._folder = folder
        self._names = names
        self._home = home
        self._gate = gate
        self._recipients = recipients
        self._outbox = outbox
        self._triggers = triggers
        self._is_due = False
        self._has_seen_names = False

    @callback
    def review_soon(self) -> None:
        """Review once a call that switches many triggers has reached them all."""
        if not self._is_due:
            self._is_due = True
            self._hass.async_create_task(self._review_now(), eager_start=False)

    async def _review_now(self) -> None:
        self._is_due = False
        self.review()

    @callback
    def review(self) -> None:
        """Tell what is new, and make the Repairs and warnings true."""
        tag = f"{secrets.token_hex(8)}-silenced"
        changed = set()
        stopped = {}
        warnings = {}
        for runtime in self._triggers.runtimes.values():
            if trigger := runtime.trigger:
                line = self._why_stopped(runtime, trigger)
            elif self._has_typo(runtime):
                line = say("stopped_typo", name=runtime.name)
            else:
                continue
            stop = runtime.settings.get("stop") or {}
            is_known = stop and not stop["ended"]
            if line and not (is_known and stop["line"] == line):
                since = stop["since"] if is_known else now()
                stop = {"tag": tag, "line": line, "since": since, "ended": None}
                if runtime.settings.get("wrong_since"):
                    # The wrong name may be that of its only recipient.
                    stop["also"] = runtime.settings.get("found_recipients")
                runtime.settings["stop"] = stop
                changed.add(tag)
            elif is_known and not line:
                runtime.settings["stop"] = stop | {"ended": now()}
                changed.add(stop["tag"])
            if line and now() - stop["since"] >= REPAIR_SECONDS:
                stopped[f"trigger {runtime.id}"] = line
            if trigger and (warning := self._review_sight(runtime, trigger)):
                warnings[trigger.id] = warning
        self._has_seen_names = self._names.needs is not None
        for one in changed:
            self._tell_stopped(one, is_news=one == tag)
        issues.async_sync(self._hass, "alarm_stopped", stopped)
        if warnings != self.warnings:
            self.warnings = warnings
            async_changed(self._hass, None)

    def _has_typo(self, runtime: TriggerRuntime) -> bool:
        """Whether a mistake has kept an alarm off for longer than an edit takes."""
        is_in_a_file = runtime.id in self._folder.triggers.ids
        seconds = now() - (runtime.settings.get("absent_since") or now())
        return runtime.is_alarm and is_in_a_file and seconds >= TYPO_SECONDS

    def _has_wrong_name(self, runtime: TriggerRuntime) -> bool:
        """Whether an edit has left a working alarm with a name that does not exist."""
        needs = self._names.needs
        # The names in a stand-in's file are not those that it goes by.
        if needs is not None and runtime.id not in self._folder.reading.stand_ins:
            own = needs.get(f"trigger {runtime.id}", Needs())
            if not self._has_seen_names and "found_names" not in runtime.settings:
                # What is missing at the start may only be late.
                runtime.settings["found_names"] = sorted(own.names)
            _note_names(runtime, own)
        since = runtime.settings.get("wrong_since")
        return bool(since and now() - since >= TYPO_SECONDS)

    def _why_stopped(self, runtime: TriggerRuntime, trigger: Trigger) -> str | None:
        if not (trigger.critical and trigger.enabled) or runtime.once.ending:
            return None
        hold = runtime.status
        notes = self._store.table("home") if hold == "paused" else runtime.settings
        who = notes.get("stopped_by") or say("somebody")
        if not runtime.armed:
            until = runtime.snoozed_until
            time = clock(until.timestamp()) if until else ""
            return say(f"stopped_{hold}", who=who, name=trigger.name, time=time)
        if self._has_wrong_name(runtime):
            return say("stopped_name", name=trigger.name)
        if not (ends := runtime.snoozed_entities):
            return None
        return say(
            "stopped_entities",
            who=who,
            name=trigger.name,
            names=some([self._home.name(entity_id) for entity_id in ends]),
            time=clock(max(ends.values())),
        )

    def _tell_stopped(self, tag: str, *, is_news: bool) -> None:
        """Send each person one message for the alarms that were stopped together."""
        news: defaultdict[str, list[str]] = defaultdict(list)
        for runtime in self._triggers.runtimes.values():
            stop = runtime.settings.get("stop")
            if not (stop and stop["tag"] == tag):
                continue
            line = stop["line"]
            if stop["ended"] and runtime.is_alarm:
                line = f"{line} {say('stop_ended', time=clock(stop['ended']))}"
            for address in self._allowed(runtime, line, stop.get("also")):
                news[address].append(line)
        for address, lines in news.items():
            # Quiet hours take away its sound. Held, it would leave a night unwatched.
            is_asleep = self._outbox.hours.quiet_until("", address)
            priority = QUIET if is_asleep else ORDINARY
            notice = Notification(tag, TITLE, "\n".join(lines), priority)
            envelope = Envelope(trace=Trace(), keep=True, is_awaited=True)
            self._send(notice, [address], envelope, is_news=is_news)

    def _review_sight(self, runtime: TriggerRuntime, trigger: Trigger) -> str | None:
        """Return the warning of an alarm that is blind, and tell of it once."""
        blind = trigger.source.blind(runtime.watches) if runtime.armed else {}
        told = runtime.settings.get("told_blind") or []
        if not (blind or told):
            return None
        tag = trigger_tag(trigger.id, "blind")
        long = {one for one, since in blind.items() if now() - since >= BLIND_SECONDS}
        is_news = not long <= {*told}
        # Those that went after the first are named with it, and so not again.
        named = {key: at for key, at in blind.items() if is_news or key in told}
        warning = self._blind_words(named) if named else None
        if named.keys() != {*told}:
            runtime.settings["told_blind"] = list(named)
            envelope = Envelope(trace=Trace(trigger.id), keep=True)
            if warning:
                notice = Notification(tag, trigger.name, warning, ORDINARY)
                to = self._allowed(runtime, warning)
                self._send(notice, to, envelope, is_news=is_news)
            elif runtime.armed:
                to = self._recipients.resolve_or_default(trigger.recipients)
                self._outbox.withdraw(tag, to, envelope)
        return warning

    def _blind_words(self, blind: dict[str, float]) -> str:
        by_time: defaultdict[str, list[str]] = defaultdict(list)
        for entity_id in sorted(blind, key=blind.__getitem__):
            by_time[clock(blind[entity_id])].append(self._home.name(entity_id))
        parts = [
            say("blind_since", names=some(names), time=time)
            for time, names in by_time.items()
        ]
        return say("blind", what=some(parts))

    def _send(
        self, notice: Notification, to: list[str], envelope: Envelope, *, is_news: bool
    ) -> None:
        """Send news, or quietly correct what was sent."""
        if is_news:
            envelope = replace(envelope, rings=True, happened_at=now(), due_at=now())
        self._outbox.send(notice, to, envelope, told=() if is_news else to)

    def _allowed(
        self, runtime: TriggerRuntime, message: str, earlier: list[str] | None = None
    ) -> list[str]:
        """Return who may be told. It is judged as the trigger's alert would be."""
        notice = Notification("", runtime.name, message, ORDINARY)
        decision = self._gate.judge_notification(notice, runtime.id, is_critical=True)
        if not decision.is_allowed:
            self._gate.record_notification(notice, decision, Trace(runtime.id))
            return []
        resolve = self._recipients.resolve_or_default
        return union(
            resolve(runtime.recipients), [] if earlier is None else resolve(earlier)
        )


def _note_names(runtime: TriggerRuntime, needs: Needs) -> None:
    """Compare them with its last good ones. A device that is gone is no typo."""
    settings = runtime.settings
    if not needs.missing:
        good = {
            "found_names": sorted(needs.names),
            "found_recipients": list(runtime.recipients),
        }
        for key, value in good.items():
            if settings.get(key) != value:
                settings[key] = value
    is_wrong = bool(needs.missing.difference(settings.get("found_names", ())))
    if is_wrong != bool(settings.get("wrong_since")):
        settings["wrong_since"] = now() if is_wrong else None
