"""Fire a trigger on any trigger that an automation could have."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
import logging
from typing import Any, ClassVar, Self

from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigEntryState,
)
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import (
    CALLBACK_TYPE,
    Context,
    CoreState,
    Event,
    HassJob,
    HomeAssistant,
    State,
    callback,
)
from homeassistant.helpers import config_validation as cv, trigger as ha_trigger
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..config import blocks
from ..config.fields import Mistake
from ..config.names import Name
from ..config.naming import Naming
from ..const import DOMAIN, EVENT_AUDIT, EVENT_LOGBOOK
from ..util.text import plain, truncate
from ..util.words import say
from .base import Inlet, Occurrence, Source
from .block_words import kind_of, trigger_lines

_MAX_VALUE = 16 * 1024
_NOT_DATA = ("idx", "platform", "webhook_id", "from_state", "to_state", "qos")


@dataclass(frozen=True)
class Native(Source):
    """Fires when one of Home Assistant's own triggers does."""

    kind = "native"
    keys: ClassVar = dict.fromkeys(("triggers", "trigger"), blocks.BLOCKS)
    needs = ("triggers", "trigger")
    has_states = True
    has_trigger_ids = True

    triggers: tuple[Any, ...]
    key: str = "triggers"

    @classmethod
    def build(cls, values: dict[str, Any]) -> Self:
        """Take either spelling."""
        key, *others = values
        if others:
            raise Mistake(say("given_twice", key=others[0]), others)
        return cls(values[key], key)

    def summary(self) -> dict[str, Any]:
        """Return their kinds and entities only: a webhook's id is a secret."""
        kinds = [kind_of(one) for one in self.triggers if isinstance(one, dict)]
        ids = (name.value for _, name in self.names() if name.kind == "entity")
        return {"triggers": kinds, "entity_id": [*dict.fromkeys(ids)]}

    def describe(self, naming: Naming) -> str:
        """Give each of them a line."""
        return "\n".join(trigger_lines(self.triggers, naming))

    def names(self) -> Iterator[tuple[list[str | int], Name]]:
        """Yield the ids and states in its blocks."""
        return blocks.names_in(self.triggers, [self.key])

    async def check(self, hass: HomeAssistant) -> list[Any]:
        """Return the blocks as Home Assistant has validated them."""

        async def validate(block: Any) -> list[Any]:
            found = cv.TRIGGER_SCHEMA(block)
            for one in found:
                if {"*", EVENT_AUDIT, EVENT_LOGBOOK} & {
                    *map(str, cv.ensure_list(one.get("event_type")))
                }:
                    raise Mistake(say("fires_without_end"), ["event_type"])
            return await ha_trigger.async_validate_trigger_config(hass, found)

        return await blocks.validated(self.triggers, self.key, validate)

    async def attach(self, inlet: Inlet) -> CALLBACK_TYPE | None:
        """Listen while the trigger is armed, from the moment that automations do."""
        if not inlet.armed:
            return None
        inlet.audit.write(
            "trigger.subscribed",
            Trace(inlet.id),
            source_kind=self.kind,
            **self.summary(),
        )
        return _Listener(inlet, self).stop


class _Listener:
    """Attaches in a task, since MQTT may keep it waiting for its broker."""

    def __init__(self, inlet: Inlet, source: Native) -> None:
        self._inlet = inlet
        self._source = source
        self._hass = inlet.hass
        self._configs: list[Any] = []
        self._stops: list[CALLBACK_TYPE] = []
        self._is_stopped = False
        if self._hass.state is CoreState.not_running:
            self._hass.async_add_startup_job(HassJob(self._at_start))
        else:
            self._start()

    @callback
    def stop(self) -> None:
        self._is_stopped = True
        self._detach()

    async def _at_start(self) -> None:
        # Awaited, so that a trigger on Home Assistant's start is in time for it.
        if not self._is_stopped:
            await asyncio.wait([self._start()], timeout=5)

    def _start(self) -> asyncio.Task[None]:
        self._detach()
        return self._hass.async_create_background_task(self._attach(), DOMAIN)

    def _detach(self) -> None:
        self._inlet.report(None)
        while self._stops:
            self._stops.pop()()

    async def _attach(self) -> None:
        hass = self._hass
        faults = list[str]()

        def log(level: int, text: str, exc_info: Exception | None = None) -> None:
            if level >= logging.ERROR:
                text = text.removesuffix(" when setting up triggers for")
                faults.append(truncate(str(exc_info or text), 200))

        detach = None
        try:
            self._configs = await self._source.check(hass)
            detach = await ha_trigger.async_initialize_triggers(
                hass, self._configs, self._fire, DOMAIN, self._inlet.id, log
            )
        except Mistake as err:
            faults.append(err.msg)
        self._stops += [detach] if detach else []
        if self._is_stopped:
            self._detach()
        elif faults or not detach:
            self._inlet.report(" ".join(faults) or say("blocks_disabled"))
            self._stops.append(
                async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._retry)
            )

    @callback
    def _retry(self, _change: object, entry: ConfigEntry) -> None:
        """Try again when an integration has loaded: it may have been lacking."""
        if entry.state is ConfigEntryState.LOADED and entry.domain != DOMAIN:
            self._start()

    @callback
    def _fire(
        self, variables: Mapping[str, Any], context: Context | None = None
    ) -> None:
        inlet = self._inlet
        fired = variables["trigger"]
        cause = {"source_kind": Native.kind, "trigger": fired["platform"]}
        data = _data(fired)
        old = fired.get("from_state")
        new = fired.get("to_state")
        event = Event[Any](
            EVENT_STATE_CHANGED, {"old_state": old, "new_state": new}, context=context
        )
        if isinstance(new, State):
            before = old.state if isinstance(old, State) else None
            cause |= {"entity_id": new.entity_id, "from": before, "to": new.state}
            data |= {
                "entity_id": new.entity_id,
                "old_state": {"state": before},
                "new_state": plain(
                    {"state": new.state, "attributes": new.attributes}, 1024
                ),
            }
            own = inlet.own.asked_for(inlet.id, event)
        else:
            own = inlet.own.caused(inlet.id, event)
            # Without it, nothing would show that the data is about a hidden entity.
            named = ha_trigger.async_extract_entities(self._configs[int(fired["idx"])])
            if named and not data.get("entity_id"):
                data["entity_id"] = named[0] if len(named) == 1 else named
        now = dt_util.utcnow()
        inlet.submit(
            Occurrence(now, cause, data, context, is_own=own, variables=variables)
        )


def _data(fired: Mapping[str, Any]) -> dict[str, Any]:
    """Return what a trigger tells, as JSON, and each thing once."""
    data = {
        key: value
        for key, value in fired.items()
        if key not in _NOT_DATA and value is not None and value != {}
    }
    if data.get("id") == fired["idx"]:
        del data["id"]
    if "payload_json" in data:
        del data["payload"]
    for key, value in data.items():
        if isinstance(value, Event):
            data[key] = {"event_type": value.event_type, "data": value.data}
        elif isinstance(value, State):
            data[key] = {"entity_id": value.entity_id, "name": value.name}
    return dict(plain(data, _MAX_VALUE))
