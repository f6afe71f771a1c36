"""Send the events while Home Assistant, the model and the channels keep failing."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from itertools import cycle
from random import Random
import time

import aiohttp

from .brain import ScriptedBrain
from .faults_home import METERS, SLIPS, TOKEN, WITH_ACTIONS, Actors, Event, write_files
from .faults_ledger import PHONES, Ledger, age_outbox, is_ringing, stored_rows
from .hass import Hass
from .hass_client import HassClient, Json
from .hass_config import DOMAIN
from .ntfy import Ntfy
from .phones import Relay, buttons
from .process import TestbedError

EVENTS_A_SECOND = 20
DEFAULT_OPTIONS = {"folder": DOMAIN, "max_concurrent_runs": 2}
_TOPIC = "faults"
_MOMENTS = ("mid-fixed-action", "during start-up", "at any moment")
_MOMENTS_OF_MODELS = ("mid-service-call", "mid-run")
# The outbox pauses for up to two minutes between attempts.
_DRAIN_SECONDS = 600
# A request is tried for five seconds before the fallback gets it.
_FALLBACK_SECONDS = 7
_AGEING_SECONDS = 3 * 3600

type Switch = Callable[[], Awaitable[None]]


class Storm:
    """One round of the fault test. What it sees goes into the ledger."""

    def __init__(
        self,
        hass: Hass,
        ntfy: Ntfy,
        relay: Relay,
        brain: ScriptedBrain,
        fallback: ScriptedBrain,
        actors: Actors,
        ledger: Ledger,
    ) -> None:
        """Take the parts, all running."""
        self._hass = hass
        self._ntfy = ntfy
        self._relay = relay
        self._brain = brain
        self._fallback = fallback
        self._actors = actors
        self._ledger = ledger
        self._stores = hass.config_dir / ".storage" / DOMAIN
        self._token = ""
        self._states: dict[str, Json] = {}
        self._heard = asyncio.Event()
        self._calm = asyncio.Event()

    async def blow(self, events: list[Event], kills: int, random: Random) -> None:
        """Send every event, then wait until nothing more is owed."""
        await self._set_up(events)
        pending = deque(events)
        brain = self._brain
        ntfy = self._ntfy
        relay = self._relay
        # Each kill is due once this many events are left.
        marks = sorted(random.choices(range(len(events)), k=kills), reverse=True)
        moments = [*_MOMENTS]
        brain_outages = []
        if self._ledger.has_models:
            moments[1:1] = _MOMENTS_OF_MODELS
            switches = (self._kill_brain, brain.start)
            brain_outages = [self._outages("brain", Random(random.random()), *switches)]
        else:
            await brain.stop()
            await self._fallback.stop()
        ntfy_switches = (partial(asyncio.to_thread, f) for f in (ntfy.kill, ntfy.start))
        outages = asyncio.gather(
            *brain_outages,
            self._outages("ntfy", Random(random.random()), *ntfy_switches),
            self._outages("relay", Random(random.random()), relay.stop, relay.start),
            self._answer(Random(random.random())),
            self._edit(Random(random.random())),
        )
        try:
            for mark, moment in zip(marks, cycle(moments)):
                async with self._life() as client:
                    await self._live_and_die(client, pending, mark, moment, random)
                self._ledger.read_history(self._stores / "history")
                self._ledger.read_jobs(self._stores / "state")
                aged = age_outbox(self._stores / "outbox", _AGEING_SECONDS)
                self._ledger.faults["messages made three hours older"] += aged
            async with self._life() as client:
                await self._send_all(client, pending, random, asyncio.Event())
                self._calm.set()
                await outages
                if self._ledger.has_models:
                    await self._need_the_fallback()
                await self._drain()
        finally:
            self._calm.set()
            await outages
        self._ledger.read_history(self._stores / "history")
        self._ledger.read_phones(await ntfy.messages(_TOPIC), relay.pushes)
        self._ledger.incidents = self._rows("state", "incident")

    def _rows(self, store: str, kind: str) -> list[Json]:
        return list(stored_rows(self._stores / store, kind).values())

    def _write_files(self, random: Random, slip: str | None) -> None:
        folder = self._hass.config_dir / DOMAIN
        write_files(folder, random, slip, has_models=self._ledger.has_models)

    async def _set_up(self, events: list[Event]) -> None:
        self._write_files(Random(0), None)
        async with self._hass.connect() as client:
            self._token = client.token
            for entity_id in {*METERS, *filter(None, (e.entity_id for e in events))}:
                await _report(client, entity_id, {"state": "off"})
            for name in PHONES:
                apple = name == PHONES[0]
                await client.add_phone(self._relay.registration(name, apple=apple))
            entry_id = await client.add_integration(
                {"next_step_id": "caesar"},
                {"brain_url": self._brain.url},
                {"ntfy_url": self._ntfy.url, "ntfy_topic": _TOPIC},
            )
            await client.set_options(
                entry_id,
                {"fallback_brain": "caesar", **DEFAULT_OPTIONS},
                {"brain_url": self._fallback.url},
            )
        # Home Assistant stores a new entry and a new token a second late.
        await asyncio.sleep(2)

    @asynccontextmanager
    async def _life(self) -> AsyncIterator[HassClient]:
        """Start Home Assistant, and hear its bus from as early on as it allows."""
        await asyncio.to_thread(self._hass.start)
        self._heard.clear()
        async with aiohttp.ClientSession(self._hass.url) as session:
            client = HassClient(session, self._token)
            async with client.subscribe(f"{DOMAIN}_audit") as audit:
                listener = asyncio.create_task(self._listen(audit))
                try:
                    yield client
                finally:
                    self._hass.kill()
                    await listener

    async def _listen(self, audit: AsyncIterator[Json]) -> None:
        async for event in audit:
            self._ledger.hear(event)
            self._heard.set()

    async def _live_and_die(
        self,
        client: HassClient,
        pending: deque[Event],
        mark: int,
        moment: str,
        random: Random,
    ) -> None:
        killed = asyncio.Event()
        sender = asyncio.create_task(
            self._send_all(client, pending, Random(random.random()), killed)
        )
        delay = random.uniform(0, 0.3)
        if moment == "during start-up":
            await _within(30, self._heard)
            await asyncio.sleep(delay)
        else:
            while len(pending) > mark and not sender.done():  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            await asyncio.sleep(delay)
            cues = {
                "mid-run": self._actors.thinking,
                "mid-service-call": self._actors.acting,
                "mid-fixed-action": self._actors.fixing,
            }
            if cue := cues.get(moment):
                cue.clear()
                if not await _within(3, cue):
                    moment = "at any moment"
        killed.set()
        self._hass.kill()
        self._ledger.faults[f"kills {moment}"] += 1
        with suppress(aiohttp.ClientError, aiohttp.WSMessageTypeError):
            await sender

    async def _send_all(
        self,
        client: HassClient,
        pending: deque[Event],
        random: Random,
        killed: asyncio.Event,
    ) -> None:
        await client.wait_until_running()
        # States set over REST vanish with the process; a device would report again.
        for entity_id, state in self._states.items():
            await _report(client, entity_id, state)
        async with asyncio.TaskGroup() as group:
            while pending and not killed.is_set():
                group.create_task(self._send(client, pending.popleft()))
                await asyncio.sleep(random.expovariate(EVENTS_A_SECOND))

    async def _send(self, client: HassClient, event: Event) -> None:
        ledger = self._ledger
        if not event.entity_id:
            try:
                answer = f"webhooks answered {await self._post(event)}"
            except aiohttp.ClientError:
                answer = "webhooks cut off"
            ledger.answers[answer] += 1
            return
        state: Json = {"state": event.name}
        if event.trigger_id == "leak":
            state = {"state": "on", "attributes": {"friendly_name": event.name}}
            ledger.leaks.add(event.entity_id)
        self._states[event.entity_id] = state
        ledger.answers["state changes"] += 1
        with suppress(aiohttp.ClientError):
            await _report(client, event.entity_id, state)

    async def _post(self, event: Event) -> int:
        async with aiohttp.request(
            "POST",
            f"{self._hass.url}/api/webhook/{DOMAIN}_{event.trigger_id}",
            json={"event": event.name},
            headers={"Authorization": f"Bearer {TOKEN}"},
        ) as response:
            if response.status == HTTPStatus.ACCEPTED:
                decision_id = (await response.json())["decision_id"]
                self._ledger.accepted.add(decision_id)
                if event.trigger_id == "alarm":
                    self._ledger.alarms.add(decision_id)
                if event.trigger_id in WITH_ACTIONS:
                    self._ledger.fixed.webhooks.add(decision_id)
            return response.status

    async def _edit(self, random: Random) -> None:
        """Keep saving a slip of the pen, and then the mended file with a new name."""
        while not await _within(random.uniform(1, 6), self._calm):
            slip = random.choice(SLIPS)
            self._ledger.faults[f"slips in the {slip}"] += 1
            for mistake in (slip, None):
                self._write_files(random, mistake)
                with suppress(aiohttp.ClientError, TestbedError):
                    async with aiohttp.ClientSession(self._hass.url) as session:
                        await HassClient(session, self._token).request(
                            "POST", f"/api/services/{DOMAIN}/reload"
                        )
                await asyncio.sleep(random.uniform(0.1, 1.5))

    async def _answer(self, random: Random) -> None:
        """Keep tapping Got it on one of the latest pushes."""
        while not await _within(random.uniform(0.5, 3), self._calm):
            pushes = self._relay.pushes[random.choice(PHONES[:-1])]
            if rung := [one["data"] for one in pushes if buttons(one)][-5:]:
                with suppress(aiohttp.ClientError, TestbedError):
                    async with aiohttp.ClientSession(self._hass.url) as session:
                        action = random.choice(rung)["actions"][0]["action"]
                        await HassClient(session, self._token).press(action)

    async def _kill_brain(self) -> None:
        """Stop the first model, if possible just after one of its runs has acted."""
        self._actors.finishing.clear()
        await _within(3, self._actors.finishing)
        await self._brain.stop()

    async def _outages(
        self, name: str, random: Random, stop: Switch, start: Switch
    ) -> None:
        while not await _within(random.uniform(2, 12), self._calm):
            await stop()
            self._ledger.faults[f"{name} outages"] += 1
            await _within(random.uniform(0.5, 8), self._calm)
            await start()

    async def _need_the_fallback(self) -> None:
        """Have the first model fail after an action, should no outage have done so."""
        self._actors.finishing.clear()
        await self._post(Event("event-999999", "act", None))
        await _within(60, self._actors.finishing)
        await self._brain.stop()
        await asyncio.sleep(_FALLBACK_SECONDS)
        await self._brain.start()

    async def _drain(self) -> None:
        """Wait until the stores owe nothing; the checks judge what is left."""
        idle = 0
        for _ in range(_DRAIN_SECONDS):
            await asyncio.sleep(1)
            busy = [*self._rows("state", "job"), *self._rows("outbox", "pending")]
            busy += [
                one
                for one in self._rows("state", "incident")
                if any(map(_is_owed, one["reports"]))
                or (is_ringing(one) and not one["escalated"])
            ]
            self._ledger.read_phones([], self._relay.pushes)
            idle = 0 if busy or not self._ledger.rings_again() else idle + 1
            if idle == 2:
                return


def _is_owed(report: Json) -> bool:
    """Whether it is still to be sent, and not one that goes only hourly."""
    return not report["was_sent"] and report["due_at"] < time.time() + _DRAIN_SECONDS


async def _report(client: HassClient, entity_id: str, state: Json) -> None:
    await client.request("POST", f"/api/states/{entity_id}", state)


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
