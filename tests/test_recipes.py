"""A source and a channel, added as `docs/architecture.md` says, work end to end."""

from dataclasses import dataclass
from typing import ClassVar

from custom_components.caesar_proactive.config import fields
from custom_components.caesar_proactive.delivery import recipients
from custom_components.caesar_proactive.delivery.base import Channel
from custom_components.caesar_proactive.sources import schema
from custom_components.caesar_proactive.sources.base import Occurrence, Source
from homeassistant.core import callback
from homeassistant.helpers.dispatcher import (
    async_dispatcher_connect,
    async_dispatcher_send,
)
from homeassistant.util import dt as dt_util
from tests.home import notify
from tests.test_panel import ask


@dataclass(frozen=True)
class Signal(Source):
    kind = "signal"
    keys: ClassVar = {"signal": fields.word}
    needs = ("signal",)

    signal: str

    def summary(self):
        return {"signal": self.signal}

    def describe(self, naming):
        return f"On the signal {self.signal}"

    async def attach(self, inlet):
        @callback
        def heard(data):
            inlet.submit(Occurrence(dt_util.utcnow(), {"source_kind": self.kind}, data))

        if inlet.armed:
            return async_dispatcher_connect(inlet.hass, self.signal, heard)
        return None


class Pager(Channel):
    def serves(self, address):
        return address in self.addresses()

    def addresses(self):
        return ["notify.pager"]

    async def send(self, address, notification, trace, sound):
        self._hass.data.setdefault("paged", []).append(notification.message)


async def test_a_new_source_reaches_a_new_channel(
    hass, home, monkeypatch, hass_ws_client
):
    monkeypatch.setattr(schema, "SOURCES", (*schema.SOURCES, Signal))
    # It is made of SOURCES at import.
    monkeypatch.setitem(schema._SOURCE_KEYS, "signal", Signal.keys["signal"])
    monkeypatch.setattr(recipients, "CHANNELS", (Pager, *recipients.CHANNELS))
    trigger = {"id": "bell", "signal": "ring", "recipients": "notify.pager"}
    await home.start([trigger | {"prompt": "Tell me."}])
    home.brain.say(notify("It rang"))

    async_dispatcher_send(hass, "ring", {"times": 2})
    await home.settle()

    assert '"times": 2' in home.told()
    assert (hass.data["paged"], home.outcomes()) == (["It rang"], ["notified"])
    assert home.repairs() == {}
    assert "On the signal ring" in str(await ask(await hass_ws_client(), "overview"))
