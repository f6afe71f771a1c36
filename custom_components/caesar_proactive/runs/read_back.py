"""See whether a device did what the owner's call asked, and keep saying how it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.const import ATTR_ASSUMED_STATE, STATE_UNAVAILABLE
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, State, callback

from ..audit.bus import Audit, Trace
from ..audit.history import History
from ..audit.own_contexts import TRANSITIONAL_STATES
from ..audit.record import Step
from ..brains.reply import ACT, Call
from ..incidents.facts import Incident
from ..incidents.results import Results
from ..tools.base import Status
from ..tools.home import Home
from ..util.clock import now
from ..util.loop import StateListener
from ..util.store import Table
from ..util.words import say, some

WAIT_SECONDS = 30
MOVING_SECONDS = 180
_ANSWERS = {
    "done": "step_done",
    "rejected": "step_rejected",
    "expired": "result_lapsed",
}
_OPEN = (Status.RUNNING, Status.PENDING)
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
    """One of the owner's calls, for as long as its line on the phones can change."""

    trace: Trace
    service: str
    call: str
    """The call in words."""
    subject: str
    """What its line is about. A later line on the same subject takes its place."""
    wanted: dict[str, str]
    """The state that each entity is to reach, if the call's effect is that plain."""
    since: float
    status: str
    words: str = ""
    """What its line says of the call itself. Empty if the states say it all."""
    approval_id: str | None = None
    again: dict[str, Any] | None = None
    """The call to make for the entities that it missed, once they are available."""


def wanted_states(call: Mapping[str, Any]) -> dict[str, str]:
    """Return the state that a call asks of each entity, if that is plain."""
    name = call["service"].partition(".")[2]
    wanted = {}
    for entity_id in call["target"].get("entity_id", ()):
        state = _WANTED.get(f"{entity_id.partition('.')[0]}.{name}")
        # A light can be turned on at no brightness.
        if state and not (name == "turn_on" and 0 in call["data"].values()):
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
        self._listener = StateListener(hass, self.review, self._is_checked)

    @callback
    def listen(self) -> CALLBACK_TYPE:
        """Watch the entities that are being read back."""
        return self._listener.open(is_needed=bool(self.checks))

    @callback
    def begin(self, key: str, check: Check) -> None:
        """Watch a call whose incident is held under `key`."""
        place = self._results.place(key)
        for earlier, other in list(self.checks.items()):
            if earlier == key or other.subject != check.subject:
                continue
            is_same_place = place and self._results.place(earlier) is place
            if other.status == Status.RUNNING and (
                is_same_place or other.wanted != check.wanted
            ):
                self._settle(earlier, other, Status.DONE, say("result_overtaken"))
            if is_same_place:
                self._drop(earlier)
        has_failed = key in self.checks and self.checks[key].status == Status.FAILED
        self.checks[key] = check
        self._listener.update(is_needed=True)
        self._review(key, check, is_told=has_failed)

    @callback
    def review(self, _event: Event[Any] | None = None) -> None:
        """Look at every check. Call it every few seconds too."""
        for key, check in list(self.checks.items()):
            place = self._results.place(key)
            if check.status in _OPEN or (place and not place.ending):
                self._review(key, check, is_told=check.status == Status.FAILED)
            else:
                self._drop(key)

    @callback
    def take_returned(self) -> list[tuple[Incident, Call]]:
        """Return, once, each call that a device has missed and can now be given."""
        found = []
        for key, check in self.checks.items():
            place = self._results.place(key)
            if not (check.again and place and not place.ending):
                continue
            states = map(self._state, check.again["target"]["entity_id"])
            if all(state.state != STATE_UNAVAILABLE for state in states):
                found.append((place, Call(ACT, check.again)))
                check.again = None
                self.checks.save(key)
        return found

    @callback
    def rename(self, old: str, new: str) -> None:
        """Follow an entity to its new id."""
        for key, check in self.checks.items():
            if old in check.wanted:
                check.wanted[new] = check.wanted.pop(old)
                self.checks.save(key)

    @callback
    def _is_checked(self, data: Mapping[str, Any]) -> bool:
        return any(data["entity_id"] in one.wanted for one in self.checks.values())

    def _review(self, key: str, check: Check, *, is_told: bool) -> None:
        if check.status == Status.PENDING:
            self._take_answer(key, check)
        states = list(map(self._state, check.wanted))
        wrong = [one for one in states if one.state != check.wanted[one.entity_id]]
        if states and not wrong and check.status != Status.DONE:
            if not check.words:
                self._audit.note_done(check.trace, check.service, [*check.wanted])
            self._settle(key, check, Status.DONE, self._words(check, states, "done"))
        elif check.status == Status.RUNNING and any(_is_late(check, s) for s in wrong):
            self._settle(key, check, Status.FAILED, self._words(check, wrong, "failed"))

        if check.status == Status.DONE and states:
            line = self._words(check, states, "done")
        else:
            kind = "running" if check.status in _OPEN else "failed"
            line = f"{check.words} {self._words(check, wrong, kind)}".strip()
        if check.status == Status.FAILED and not is_told:
            self._results.fail(key, check.subject, line, check.trace)
        else:
            is_failure = check.status == Status.FAILED
            self._results.show(key, check.subject, line, is_failure=is_failure)

        place = self._results.place(key)
        can_change = states and place and place.reports and not place.ending
        if not (check.status in _OPEN or can_change):
            self._drop(key)

    def _take_answer(self, key: str, check: Check) -> None:
        """Go on with a call that a rule had an admin asked about, if that is over."""
        record = self._history.get(check.trace.decision_id)
        answer = record.answers.get(check.approval_id or "") if record else None
        if record and (not answer or answer["status"] == Status.RUNNING):
            return
        status = answer["status"] if answer else Status.FAILED
        place = self._results.place(key)
        check.words = say(_ANSWERS.get(status, "step_failed"), call=check.call)
        check.since = now()
        if status == Status.DONE and check.wanted:
            check.status = Status.RUNNING
            check.words = ""
        elif status in (Status.DONE, "rejected") or not place or place.ending:
            # An admin's no, or a problem that is over, is nothing to ring about.
            check.status = Status.DENIED
        else:
            check.status = Status.FAILED
        self.checks.save(key)

    def _state(self, entity_id: str) -> State:
        return self._hass.states.get(entity_id) or State(entity_id, STATE_UNAVAILABLE)

    def _words(self, check: Check, states: list[State], kind: str) -> str:
        parts = []
        for state in states:
            entity_id = state.entity_id
            is_assumed = kind == "done" and state.attributes.get(ATTR_ASSUMED_STATE)
            words = say(
                f"result_{'assumed' if is_assumed else kind}",
                name=self._home.name(entity_id),
                state=self._home.in_sentence(state),
                wanted=self._home.display_state(
                    entity_id, check.wanted[entity_id]
                ).lower(),
            )
            parts.append(words)
        return f"{some(parts)}." if parts else ""

    def _settle(self, key: str, check: Check, status: Status, words: str) -> None:
        """Note how a check has ended, in the record too if the call was made."""
        check.status = status
        self.checks.save(key)
        if check.words:
            return
        if status is Status.FAILED:
            given = {"service": check.service, "target": {"entity_id": [*check.wanted]}}
            self._audit.write("tool.failed", check.trace, tool=ACT, input=given)
        if record := self._history.get(check.trace.decision_id):
            step = Step(status=status, kind="action", words=words)
            record.answers[check.approval_id or key] = step
            self._history.save(record)

    def _drop(self, key: str) -> None:
        del self.checks[key]
        self._listener.update(is_needed=bool(self.checks))
        self._results.release(key)


def _is_late(check: Check, state: State) -> bool:
    limit = MOVING_SECONDS if state.state in TRANSITIONAL_STATES else WAIT_SECONDS
    return state.state in _STUCK or now() - check.since >= limit
