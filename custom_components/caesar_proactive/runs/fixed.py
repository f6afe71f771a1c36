"""Drive the calls that the owner wrote: in order, at most once, and with no model."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, callback

from ..audit.record import Step
from ..audit.sentences import rule_words
from ..brains.reply import ACT, Call
from ..errors import ToolError
from ..incidents.results import Results
from ..policy.model import Verdict
from ..sources.base import BUTTON, FixedCall, Trigger
from ..tools.base import Input, Result, Status
from ..tools.call_descriptions import describe_exactly, step_of
from ..tools.gate import Gate
from ..tools.home import Home
from ..tools.service_plan import RUNNERS
from ..util.clock import now
from ..util.text import truncate
from ..util.words import say, some
from .executor import Executor
from .read_back import WAIT_SECONDS, Check, ReadBack, wanted_states
from .run import Run, RunStatus
from .store import RunStore
from .targets import Targets

# A script that takes longer goes on, while the next call begins.
NEXT_CALL_SECONDS = 10
_MAX_CAUSE_BYTES = 300


class FixedDriver:
    """Takes each call off its run, on disk, before it makes it."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        *,
        home: Home,
        gate: Gate,
        runs: RunStore,
        executor: Executor,
        read_back: ReadBack,
        results: Results,
        targets: Targets,
    ) -> None:
        self._hass = hass
        self._entry = entry
        self._home = home
        self._gate = gate
        self._runs = runs
        self._executor = executor
        self._read_back = read_back
        self._results = results
        self._targets = targets

    async def drive(self, run: Run, trigger: Trigger) -> None:
        """Make the calls that a run still owes."""
        begun = {}
        while run.owed:
            call, step = self._begin(run)
            if not (await self._runs.commit() or trigger.critical):
                self._refuse(run, step, call, "disk")
                continue
            work = self._entry.async_create_background_task(
                self._hass, self._call(run, trigger, call, step), "fixed action"
            )
            begun[work] = (call, step, now())
            if not work.done():
                await asyncio.wait([work], timeout=NEXT_CALL_SECONDS)
        if unfinished := [work for work in begun if not work.done()]:
            await asyncio.wait(unfinished, timeout=WAIT_SECONDS - NEXT_CALL_SECONDS)
        for call, step, since in begun.values():
            if step["is_open"]:
                check = _check(run, step, wanted_states(call.input), Status.RUNNING)
                check.since = since
                self._read_back.begin(step["key"], check)

    @callback
    def recover(self, run: Run) -> None:
        """Tell of the calls that a restart may have cut off."""
        for step in run.fixed:
            if step["is_open"]:
                target = {"entity_id": step["entities"]}
                call = Call(
                    ACT, {"service": step["service"], "target": target, "data": {}}
                )
                words = say("result_interrupted", call=step["call"])
                self._end(run, step, call, "interrupted", words)

    @callback
    def abandon(self, run: Run, rule: str) -> None:
        """Tell of the calls that will now never be made."""
        while run.owed:
            call, step = self._begin(run)
            self._refuse(run, step, call, rule)

    def is_among(self, call: Call, actions: Iterable[FixedCall]) -> bool:
        """Whether these actions still ask a call of each of its entities."""
        asked = {
            entity_id
            for one in actions
            if one.action == call.input["service"]
            for entity_id in self._targets.present(one.call)
            .input["target"]
            .get("entity_id", ())
        }
        return asked.issuperset(
            self._targets.present(call).input["target"]["entity_id"]
        )

    async def rehearse(self, run: Run, trigger: Trigger) -> None:
        """Note in a dry run what would become of a trigger's calls."""
        for fixed in trigger.actions:
            call = self._targets.present(fixed.call)
            step = self._add_step(run, call)
            try:
                request, decision = await self._gate.judge(call, trigger, is_fixed=True)
            except ToolError as err:
                step["words"] = say("result_invalid", call=step["call"], reason=err)
                step["status"] = Status.INVALID
                continue
            call = replace(call, input=request.input)
            result = Result(call, Status.DENIED, "", decision, request.entities)
            step.update(step_of(self._home, result))
            if decision.verdict is not Verdict.DENY:
                words = describe_exactly(self._home, call, request.entities)
                step["words"] = say(f"result_would_{decision.verdict}", call=words)
                step["status"] = Status.DONE if decision.is_allowed else Status.PENDING

    async def _call(self, run: Run, trigger: Trigger, call: Call, step: Step) -> None:
        own = Run(
            trace=run.trace,
            occurrence=run.occurrence,
            excused=run.excused,
            is_fixed=True,
            is_confirmed=bool(run.occurrence.cause.get("is_admin")),
        )
        absent = [one for one in wanted_states(call.input) if self._is_absent(one)]
        result = await self._executor.call(own, trigger, call)
        made = result.call if result.entities else call
        missed = self._targets.missed(call, result.entities)
        step["entities"] = [*result.entities, *missed]
        step["call"] = self._describe(made)
        status = result.status
        if result.approval_id:
            step["approval_id"] = result.approval_id
        if status is Status.FAILED:
            step["cause"] = truncate(result.text, _MAX_CAUSE_BYTES)
        if denial := step_of(self._home, result).get("denial"):
            step["denial"] = denial
        words = _words(result, step["call"])
        if missed and status is Status.DONE:
            action = self._home.action(step["service"])
            names = some([self._home.name(entity_id) for entity_id in missed])
            line = say("result_missed", action=action, names=names)
            self._results.fail(step["key"], line, line, run.trace)
        # An alarm's valve must close, however late. A button's door must not.
        is_owed = trigger.critical and run.refusal != BUTTON and status is Status.DONE
        again = None
        if absent and is_owed:
            again = made.input | {"target": {"entity_id": absent}}
        self._end(run, step, made, status, words, again=again)

    def _begin(self, run: Run) -> tuple[Call, Step]:
        """Take the next call off a run, and keep its incident until it has a result."""
        call, *run.owed = run.owed
        call = self._targets.present(call)
        step = self._add_step(run, call)
        step["is_open"] = True
        self._results.hold(run.id, step["key"])
        self._runs.note_fixed(run)
        return call, step

    def _add_step(self, run: Run, call: Call) -> Step:
        words = self._describe(call)
        step = Step(
            status=Status.RUNNING,
            kind="action",
            words=say("step_running", call=words),
            key=f"{run.id} {len(run.fixed)}",
            call=words,
            service=call.input["service"],
            entities=call.input["target"].get("entity_id", []),
            is_open=False,
        )
        run.fixed = [*run.fixed, step]
        run.has_begun = True
        return step

    def _refuse(self, run: Run, step: Step, call: Call, rule: str) -> None:
        words = say("result_not_run", call=step["call"], rule=rule_words(rule))
        self._end(run, step, call, Status.DENIED, words)

    def _end(
        self,
        run: Run,
        step: Step,
        call: Call,
        status: str,
        words: str,
        again: Input | None = None,
    ) -> None:
        """Note how a call has returned, and leave the rest to the read-back."""
        wanted = wanted_states(call.input)
        if wanted and status == Status.DONE:
            status = Status.RUNNING
        else:
            step["words"] = words
        step["status"] = status
        step["is_open"] = False
        self._runs.note_fixed(run)
        # The read-back writes into the record.
        if run.status is not RunStatus.ENDING:
            self._runs.show(run)
        is_well = status in (Status.RUNNING, Status.DONE, Status.PENDING)
        check = _check(run, step, wanted, status if is_well else Status.FAILED)
        check.again = again
        self._read_back.begin(step["key"], check)

    def _is_absent(self, entity_id: str) -> bool:
        return self._hass.states.is_state(entity_id, STATE_UNAVAILABLE)

    def _describe(self, call: Call) -> str:
        entity_ids = call.input["target"].get("entity_id", ())
        return self._home.action(call.input["service"], entity_ids)


def _check(run: Run, step: Step, wanted: dict[str, str], status: str) -> Check:
    is_read_back = wanted and status == Status.RUNNING
    return Check(
        trace=run.trace,
        service=step["service"],
        call=step["call"],
        subject=" ".join(sorted(wanted)) or _subject(run, step),
        wanted=wanted,
        since=now(),
        status=Status.DONE if status == Status.RUNNING and not wanted else status,
        words="" if is_read_back else step["words"],
        approval_id=step.get("approval_id"),
    )


def _subject(run: Run, step: Step) -> str:
    """Return the place of a line that no device's state can bring up to date."""
    if step["status"] == "interrupted":
        return step["words"]
    # One action may be listed twice, with other data.
    alike = [one["key"] for one in run.fixed if one["call"] == step["call"]]
    return f"{step['call']} {alike.index(step['key'])}"


def _words(result: Result, call: str) -> str:
    """Return what became of a call. They name no state, which would go out of date."""
    if result.status is Status.INVALID:
        return say("result_invalid", call=call, reason=result.text)
    if result.status is Status.DENIED and result.decision:
        return say("step_denied", call=call, rule=rule_words(result.decision.rule))
    if result.status is Status.PENDING:
        return say("result_asked", call=call)
    if result.status is Status.DONE and result.call.input["service"] in RUNNERS:
        return say("result_started", call=call)
    return say(f"step_{result.status}", call=call)
