"""See whether a device did what the owner's call asked, and keep saying how it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.const import (
    ATTR_ASSUMED_STATE,
    EVENT_STATE_CHANGED,
    STATE_UNAVAILABLE,
)
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, State, callback

from ..audit.bus import Audit, Trace
from ..audit.history import History
from ..audit.record import Step
from ..brains.reply import ACT
from ..incidents.results import Results
from ..tools.base import Status
from ..tools.home import Home
from ..util.clock import now
from ..util.store import Table
from ..util.words import say, some

WAIT_SECONDS = 30
MOVING_SECONDS = 180
_MOVING = ("opening", "closing", "locking", "unlocking", "arming", "disarming")
_STUCK = (STATE_UNAVAILABLE, "jammed")
_SWITCHES = ("switch", "light", "fan", "siren", "humidifier", "input_boolean")
_ARMED = ("away", "home", "night", "vacation", "custom_bypass")
_WANTED = {
    "valve.close_valve": "closed",
    "valve.open_valve": "open",
    "cover.close_cover": "closed",
    "cover.open_cover": "open",
    "lock.lock": "locked",
    "lock.unlock": "unlocked",
    "climate.turn_off": "off",
    "water_heater.turn_off": "off",
    "alarm_control_panel.alarm_disarm": "disarmed",
    **{f"alarm_control_panel.alarm_arm_{mode}": f"armed_{mode}" for mode in _ARMED},
    **{f"{domain}.turn_on": "on" for domain in _SWITCHES},
    **{f"{domain}.turn_off": "off" for domain in _SWITCHES},
}


@dataclass(slots=True, kw_only=True)
class Check:
    """A call whose effect shows in the states of its entities."""

    trace: Trace
    service: str
    wanted: dict[str, str]
    """The state that each entity is to reach."""
    since: float
    status: str = Status.RUNNING

    @property
    def subject(self) -> str:
        """What its line is about."""
        return " ".join(self.wanted)


def has_plain_effect(service: str) -> bool:
    """Whether a service asks a device for one state."""
    return service in _WANTED


def wanted_states(given: Mapping[str, Any]) -> dict[str, str]:
    """Return the state that a resolved call asks of each entity, if that is plain."""
    name = given["service"].partition(".")[2]
    wanted = {}
    for entity_id in given["target"].get("entity_id", ()):
        state = _WANTED.get(f"{entity_id.partition('.')[0]}.{name}")
        # A light can be turned on at no brightness.
        if state and not (name == "turn_on" and 0 in given["data"].values()):
            wanted[entity_id] = state
    return wanted


class ReadBack:
    """Outlives the run: a valve takes longer than a model, and may be opened again."""

    def __init__(
        self,
        hass: HomeAssistant,
        checks: Table[Check],
        home: Home,
        audit: Audit,
        history: History,
        results: Results,
    ) -> None:
        self.checks = checks
        """By the key of their steps."""
        self._hass = hass
        self._home = home
        self._audit = audit
        self._history = history
        self._results = results

    @callback
    def listen(self) -> CALLBACK_TYPE:
        """Watch the entities that are being read back."""

        @callback
        def is_checked(data: Mapping[str, Any]) -> bool:
            checks = self.checks.values()
            return any(data["entity_id"] in check.wanted for check in checks)

        return self._hass.bus.async_listen(EVENT_STATE_CHANGED, self.review, is_checked)

    @callback
    def begin(self, key: str, check: Check) -> Step:
        """Watch a call whose incident is held under `key`. Return how it stands."""
        place = self._results.place(key)
        for earlier, other in list(self.checks.items()):
            is_same_place = place and self._results.place(earlier) is place
            if is_same_place and other.subject == check.subject:
                self._drop(earlier)
        self.checks[key] = check
        return self._review(key, check)

    @callback
    def review(self, _event: Event[Any] | None = None) -> None:
        """Look at every check. Call it every few seconds too."""
        for key, check in list(self.checks.items()):
            self._review(key, check)

    def _review(self, key: str, check: Check) -> Step:
        states = [
            self._hass.states.get(entity_id) or State(entity_id, STATE_UNAVAILABLE)
            for entity_id in check.wanted
        ]
        wrong = [one for one in states if one.state != check.wanted[one.entity_id]]
        before = check.status
        if not wrong:
            check.status = Status.DONE
        elif before == Status.RUNNING and any(_is_late(check, one) for one in wrong):
            check.status = Status.FAILED
        line = self._line(check, states, wrong)
        step = Step(status=check.status, kind="action", words=line, key=key)
        if check.status != before:
            self.checks.save(key)
            self._record(key, check, step)
        if check.status == Status.FAILED and before != Status.FAILED:
            self._results.fail(key, check.subject, line, check.trace)
        else:
            self._results.show(key, check.subject, line)

        place = self._results.place(key)
        is_shown = place and place.reports and not place.ending
        if check.status != Status.RUNNING and not is_shown:
            self._drop(key)
        return step

    def _line(self, check: Check, states: list[State], wrong: list[State]) -> str:
        shown = states if check.status == Status.DONE else wrong
        parts = []
        for state in shown:
            entity_id = state.entity_id
            is_assumed = state.attributes.get(ATTR_ASSUMED_STATE)
            kind = "assumed" if is_assumed and not wrong else check.status
            words = say(
                f"result_{kind}",
                name=self._home.name(entity_id),
                state=self._home.in_sentence(state),
                wanted=self._home.spoken(entity_id, check.wanted[entity_id]).lower(),
            )
            parts.append(words)
        return f"{some(parts)}."

    def _record(self, key: str, check: Check, step: Step) -> None:
        if check.status == Status.FAILED:
            given = {"service": check.service, "target": {"entity_id": [*check.wanted]}}
            self._audit.write("tool.failed", check.trace, tool=ACT, input=given)
        if record := self._history.get(check.trace.decision_id):
            record.answers[key] = step
            self._history.save(record)

    def _drop(self, key: str) -> None:
        check = self.checks[key]
        del self.checks[key]
        if check.status == Status.RUNNING:
            words = say("result_overtaken")
            self._record(key, check, Step(status="done", kind="action", words=words))
        self._results.release(key)


def _is_late(check: Check, state: State) -> bool:
    limit = MOVING_SECONDS if state.state in _MOVING else WAIT_SECONDS
    return state.state in _STUCK or now() - check.since >= limit
