"""Drive the calls that the owner wrote: in order, at most once, and with no model."""

import asyncio
from dataclasses import replace

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback

from ..audit.record import Step
from ..audit.sentences import rule_words
from ..brains.reply import Call
from ..errors import ToolError
from ..incidents.results import Results
from ..policy.model import Verdict
from ..sources.base import Trigger
from ..tools.base import Result, Status
from ..tools.call_descriptions import describe, describe_exactly, step_of
from ..tools.gate import Gate
from ..tools.home import Home
from ..util.clock import now
from ..util.words import say
from .executor import Executor
from .read_back import WAIT_SECONDS, Check, ReadBack, has_plain_effect, wanted_states
from .run import Run
from .store import RunStore

# A script that takes longer goes on, while the next call begins.
NEXT_CALL_SECONDS = 10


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
    ) -> None:
        self._hass = hass
        self._entry = entry
        self._home = home
        self._gate = gate
        self._runs = runs
        self._executor = executor
        self._read_back = read_back
        self._results = results

    async def drive(self, run: Run, trigger: Trigger) -> None:
        """Make the calls that a run still owes."""
        begun = []
        while run.owed:
            call = run.owed[0]
            step = self._begin(run)
            if not (await self._runs.commit() or trigger.critical):
                self._refuse(run, step, "disk")
                continue
            work = self._entry.async_create_background_task(
                self._hass, self._call(run, trigger, call, step), "fixed action"
            )
            begun.append(work)
            await asyncio.wait([work], timeout=NEXT_CALL_SECONDS)
        if unfinished := [work for work in begun if not work.done()]:
            await asyncio.wait(unfinished, timeout=WAIT_SECONDS - NEXT_CALL_SECONDS)
        for step in filter(_is_open, run.fixed):
            if has_plain_effect(step["service"]):
                self._results.fail(step["key"], step["call"], step["words"], run.trace)
            else:
                self._results.show(step["key"], step["call"], step["words"])

    @callback
    def recover(self, run: Run) -> None:
        """Tell of the calls that a restart may have cut off."""
        for step in filter(_is_open, run.fixed):
            step["status"] = "interrupted"
            step["words"] = say("result_interrupted", call=step["call"])
            self._settle(run, step)

    @callback
    def abandon(self, run: Run, rule: str) -> None:
        """Tell of the calls that will now never be made."""
        while run.owed:
            self._refuse(run, self._begin(run), rule)

    async def rehearse(self, run: Run, trigger: Trigger) -> None:
        """Note in a dry run what would become of a trigger's calls."""
        for fixed in trigger.actions:
            step = self._add_step(run, fixed.call)
            try:
                request, decision = await self._gate.judge(
                    fixed.call, trigger, is_fixed=True
                )
            except ToolError as err:
                step["words"] = say("result_invalid", call=step["call"], reason=err)
                step["status"] = Status.INVALID
                continue
            call = replace(fixed.call, input=request.input)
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
        result = await self._executor.call(own, trigger, call)
        step.update(step_of(self._home, result))
        step["entities"] = result.entities
        if result.status is Status.INVALID:
            step["words"] = say("result_invalid", call=step["call"], reason=result.text)
        elif result.status is Status.PENDING:
            words = describe_exactly(self._home, result.call, result.entities)
            self._results.show(
                step["key"], step["call"], say("result_asked", call=words)
            )
        elif result.status is Status.DONE and (
            wanted := wanted_states(result.call.input)
        ):
            self._read(run, step, wanted)
            return
        self._settle(run, step)

    def _read(self, run: Run, step: Step, wanted: dict[str, str]) -> None:
        """Leave the rest of a call's story to the read-back."""
        self._runs.show(run)
        self._results.show(step["key"], step["call"], None)
        check = Check(
            trace=run.trace, service=step["service"], wanted=wanted, since=now()
        )
        step.update(self._read_back.begin(step["key"], check))
        step["is_open"] = False
        self._runs.note_fixed(run)

    def _begin(self, run: Run) -> Step:
        """Take the next call off a run, and keep its incident until it has a result."""
        call, *run.owed = run.owed
        step = self._add_step(run, call)
        step["is_open"] = True
        self._results.hold(run.id, step["key"])
        self._runs.note_fixed(run)
        return step

    def _add_step(self, run: Run, call: Call) -> Step:
        words = describe(self._home, call, call.input["target"].get("entity_id", []))
        step = Step(
            status=Status.RUNNING,
            kind="action",
            words=say("step_running", call=words),
            key=f"{run.id} {len(run.fixed)}",
            call=words,
            service=call.input["service"],
        )
        run.fixed = [*run.fixed, step]
        run.has_begun = True
        return step

    def _refuse(self, run: Run, step: Step, rule: str) -> None:
        step["status"] = Status.DENIED
        step["words"] = say("result_not_run", call=step["call"], rule=rule_words(rule))
        self._settle(run, step)

    def _settle(self, run: Run, step: Step) -> None:
        """Put a call's ending into its run, and into its incident."""
        step["is_open"] = False
        self._runs.note_fixed(run)
        if step["status"] == Status.DONE:
            self._results.show(step["key"], step["call"], step["words"])
        elif step["status"] != Status.PENDING:
            self._results.fail(step["key"], step["call"], step["words"], run.trace)
        self._results.release(step["key"])


def _is_open(step: Step) -> bool:
    return step.get("is_open", False)
