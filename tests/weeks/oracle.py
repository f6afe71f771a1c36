"""What a household may expect of a leak alarm, judged from outside.

It knows what happened in the home and what reached the phones, and nothing of how.
"""

from dataclasses import dataclass, field
import math

# No more than a message names in full.
SENSORS = [f"s{number}x" for number in range(8)]
HOUR = 3600
DAY = 24 * HOUR
RUNTIME = 120
# A retry comes within two minutes, and a storm waits for one.
SLACK = 190


@dataclass(frozen=True)
class Setup:
    """The trigger of one week."""

    critical: bool = True
    send: str = "first"
    clear: bool = True
    group_seconds: int = 0
    escalate_after: int = 0
    has_night_worker: bool = False
    """Whether Ben's quiet hours are 09:00-16:00, and not the home's 22:00-07:00."""
    wants_digest: bool = False

    @property
    def has_digest(self):
        """Whether its news waits until 18:00."""
        return self.wants_digest and not self.critical

    def asleep_for(self, phone, time_of_day):
        """Return for how many more seconds a phone is in its quiet hours."""
        is_worker = phone == "ben" and self.has_night_worker
        start, hours = (9, 7) if is_worker else (22, 9)
        return max(hours * HOUR - (time_of_day - start * HOUR) % DAY, 0)

    @property
    def delay(self):
        """How long its first message may take."""
        return self.group_seconds + (RUNTIME if self.send != "first" else 0) + SLACK


@dataclass(frozen=True)
class Push:
    at: float
    phone: str
    tag: str
    message: str | None
    """None takes it off the phone."""
    priority: int = 0
    sounds: bool = False
    is_line: bool = False
    """Whether it would be one line of a longer message."""

    @property
    def sensors(self):
        return [name for name in SENSORS if name in (self.message or "")]


@dataclass
class Leak:
    """One sensor, from wet to dry."""

    sensor: str
    since: float
    is_owed: bool
    """Whether the alarm could see it begin, and nobody has interfered since."""
    until: float = math.inf
    quiet: dict = field(default_factory=dict)
    """By tag, until when an answer on that place lasts."""
    heard_by: set = field(default_factory=set)


class Oracle:
    def __init__(self, setup, now, utc_offset=0):
        self.setup = setup
        self.utc_offset = utc_offset
        self.leaks = []
        self.wet = {}
        self.unavailable = set()
        self.answered_tags = set()
        self.limit = 5
        """The highest priority that the policy allows."""
        self.obstacles = set()
        self.free_since = now
        self.troubled_at = -math.inf
        self.outage_ended = -math.inf
        self.screens = {}
        self._rung = {}
        self._named = {}
        self._sounds = {}
        self._seen = set()

    # What happens in the home.

    def sense(self, sensor, state, now):
        if state == "unavailable":
            self.unavailable.add(sensor)
            return
        if sensor in self.unavailable:
            self.unavailable.remove(sensor)
            self.free_since = now
        if state == "on" and sensor not in self.wet:
            is_owed = self.obstacles <= {"outage"}
            self.wet[sensor] = Leak(sensor, now, is_owed)
            self.leaks.append(self.wet[sensor])
        elif state == "off" and sensor in self.wet:
            self.wet.pop(sensor).until = now

    def obstruct(self, name, holds, now):
        """Begin or end a pause, typo, rule or outage. Home Assistant shows each."""
        if holds == (name in self.obstacles):
            return
        self.obstacles ^= {name}
        self.troubled_at = now
        self.free_since = now
        if name == "outage":
            self.outage_ended = math.inf if holds else now
        else:
            self.excuse(now)

    def excuse(self, now):
        """Note that somebody has stopped what was about to be told."""
        for leak in self.leaks:
            leak.is_owed &= now - leak.since > self.setup.delay + HOUR

    def answer(self, push, until):
        self.answered_tags.add(push.tag)
        for sensor in {*push.sensors} & self.wet.keys():
            self.wet[sensor].quiet[push.tag] = until

    # What must hold.

    def receive(self, push):
        is_first = (push.phone, push.tag) not in self._seen
        self._seen.add((push.phone, push.tag))
        self.screens[push.phone, push.tag] = push
        self._named |= dict.fromkeys(push.sensors, push.at)
        for sensor in self.wet.keys() & push.sensors:
            self.wet[sensor].heard_by.add(push.phone)
        if push.message is None and self.setup.critical:
            assert push.tag in self.answered_tags, (
                f"an unanswered alarm is gone: {push}"
            )
        if push.sounds:
            self._rung |= dict.fromkeys(push.sensors, push.at)
            self._is_in_time(push, is_first=is_first)
            self._is_wanted(push, is_first=is_first)
            if push.at > self.outage_ended + SLACK:
                assert push.priority <= self.limit, f"the policy denies it: {push}"
                if not push.is_line:
                    self._is_no_storm(push)

    def _is_in_time(self, push, *, is_first):
        """Only an alarm sounds in somebody's quiet hours, or before the digest."""
        time_of_day = (push.at + self.utc_offset) % DAY
        is_asleep = self.setup.asleep_for(push.phone, time_of_day)
        assert self.setup.critical or not is_asleep, f"in quiet hours: {push}"
        if self.setup.has_digest and push.sensors and is_first:
            six = push.at - (time_of_day - 18 * HOUR) % DAY
            began = [one.since for one in self.leaks if one.sensor in push.sensors]
            assert min(began) <= six + 1, f"before its digest: {push}"

    def _is_wanted(self, push, *, is_first):
        """Nothing sounds for a problem that was answered or is over."""
        if not push.sensors:
            return
        open_ = [
            leak
            for leak in map(self.wet.get, push.sensors)
            if leak and leak.quiet.get(push.tag, 0) <= push.at + 1
        ]
        # Ordinary news that nobody has heard is still news, once.
        is_news = is_first and push.priority <= 3 and not self.setup.critical
        assert open_ or is_news, f"it is answered or over: {push}"

    def _is_no_storm(self, push):
        """Ten a minute and one for the rest; five for one sensor."""
        earlier = self._sounds.get(push.phone, [])
        minute = [one for one in earlier if push.at - one.at < 55] + [push]
        self._sounds[push.phone] = minute
        assert len(minute) <= 11, f"a storm: {minute}"
        own = [one for one in minute if one.sensors == push.sensors]
        own = [one for one in own if not one.tag.endswith("storm")]
        assert len(push.sensors) != 1 or len(own) <= 5, f"one sensor's storm: {own}"

    def check(self, now):
        """An alarm has rung within its interval, and none has passed unseen."""
        if self.obstacles:
            return
        if not self.setup.critical:
            self._has_reached_all(now)
            return
        for leak in self.wet.values():
            since = max(leak.since, self.free_since, *leak.quiet.values())
            if now - since > self.setup.delay and leak.sensor not in self.unavailable:
                interval = 1800 if now - leak.since > HOUR - 300 else 300
                interval = max(interval, self.setup.escalate_after) + SLACK
                rung = self._rung.get(leak.sensor, -math.inf)
                assert rung >= leak.since - 1, f"it never rang: {leak}"
                is_recent = now - max(rung, since) <= interval
                assert is_recent, f"it last rang {now - rung:.0f} s ago: {leak}"
        for leak in list(self.leaks):
            if now - max(leak.until, self.free_since) > self.setup.delay:
                named = self._named.get(leak.sensor, -math.inf)
                assert named >= leak.since - 1 or not leak.is_owed, f"no trace: {leak}"
                self.leaks.remove(leak)

    def _has_reached_all(self, now):
        """No wait loses news: who slept is told too, unless somebody has answered."""
        for leak in self.wet.values():
            is_old = now - leak.since > 2 * DAY and leak.since > self.troubled_at
            if is_old and leak.is_owed and not self.answered_tags:
                assert leak.heard_by >= {"anna", "ben"}, f"somebody is left out: {leak}"
