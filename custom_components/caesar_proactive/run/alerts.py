"""One trigger's fixed alerts: sent with no brain, rationed, and withdrawn."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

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
from ..triggers.keys import PLACEHOLDER
from ..triggers.model import Alert, Trigger
from .job import Job
from .recovery import async_on_change, has_recovered

_MINUTE = 60
# A flapping sensor must not use up ntfy's allowance, which other alerts need.
BURST = 5
_MAX_STANDING = 20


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
        job.trace.sequence_id(0),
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
        for entity_id in list(standing):
            self._watch(entity_id)

    @callback
    def close(self) -> None:
        """Stop watching."""
        for cancel in (*self._watches.values(), *(t for _, t in self._held.values())):
            cancel()

    @callback
    def send(self, job: Job, *, has_run: bool = True) -> bool:
        """Send a job's alert when its entity's ration allows; say if that is now."""
        trigger, key = self._trigger(), job.occurrence.entity_id or ""
        if not trigger.alert or job.alerted:
            return False
        now = dt_util.utcnow().timestamp()
        recent = [at for at in self._sent.get(key, ()) if now - at < _MINUTE]
        ration = BURST if has_run else 1
        if len(recent) < ration or (has_run and not key):
            self._sent[key] = [*recent, now][-BURST:]
            self._hass.async_create_task(self._deliver(trigger, trigger.alert, job))
            return True
        if key in self._held:
            self._held[key] = (job, self._held[key][1])
        elif key:
            # The last one of a burst may be the one that stays wet.
            release = HassJob(partial(self._release, key), cancel_on_shutdown=True)
            wait = recent[-1] + _MINUTE - now
            self._held[key] = (job, async_call_later(self._hass, wait, release))
        return False

    @callback
    def _release(self, entity_id: str, _now: datetime) -> None:
        job, _ = self._held.pop(entity_id)
        if not has_recovered(self._hass, self._trigger(), entity_id):
            self.send(job)

    async def _deliver(self, trigger: Trigger, alert: Alert, job: Job) -> None:
        notification = compose(self._gate.kit, trigger, alert, job)
        if alert.clear and (entity_id := job.occurrence.entity_id):
            earlier = self._standing.get(entity_id, [])[-_MAX_STANDING:]
            self._standing[entity_id] = [*earlier, notification.sequence_id]
            self._watch(entity_id)
        await self._gate.alert(notification, trigger, job.trace)
        job.alerted = True
        self._save()
        if entity_id := job.occurrence.entity_id:
            self._withdraw_if_over(entity_id)

    def _watch(self, entity_id: str) -> None:
        if entity_id not in self._watches:
            check = partial(self._withdraw_if_over, entity_id)
            self._watches[entity_id] = async_on_change(self._hass, entity_id, check)

    @callback
    def withdraw_recovered(self) -> None:
        """Withdraw the alerts whose entities recovered while nobody watched."""
        for entity_id in list(self._standing):
            self._withdraw_if_over(entity_id)

    def _withdraw_if_over(self, entity_id: str) -> None:
        trigger = self._trigger()
        if entity_id in self._standing and has_recovered(
            self._hass, trigger, entity_id
        ):
            self._watches.pop(entity_id)()
            for sequence_id in self._standing.pop(entity_id):
                self._gate.kit.outbox.withdraw(sequence_id, Trace(trigger.id))
            self._save()
