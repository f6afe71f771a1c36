"""Random weeks against the register and the pure plan, with no Home Assistant."""

from dataclasses import replace
from itertools import count
import json
import math
import os

from hypothesis import HealthCheck, settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
import pytest

from custom_components.caesar_proactive.audit.bus import Trace
from custom_components.caesar_proactive.delivery.base import Notification
from custom_components.caesar_proactive.incidents import reports
from custom_components.caesar_proactive.incidents.facts import (
    RECOVERED,
    Answer,
    Ending,
    Incident,
    Report,
    Terms,
)
from custom_components.caesar_proactive.incidents.register import Folded, Register
from custom_components.caesar_proactive.incidents.situation import Situation
from custom_components.caesar_proactive.incidents.stored import INCIDENT
from custom_components.caesar_proactive.sources.base import Escalation
from custom_components.caesar_proactive.sources.matching import Match
from custom_components.caesar_proactive.util.clock import Daily
from custom_components.caesar_proactive.util.store import Table
from homeassistant.helpers.json import json_bytes
from tests.weeks.oracle import DAY, HOUR, RUNTIME, SENSORS, Oracle, Push, Setup

WEEKS = int(os.environ.get("PURE_WEEKS", "300"))
# Noon on a Monday, so that `now % DAY` is the time of day.
START = 20_003 * DAY + 12 * HOUR
SETUPS = st.builds(
    Setup,
    critical=st.sampled_from([True, False]),
    send=st.sampled_from(["first", "unless_told"]),
    clear=st.booleans(),
    group_seconds=st.sampled_from([0, 30]),
    escalate_after=st.sampled_from([0, 300, 900]),
    has_night_worker=st.booleans(),
    wants_digest=st.booleans(),
)
SENSOR = st.sampled_from(SENSORS[:2]) | st.sampled_from(SENSORS)


def table():
    return Table(lambda _key: None)


class Home(RuleBasedStateMachine):
    """Stands in for the source, the queue and the phones, in the plainest way."""

    @initialize(setup=SETUPS)
    def move_in(self, setup):
        self.setup, self.now = setup, float(START)
        self.oracle = Oracle(setup, self.now)
        self.sounded = table()
        self.register = Register(table(), self.sounded)
        self.ids = {name: name for name in SENSORS}
        self.trigger_id, self.numbers = "leak", count()
        self.timers, self.runs, self.buttons = {}, {}, {}
        self.mood = ("talks", 5)
        steps = [Escalation(setup.escalate_after, ["cleo"])]
        self.terms = Terms(
            name="Leak",
            recipients=["anna", "ben"],
            critical=setup.critical,
            clear=setup.clear,
            has_buttons=setup.critical or bool(setup.escalate_after),
            escalate=steps if setup.escalate_after else [],
            ring_seconds=300 if setup.critical else 0,
            digest=Daily("18:00", "UTC") if setup.has_digest else None,
        )

    # What Home Assistant and the loop would do.

    def quiet_until(self, phone):
        seconds = self.setup.asleep_for(phone, self.now % DAY)
        return self.now + seconds + 0.001 if seconds else 0

    def review(self, incident):
        if not self.register.has(incident):
            return
        home = Situation(
            addresses=list,
            allows=lambda form: form.notification.priority <= self.oracle.limit,
            is_silenced="pause" in self.oracle.obstacles,
            quiet_until=self.quiet_until,
        )
        done = self.register.advance(incident, home, self.now)
        self.timers.pop(incident, None)
        if isinstance(done, Folded):
            self.review(done.storm)
            return
        for phone in incident.told if done.withdraws else ():
            self.push(Push(self.now, phone, incident.tag, None))
        for phone in (*done.sound_to, *done.quietly_to):
            shown = done.shown
            sounds = phone in done.sound_to and shown.priority > 2
            push = Push(self.now, phone, incident.tag, shown.message, shown.priority)
            is_line = phone in done.listable_to
            self.push(replace(push, sounds=sounds, is_line=is_line), shown.buttons)
        if self.register.is_done(incident):
            self.register.remove(incident)
        elif done.next_at:
            assert done.next_at > self.now
            self.timers[incident] = done.next_at

    def push(self, push, buttons=()):
        self.oracle.receive(push)
        self.buttons[push.phone, push.tag] = bool(buttons)

    def review_all(self):
        for incident in list(self.register.incidents.values()):
            self.review(incident)

    def admit(self, name):
        entity_id, setup = self.ids[name], self.setup
        group = [key for key, run in self.runs.items() if run["starts"] > self.now]
        if group:
            run = self.runs[key := group[0]]
            incident = self.register.of_run(key)
            self.register.watch(incident, [entity_id])
        else:
            key = f"run-{next(self.numbers)}"
            starts = self.now + setup.group_seconds
            run = self.runs[key] = {"starts": starts, "names": {}, "mood": self.mood}
            new = Incident(
                id=f"{key}-0",
                trigger_id=self.trigger_id,
                trace=Trace(self.trigger_id, key),
                opened_at=self.now,
                terms=self.terms,
                match=Match(to=("on",)),
                entities={entity_id: None},
                subject=entity_id,
                runs=[key],
            )
            incident = self.register.open(new)
        run["names"][name] = None
        run["last"] = self.now
        names = ", ".join(run["names"])
        if not (incident.storm or incident.told):
            incident.fills = {"name": names, "was": "wet"}
        wait = 0 if setup.send == "first" else RUNTIME
        alert = self.report(key, "alert", f"{names} is wet", 5, run["starts"] + wait)
        reports.add_alert(incident, replace(alert, send=setup.send))
        self.review(incident)

    def report(self, key, about, message, priority, due_at):
        return Report(
            trace=Trace(self.trigger_id, key),
            about=about,
            notification=Notification("", "Leak", message, priority),
            happened_at=self.now,
            due_at=due_at,
        )

    def end_run(self, key, *, ran=True):
        run, incident = self.runs.pop(key), self.register.of_run(key)
        mood, priority = run["mood"][0], 3 + 2 * (len(key) % 2)
        speaks = ran and mood == "talks" and priority <= self.oracle.limit
        if speaks and not incident.storm:
            text = f"Words about {' '.join(run['names'])}"
            words = self.report(key, "words-0", text, priority, self.now)
            reports.add_words(incident, replace(words, happened_at=run["last"]))
            self.review(incident)
        incident = self.register.leave(key)
        is_unheard = ran and mood != "quiet" and not speaks
        reports.conclude(incident, key, self.now, is_unheard=is_unheard, ran=ran)
        self.review(incident)

    def catch_up(self):
        """Report each match that holds, as an alarm does when it is able to."""
        self.review_all()
        if self.setup.critical and self.oracle.obstacles <= {"rule"}:
            for name in self.oracle.wet:
                if not self.register.about(self.trigger_id, self.ids[name]):
                    self.admit(name)

    # What happens to the home.

    @rule(name=SENSOR, state=st.sampled_from(["on", "off", "on", "unavailable"]))
    def sense(self, name, state):
        is_new = state == "on" and name not in self.oracle.wet
        self.now += 0.01
        self.oracle.sense(name, state, self.now)
        if is_new and self.oracle.obstacles <= {"rule"}:
            self.admit(name)
        for incident in list(self.register.of_entity(self.ids[name])):
            if state == "off":
                self.register.release(incident, self.ids[name])
            if not incident.entities:
                self.register.end(incident, Ending(reason=RECOVERED, at=self.now))
                self.review(incident)

    @rule(names=st.lists(SENSOR, min_size=1, max_size=3), times=st.sampled_from([1, 6]))
    def storm(self, names, times):
        for name in names:
            for state in ("off", "on") * times:
                self.sense(name, state)

    @rule(seconds=st.sampled_from([9, 40, 70, 320, 700, 2000, 4000, 40_000, 100_000]))
    def wait(self, seconds):
        end = min(self.now + seconds, START + 7 * DAY)
        while True:
            ends = {key: r["starts"] + r["mood"][1] for key, r in self.runs.items()}
            due = min([*self.timers.values(), *ends.values(), math.inf])
            if due > end:
                break
            self.now = max(self.now, due)
            self.oracle.check(self.now)
            for key in [key for key, at in ends.items() if at <= self.now]:
                self.end_run(key)
            for incident in [one for one, at in self.timers.items() if at <= self.now]:
                self.review(incident)
        self.now = max(self.now, end)
        self.oracle.check(self.now)

    @rule(pick=st.integers(0, 20), snoozes=st.booleans())
    def answer(self, pick, snoozes):
        places = [place for place, has in self.buttons.items() if has]
        if not places:
            return
        place = places[pick % len(places)]
        incident = self.register.incidents.get(place[1])
        if incident and not incident.ending:
            until = self.now + HOUR if snoozes else None
            self.oracle.answer(self.oracle.screens[place], until or math.inf)
            incident.answer = Answer(line="Somebody has got it.", until=until)
            self.review(incident)

    @rule(
        mood=st.sampled_from(["talks", "quiet", "down"]),
        seconds=st.sampled_from([1, 9, 100, 500]),
    )
    def model(self, mood, seconds):
        self.mood = (mood, seconds)

    @rule(what=st.sampled_from(["pause", "typo", "rule"]))
    def obstruct(self, what):
        holds = what not in self.oracle.obstacles
        self.oracle.obstruct(what, holds, self.now)
        self.oracle.limit = 3 if "rule" in self.oracle.obstacles else 5
        if what == "pause" and holds:
            for key in [key for key, r in self.runs.items() if r["starts"] > self.now]:
                self.end_run(key, ran=False)
        self.catch_up()

    @rule()
    def mend(self):
        for what in sorted(self.oracle.obstacles):
            self.obstruct(what)

    @rule()
    def change_the_id(self):
        heir = f"leak_{next(self.numbers)}"
        for incident in self.register.of_trigger(self.trigger_id):
            self.register.move(incident, heir)
        self.register.move_allowance(self.trigger_id, heir)
        self.trigger_id = heir
        self.catch_up()

    @rule(name=SENSOR)
    def rename(self, name):
        old, self.ids[name] = self.ids[name], f"{name}_{next(self.numbers)}"
        self.register.rename(old, self.ids[name])
        self.catch_up()

    @rule()
    def restart(self):
        stored = table()
        for key, incident in self.register.incidents.items():
            row = json.loads(json_bytes(INCIDENT.dump(incident)))
            stored[key] = INCIDENT.load(row)
        self.register, self.timers = Register(stored, self.sounded), {}
        self.register.index()
        self.catch_up()


Home.TestCase.settings = settings(
    max_examples=WEEKS,
    stateful_step_count=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@pytest.mark.timeout(120 + WEEKS)
class TestWeeks(Home.TestCase):
    pass
