"""Say when an alarm cannot ring: somebody has stopped it, or its sensors are silent."""

from collections import defaultdict
import hashlib
import secrets

from homeassistant.core import HomeAssistant, callback

from ..audit.bus import Trace
from ..const import TITLE
from ..delivery.base import Notification
from ..delivery.outbox import Outbox
from ..delivery.pending import Envelope
from ..delivery.recipients import Recipients
from ..incidents.wording import ORDINARY, clock
from ..sources.base import Trigger
from ..sources.roster import SNOOZED
from ..tools.gate import Gate
from ..tools.home import Home
from ..util import issues
from ..util.clock import now
from ..util.loop import async_changed
from ..util.store import ConfirmedStore
from ..util.words import say, some
from .manager import TriggerManager
from .runtime import TriggerRuntime

BLIND_SECONDS = 3600
REPAIR_SECONDS = 24 * 3600


class Watchdog:
    """Compares each alarm with what its recipients were last told of it."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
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
        self._home = home
        self._gate = gate
        self._recipients = recipients
        self._outbox = outbox
        self._triggers = triggers
        self._is_due = False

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
        news: defaultdict[str, list[str]] = defaultdict(list)
        stopped = {}
        warnings = {}
        for runtime in self._triggers.runtimes.values():
            if not (trigger := runtime.trigger):
                continue
            if line := self._why_stopped(runtime, trigger):
                if not (since := runtime.settings.get("stopped_since")):
                    since = runtime.settings["stopped_since"] = now()
                    for address in self._allowed(trigger, line):
                        news[address].append(line)
                if now() - since >= REPAIR_SECONDS:
                    stopped[f"trigger {trigger.id}"] = line
            elif runtime.settings.get("stopped_since"):
                runtime.settings["stopped_since"] = None
            if warning := self._review_sight(runtime, trigger):
                warnings[trigger.id] = warning
        self._tell_stopped(news)
        issues.async_sync(self._hass, "alarm_stopped", stopped)
        if warnings != self.warnings:
            self.warnings = warnings
            async_changed(self._hass, None)

    def _why_stopped(self, runtime: TriggerRuntime, trigger: Trigger) -> str | None:
        if not (trigger.critical and trigger.enabled) or runtime.armed:
            return None
        hold = runtime.status
        notes = self._store.table("home") if hold == "paused" else runtime.settings
        until = runtime.snoozed_until if hold == SNOOZED else None
        return say(
            f"stopped_{hold}",
            who=notes.get("stopped_by") or say("somebody"),
            name=trigger.name,
            time=clock(until.timestamp()) if until else "",
        )

    def _tell_stopped(self, news: dict[str, list[str]]) -> None:
        """Send each person one message, however many alarms were stopped."""
        tag = f"{secrets.token_hex(8)}-silenced"
        for address, lines in news.items():
            notice = Notification(tag, TITLE, "\n".join(lines), ORDINARY)
            self._outbox.send(notice, [address], _envelope(""))

    def _review_sight(self, runtime: TriggerRuntime, trigger: Trigger) -> str | None:
        """Return the warning of an alarm that is blind, and tell of it once."""
        blind = trigger.source.blind(runtime.watches) if runtime.armed else {}
        told = runtime.settings.get("told_blind") or []
        if not (blind or told):
            return None
        tag = f"{hashlib.sha256(trigger.id.encode()).hexdigest()[:16]}-blind"
        long = [one for one, since in blind.items() if now() - since >= BLIND_SECONDS]
        warning = None
        if long:
            names = some([self._home.name(entity_id) for entity_id in blind])
            warning = say("blind", names=names, time=clock(min(blind.values())))
        if warning and not {*long} <= {*told}:
            # Those that went after the first are named with it, and so not again.
            runtime.settings["told_blind"] = list(blind)
            notice = Notification(tag, trigger.name, warning, ORDINARY)
            to = self._allowed(trigger, warning)
            self._outbox.send(
                notice, to, _envelope(trigger.id), told=to if told else ()
            )
        elif (still := [one for one in told if one in blind]) != told:
            runtime.settings["told_blind"] = still
            if not still and runtime.armed:
                to = self._addresses(trigger)
                self._outbox.withdraw(tag, to, _envelope(trigger.id))
        return warning

    def _addresses(self, trigger: Trigger) -> list[str]:
        return self._recipients.resolve(trigger.recipients or self._recipients.default)

    def _allowed(self, trigger: Trigger, message: str) -> list[str]:
        """Return who may be told. It is judged as the trigger's alert would be."""
        notice = Notification("", trigger.name, message, ORDINARY)
        decision = self._gate.judge_news(notice, trigger.id, is_critical=True)
        if not decision.is_allowed:
            self._gate.record_news(notice, decision, Trace(trigger.id))
        return self._addresses(trigger) if decision.is_allowed else []


def _envelope(trigger_id: str) -> Envelope:
    return Envelope(
        trace=Trace(trigger_id), keep=True, rings=True, happened_at=now(), due_at=now()
    )
