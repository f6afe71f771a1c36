"""Fixed alerts: whether one is due, its ration, and its withdrawal."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Protocol

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..const import CONF_DEFAULT_PRIORITY
from ..delivery.outbox import Outbox
from ..delivery.pending import Notification
from ..sources.base import Alert, Occurrence, Trigger
from ..sources.schema import PLACEHOLDER
from ..tools.gate import Gate
from ..tools.home import Home, local
from ..util.loop import Timer
from ..util.store import ConfirmedStore
from ..util.text import clamp

_MINUTE = 60
# A flapping sensor must not use up ntfy's allowance, which other alerts need.
BURST = 5
_MAX_STANDING = 20

type _Key = tuple[str, str]
"""A trigger and an entity."""


class Owed(Protocol):
    """A job, as far as its alert is concerned."""

    trace: Trace
    occurrence: Occurrence
    caused: bool
    alerted: bool


def priority(config: Mapping[str, Any], alert: Alert) -> int:
    """Return the priority at which an alert goes out."""
    return int(alert.priority or config.get(CONF_DEFAULT_PRIORITY, 3))


class Alerts:
    """Sends and withdraws every trigger's alerts."""

    def __init__(
        self,
        hass: HomeAssistant,
        config: Mapping[str, Any],
        store: ConfirmedStore,
        home: Home,
        gate: Gate,
        outbox: Outbox,
        find: Callable[[str], Trigger | None],
        save: Callable[[Any], None],
    ) -> None:
        """`find` gives a trigger as it is now, and `save` stores a job."""
        self._hass, self._config, self._store = hass, config, store
        self._home, self._gate, self._outbox = home, gate, outbox
        self._find, self._save = find, save
        self._watches: dict[_Key, CALLBACK_TYPE] = {}
        self._sent: dict[_Key, list[float]] = {}
        self._held: dict[_Key, tuple[Trigger, Owed, Timer]] = {}
        self._sending: set[Owed] = set()
        self._closed = False

    @callback
    def resume(self) -> None:
        """Watch the alerts that stand; withdraw those whose entities have recovered."""
        for trigger_id in self._store.owners("alert"):
            for entity_id in list(self._store.table("alert", trigger_id)):
                self._watch((trigger_id, entity_id))

    @callback
    def close(self) -> None:
        """Stop watching. What was held back goes out now, or it would be lost."""
        self._closed = True
        for key in list(self._held):
            self._release(key)
        while self._watches:
            self._watches.popitem()[1]()

    @callback
    def offer(
        self, trigger: Trigger, job: Owed, *, failed: bool = False, runs: bool = True
    ) -> bool:
        """Send a job's alert if it is due, as its ration allows; say if that is now.

        `failed` means that no word will come from the model.
        """
        is_due = trigger.alerts_first or (trigger.alert and failed)
        if not is_due or job.alerted or job in self._sending:
            return False
        key = (trigger.id, entity_id := job.occurrence.entity_id or "")
        now = dt_util.utcnow().timestamp()
        recent = [at for at in self._sent.get(key, ()) if now - at < _MINUTE]
        if len(recent) < (BURST if runs else 1) or (runs and not entity_id):
            self._start(key, trigger, job)
            return True
        if key in self._held:
            _, held, timer = self._held[key]
            newest = max(job, held, key=lambda one: one.occurrence.at)
            self._held[key] = (trigger, newest, timer)
        elif entity_id and not self._closed:
            # The last one of a burst may be the one that stays wet.
            timer = Timer(self._hass, lambda _: self._release(key))
            timer.set(dt_util.utc_from_timestamp(recent[-1] + _MINUTE))
            self._held[key] = (trigger, job, timer)
        return False

    def _release(self, key: _Key) -> None:
        trigger, job, timer = self._held.pop(key)
        timer.set()
        if not (job.alerted or job in self._sending or self._has_recovered(key)):
            self._start(key, self._find(trigger.id) or trigger, job)

    def _start(self, key: _Key, trigger: Trigger, job: Owed) -> None:
        now = dt_util.utcnow().timestamp()
        self._sent[key] = [*self._sent.pop(key, ()), now][-BURST:]
        while now - self._sent[oldest := next(iter(self._sent))][-1] >= _MINUTE:
            del self._sent[oldest]
        if key in self._held:
            # This alert says all that the one held back would.
            self._held.pop(key)[2].set()
        if trigger.alert:
            self._sending.add(job)
            self._hass.async_create_task(
                self._deliver(key, trigger, trigger.alert, job)
            )

    async def _deliver(
        self, key: _Key, trigger: Trigger, alert: Alert, job: Owed
    ) -> None:
        standing, entity_id = self._store.table("alert", trigger.id), key[1]
        try:
            notification = self._compose(trigger, alert, job)
            if alert.clear and entity_id:
                earlier = standing.get(entity_id, [])[-_MAX_STANDING:]
                standing[entity_id] = [*earlier, notification.tag]
            await self._gate.alert(notification, trigger, job.trace)
        finally:
            self._sending.discard(job)
        job.alerted = True
        self._save(job)
        if entity_id in standing:
            self._watch(key)

    def _compose(self, trigger: Trigger, alert: Alert, job: Owed) -> Notification:
        """Fill the placeholders. What fills one is never read for more of them."""
        home, entity_id = self._home, job.occurrence.entity_id
        area = entity_id and home.area(entity_id)
        values = {
            "name": home.name(entity_id) if entity_id else trigger.name,
            "area": area.name if area else self._hass.config.location_name,
            "state": job.occurrence.cause.get("to") or "",
            "time": local(job.occurrence.at),
        }
        fill = partial(PLACEHOLDER.sub, lambda found: values[found[1]])
        return Notification(
            # An alert that comes late must not replace what the model has said.
            job.trace.tag("alert" if job.caused else 0),
            clamp(fill(alert.title) if alert.title else trigger.name, 400),
            fill(alert.message).strip() or trigger.name,
            priority(self._config, alert),
            link=trigger.click,
        )

    def _watch(self, key: _Key) -> None:
        @callback
        def check(_event: object = None) -> None:
            if key in self._watches and self._has_recovered(key):
                self._watches.pop(key)()
                standing = self._store.table("alert", key[0])
                for tag in standing[key[1]]:
                    self._outbox.withdraw(tag, Trace(key[0]))
                del standing[key[1]]

        if not (self._closed or key in self._watches):
            self._watches[key] = async_track_state_change_event(
                self._hass, key[1], check
            )
        check()

    def _has_recovered(self, key: _Key) -> bool:
        trigger, state = self._find(key[0]), self._hass.states.get(key[1])
        return bool(trigger and trigger.source.has_recovered(state))
