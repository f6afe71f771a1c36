"""One trigger's fixed alerts: sent with no brain, rationed, and withdrawn."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from operator import attrgetter

from homeassistant.core import CALLBACK_TYPE, HassJob, callback
from homeassistant.helpers.event import async_call_later
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..const import CONF_DEFAULT_PRIORITY
from ..delivery.ntfy import Notification
from ..gate import Gate
from ..text import clamp
from ..tools.base import Kit
from ..tools.home import local
from ..triggers.job import Job
from ..triggers.keys import PLACEHOLDER
from ..triggers.model import Alert, Trigger
from .recovery import async_on_change, has_recovered

_MINUTE = 60
# A flapping sensor must not use up ntfy's allowance, which other alerts need.
BURST = 5
_MAX_STANDING = 20
_occurred = attrgetter("occurrence.at")


def priority(kit: Kit, alert: Alert) -> int:
    """Return the priority at which an alert goes out."""
    return int(alert.priority or kit.config.get(CONF_DEFAULT_PRIORITY, 3))


def compose(kit: Kit, trigger: Trigger, alert: Alert, job: Job) -> Notification:
    """Return a job's alert. What fills a placeholder is never read for more of them."""
    home, entity_id = kit.home, job.occurrence.entity_id
    area = entity_id and home.area(entity_id)
    values = {
        "name": home.name(entity_id) if entity_id else trigger.name,
        "area": area.name if area else kit.hass.config.location_name,
        "state": job.occurrence.cause.get("to") or "",
        "time": local(job.occurrence.at),
    }
    fill = partial(PLACEHOLDER.sub, lambda found: values[found[1]])
    return Notification(
        # An alert that comes late must not replace what the brain has said.
        job.trace.sequence_id("alert" if job.caused else 0),
        clamp(fill(alert.title) if alert.title else trigger.name, 400),
        fill(alert.message).strip() or trigger.name,
        priority(kit, alert),
        click=trigger.click,
    )


class Alerts:
    """Sends and withdraws one trigger's alerts."""

    def __init__(
        self,
        gate: Gate,
        trigger: Callable[[], Trigger],
        standing: dict[str, list[str]],
        save: Callable[[], None],
    ) -> None:
        """`standing` is stored: for each entity, the alerts to withdraw."""
        self._hass = gate.kit.hass
        self._gate = gate
        self._trigger = trigger
        self._standing = standing
        self._save = save
        self._watches: dict[str, CALLBACK_TYPE] = {}
        self._sent: dict[str, list[float]] = {}
        self._held: dict[str, tuple[Job, CALLBACK_TYPE]] = {}
        self._sending: set[Job] = set()
        self._closed = False
        for entity_id in standing:
            self._watch(entity_id)

    @callback
    def close(self) -> None:
        """Stop watching. What was held back goes out now, or it would be lost."""
        self._closed = True
        for entity_id in list(self._held):
            self._release(entity_id)
        while self._watches:
            self._watches.popitem()[1]()

    @callback
    def send(self, job: Job, *, has_run: bool = True) -> bool:
        """Send a job's alert when its entity's ration allows; say if that is now."""
        key = job.occurrence.entity_id or ""
        if not self._is_owed(job):
            return False
        now = dt_util.utcnow().timestamp()
        recent = [at for at in self._sent.get(key, ()) if now - at < _MINUTE]
        if len(recent) < (BURST if has_run else 1) or (has_run and not key):
            self._start(job)
            return True
        if key in self._held:
            held, cancel = self._held[key]
            self._held[key] = (max(job, held, key=_occurred), cancel)
        elif key and not self._closed:
            # The last one of a burst may be the one that stays wet.
            release = HassJob(partial(self._release, key), cancel_on_shutdown=True)
            wait = recent[-1] + _MINUTE - now
            self._held[key] = (job, async_call_later(self._hass, wait, release))
        return False

    def _is_owed(self, job: Job) -> bool:
        return bool(self._trigger().alert) and not (job.alerted or job in self._sending)

    @callback
    def _release(self, entity_id: str, _now: datetime | None = None) -> None:
        job, cancel = self._held.pop(entity_id)
        cancel()
        if self._is_owed(job) and not has_recovered(
            self._hass, self._trigger(), entity_id
        ):
            self._start(job)

    def _start(self, job: Job) -> None:
        key, now = job.occurrence.entity_id or "", dt_util.utcnow().timestamp()
        self._sent[key] = [*self._sent.pop(key, ()), now][-BURST:]
        while now - self._sent[oldest := next(iter(self._sent))][-1] >= _MINUTE:
            del self._sent[oldest]
        if key in self._held:
            # This alert says all that the one held back would.
            self._held.pop(key)[1]()
        self._sending.add(job)
        self._hass.async_create_task(self._deliver(job))

    async def _deliver(self, job: Job) -> None:
        trigger, entity_id = self._trigger(), job.occurrence.entity_id
        try:
            if not (alert := trigger.alert):
                return
            notification = compose(self._gate.kit, trigger, alert, job)
            if alert.clear and entity_id:
                earlier = self._standing.get(entity_id, [])[-_MAX_STANDING:]
                self._standing[entity_id] = [*earlier, notification.sequence_id]
                self._watch(entity_id)
                self._save()
            await self._gate.alert(notification, trigger, job.trace)
        finally:
            self._sending.discard(job)
        job.alerted = True
        self._save()
        if entity_id:
            self._withdraw_if_over(entity_id)

    def _watch(self, entity_id: str) -> None:
        if not (self._closed or entity_id in self._watches):
            check = partial(self._withdraw_if_over, entity_id)
            self._watches[entity_id] = async_on_change(self._hass, entity_id, check)

    @callback
    def withdraw_recovered(self) -> None:
        """Withdraw the alerts whose entities recovered while nobody watched."""
        for entity_id in list(self._standing):
            self._withdraw_if_over(entity_id)

    def _withdraw_if_over(self, entity_id: str) -> None:
        trigger = self._trigger()
        if entity_id in self._watches and has_recovered(self._hass, trigger, entity_id):
            self._watches.pop(entity_id)()
            for sequence_id in self._standing.pop(entity_id):
                self._gate.kit.outbox.withdraw(sequence_id, Trace(trigger.id))
            self._save()
