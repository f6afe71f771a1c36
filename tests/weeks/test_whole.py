"""Random weeks in the whole integration, with real phones' actions and stores."""

import asyncio
from itertools import count
import json
import math
import os
from random import Random
import re

import pytest

from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from tests.family import ANNA, BEN, CLEO, NAMES
from tests.home import POLICY, QUIET, notify
from tests.weeks.oracle import HOUR, RUNTIME, SENSORS, Oracle, Push, Setup

WEEKS = int(os.environ.get("WHOLE_WEEKS", "6"))
STEPS = 70
CHANNELS = {"alarm_stream": 5, "CAESAR important": 4, "CAESAR quiet": 2, None: 3}
LEVELS = {"critical": 5, "time-sensitive": 4, "passive": 2, None: 3}
RULES = {
    5: "",
    3: "rules: [{name: r, actions: [notify], verdict: deny,"
    " when: action.input.priority > 3, stops_critical_alerts: true}]",
}


def now():
    return dt_util.utcnow().timestamp()


class Week:
    def __init__(self, home, family, random, *, critical):
        self.home, self.family, self.random = home, family, random
        self.setup = Setup(
            critical=critical,
            send=random.choice(["first", "first", "unless_told"]),
            clear=random.random() < 0.7,
            group_seconds=random.choice([0, 0, 30]),
            escalate_after=random.choice([0, 300, 900]),
            has_night_worker=random.random() < 0.7,
            wants_digest=random.random() < 0.5,
        )
        offset = dt_util.now().utcoffset().total_seconds()
        self.oracle = Oracle(self.setup, now(), offset)
        self.ids = {name: f"binary_sensor.{name}_leak" for name in SENSORS}
        self.trigger_id, self.more, self.numbers = "leak", [], count()
        self.mood, self.slow = "talks", []
        self.read = dict.fromkeys(NAMES, 0)
        self.buttons = {}
        self.fields = []
        self.log = []

    async def start(self):
        registry = er.async_get(self.home.hass)
        for name, entity_id in self.ids.items():
            registry.async_get_or_create(
                "binary_sensor", "test", name, suggested_object_id=f"{name}_leak"
            )
            await self.home.set(entity_id, "off", friendly_name=name)
        self.home.brain.default = self.think
        await self.home.start(self.file())

    def file(self, **more):
        setup = self.setup
        alert = {"message": "{name} is wet", "priority": 5}
        step = {"after_seconds": setup.escalate_after, "recipients": "person.cleo"}
        trigger = {
            "id": self.trigger_id,
            "prompt": "Look.",
            "entity_id": ["binary_sensor.*_leak", *self.more],
            "to": "on",
            "critical": setup.critical,
            "alert": alert | {"send": setup.send, "clear": setup.clear},
            "recipients": ["person.anna", "person.ben"],
            "escalate": [step] if setup.escalate_after else [],
            "group_seconds": setup.group_seconds,
            "max_runtime_seconds": RUNTIME,
            "max_runs_per_day": 10_000,
        }
        if setup.has_digest:
            trigger["digest"] = "18:00"
        top = {"quiet_hours": "22:00-07:00", "triggers": [trigger | more]}
        if setup.has_night_worker:
            top["people"] = {"person.ben": {"quiet_hours": "09:00-16:00"}}
        return json.dumps(top)

    async def think(self, messages):
        mood = self.mood
        if mood == "slow":
            self.slow.append(gate := asyncio.Event())
            await gate.wait()
        if "Task: From " in messages[-1]["content"] and mood != "down":
            return "An answer"
        if mood in ("down", "quiet") or messages[-1]["content"].startswith("Result"):
            return 500 if mood == "down" else QUIET
        events = re.findall(r"Event \(data\): binary_sensor.(\w+?)_", str(messages[-1]))
        words = f"Words {next(self.numbers)}. about {' '.join(events)}"
        return notify(words, priority=self.random.choice([3, 5]))

    async def settle(self):
        """Wait for all but a slow model, and show the oracle what has arrived."""
        hub = self.home.entry.runtime_data
        for _ in range(500):
            await self.home.hass.async_block_till_done()
            await asyncio.sleep(0.003)
            sending = [p for p in hub.outbox.pending.values() if p.due is None]
            runs = [t for t in asyncio.all_tasks() if t.get_name() in ("run", "talk")]
            if not sending and (self.slow or not runs):
                break
        for phone in NAMES:
            for raw in self.family.relay.pushes[phone][self.read[phone] :]:
                self.log.append(push := self.as_push(phone, raw))
                self.oracle.receive(push)
                actions = raw["data"].get("actions", ())
                self.buttons[phone, push.tag] = [
                    a for a in actions if "behavior" not in a
                ]
                self.fields += [
                    (phone, a["action"]) for a in actions if "behavior" in a
                ]
                self.read[phone] += 1
        self.oracle.check(now())

    def as_push(self, phone, raw):
        data, at = raw["data"], now()
        if data["tag"].endswith("-answer"):
            assert f"From {phone}" in raw["title"], f"another's answer: {raw}"
            return Push(at, phone, "answer", "An answer")
        # What is said about the alarm itself is no alarm.
        if data["tag"].endswith(("blind", "silenced", "refused")):
            return Push(at, phone, "notice", "A notice")
        if raw["message"] == "clear_notification":
            return Push(at, phone, data["tag"], None)
        if phone == ANNA:
            priority = LEVELS[data.get("push", {}).get("interruption-level")]
            is_silent = False
        else:
            priority = CHANNELS[data.get("channel")]
            shown = self.oracle.screens.get((phone, data["tag"]))
            is_silent = data["alert_once"] and bool(shown and shown.message)
        sounds = priority > 2 and not is_silent
        return Push(at, phone, data["tag"], raw["message"], priority, sounds)

    async def sense(self, name=None, state=None):
        name = name or self.random.choice(SENSORS[: self.random.choice([2, 8])])
        state = state or self.random.choice(["on", "on", "off", "off", "unavailable"])
        self.log.append((name, state))
        await self.home.set(self.ids[name], state, friendly_name=name, settle=False)
        self.oracle.sense(name, state, now())
        await self.settle()

    async def storm(self):
        for name in self.random.sample(SENSORS, 3):
            for state in ("off", "on") * self.random.choice([1, 6]):
                await self.sense(name, state)

    async def wait(self):
        seconds = self.random.choice([9, 40, 70, 250, 320, 700, 2000, 4000, 40000])
        self.log.append(seconds)
        # A jump fires each timer once, so what follows from one needs further steps.
        for part in (seconds, 35, 65, 65, 65) if seconds > 200 else (seconds,):
            obstacles = self.oracle.obstacles
            self.oracle.obstacles = {"time is passing"}
            await self.home.advance(part, settle=False)
            await self.settle()
            self.oracle.obstacles = obstacles

    async def answer(self):
        places = [place for place, actions in self.buttons.items() if actions]
        if not places or "outage" in self.oracle.obstacles:
            return
        place, which = self.random.choice(places), self.random.choice([0, 0, 1])
        which = min(which, len(self.buttons[place]) - 1)
        self.log.append((place, which))
        until = now() + HOUR if which else math.inf
        self.oracle.answer(self.oracle.screens[place], until)
        action = self.buttons[place][which]["action"]
        await self.family.press(place[0], action, settle=False)

    async def reply(self):
        """Type into some phone's field. The oracle is not told: it answers nothing."""
        if self.fields:
            phone, action = self.random.choice(self.fields)
            name = self.random.choice([phone, phone, *NAMES])
            asked = len(self.home.events("trigger.fired"))
            await self.family.reply(name, f"From {name}", action=action, settle=False)
            fired = self.home.payloads("trigger.fired")[asked:]
            assert name == phone or "reply" not in [one["source_kind"] for one in fired]

    async def pause(self):
        is_paused = "pause" in self.oracle.obstacles
        await self.home.hass.services.async_call(
            "switch",
            "turn_on" if is_paused else "turn_off",
            {"entity_id": "switch.caesar_proactive"},
            blocking=True,
        )
        self.oracle.obstruct("pause", not is_paused, now())

    async def save(self, **more):
        self.home.write("triggers.yaml", self.file(**more))
        await self.home.reload()
        self.oracle.obstruct("typo", bool(more), now())

    async def edit(self):
        if self.random.random() < 0.5:
            self.trigger_id = f"leak_{next(self.numbers)}"
        else:
            self.more = [f"binary_sensor.other_{next(self.numbers)}"]
        await self.save()

    async def typo(self):
        slips = [{"promt": "x"}, {"to": "onn"}, {"entity_id": "binary_sensor.*_laek"}]
        await self.save(**self.random.choice(slips))

    async def rename(self):
        name, hass = self.random.choice(SENSORS), self.home.hass
        old = hass.states.get(self.ids[name])
        self.ids[name] = f"binary_sensor.{name}_{next(self.numbers)}_leak"
        er.async_get(hass).async_update_entity(
            old.entity_id, new_entity_id=self.ids[name]
        )
        hass.states.async_remove(old.entity_id)
        hass.states.async_set(self.ids[name], old.state, old.attributes)

    async def restart(self):
        assert await self.home.hass.config_entries.async_reload(
            self.home.entry.entry_id
        )

    async def outage(self):
        is_down = "outage" in self.oracle.obstacles
        relay = self.family.relay
        await (relay.start() if is_down else relay.stop())
        self.oracle.obstruct("outage", not is_down, now())
        if is_down:
            # What waits is tried again in this time. A jump would make that look late.
            await self.settle()
            await self.home.advance(125, settle=False)

    async def rule(self):
        self.oracle.limit = 8 - self.oracle.limit
        self.home.write("policy.yaml", f"{POLICY}\n{RULES[self.oracle.limit]}")
        await self.home.reload()
        self.oracle.obstruct("rule", self.oracle.limit < 5, now())

    async def model(self):
        self.mood = self.random.choice(["talks", "quiet", "down", "slow", "slow"])
        self.log.append(self.mood)
        while self.slow:
            self.slow.pop().set()

    async def mend(self):
        ways = {"pause": self.pause, "typo": self.save, "outage": self.outage}
        for name in sorted(self.oracle.obstacles):
            await ways.get(name, self.rule)()
            await self.settle()

    async def play(self):
        steps = [self.sense] * 8 + [self.wait] * 7 + [self.answer, self.mend] * 3
        steps += [self.reply] * 3
        steps += [self.storm, self.pause, self.edit, self.typo, self.rename]
        steps += [self.restart, self.outage, self.rule, self.model, self.model]
        end = now() + 7 * 24 * HOUR
        for step in self.random.choices(steps, k=STEPS):
            if now() < end:
                self.log.append(step.__name__)
                await step()
                await self.settle()
        await self.mend()

    def check_records(self):
        """The record says "told" only of what somebody was sent."""
        sent = str([self.family.said(name) for name in (ANNA, BEN, CLEO)])
        for run in self.home.entry.runtime_data.history.newest():
            if run.status in ("notified", "handed_over") or run.outcome == "notified":
                for words in run.notifications:
                    assert words.rpartition(": ")[2] in sent, run


@pytest.mark.parametrize("seed", range(WEEKS))
async def test_a_week(home, family, seed):
    week = Week(home, family, Random(seed), critical=seed % 2 == 0)
    await week.start()
    try:
        await week.play()
    except AssertionError:
        print(week.setup, *week.log, sep="\n")
        raise
    finally:
        week.mood = "quiet"
        for gate in week.slow:
            gate.set()
    week.check_records()
