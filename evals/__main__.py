"""Put model-labelled scenarios to a model, and count its right decisions."""

import argparse
import asyncio
from collections import Counter
from contextlib import AsyncExitStack, ExitStack
import json
from pathlib import Path
import signal
from statistics import mean, median
import sys
from tempfile import TemporaryDirectory

from testbed.brain import ScriptedBrain
from testbed.hass import Hass
from testbed.model import DEFAULT, MODELS, LocalModel
from testbed.ntfy import Ntfy
from testbed.process import TestbedError

from . import cases, follow_ups
from .cases import Case, Run
from .drafts.score import score
from .stage import Stage


def main() -> None:
    """Read the command line, start the parts, and print the results."""
    options = _parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="caesar-")))
        if not (options.brain or options.replay):
            model = stack.enter_context(LocalModel(options.model or DEFAULT))
            options.brain = f"{model.url}/v1"
            options.model = model.name
        ntfy = stack.enter_context(Ntfy(folder / "ntfy"))
        hass = stack.enter_context(Hass(folder / "config"))
        if options.drafts:
            asyncio.run(_draft(options, hass, ntfy))
            return
        if options.replies:
            asyncio.run(_reply(options, hass, ntfy))
            return
        results = asyncio.run(_play(options, hass, ntfy))
    if options.record:
        replies = {case.name: run.replies for case, run in results}
        options.record.write_text(json.dumps(replies, indent=1, ensure_ascii=False))
    _report(results)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/eval", description=__doc__)
    brain = parser.add_mutually_exclusive_group()
    brain.add_argument(
        "--brain",
        metavar="URL",
        help="a CAESAR, or an OpenAI-compatible server if URL ends in /v1",
    )
    brain.add_argument(
        "--replay", type=Path, metavar="FILE", help="score recorded replies again"
    )
    parser.add_argument(
        "--model",
        metavar="NAME",
        help=f"the model to ask --brain for; without --brain, {' or '.join(MODELS)}",
    )
    parser.add_argument("--half", choices=cases.HALVES, default="test")
    parser.add_argument(
        "--drafts", action="store_true", help="score drafted triggers, not decisions"
    )
    parser.add_argument(
        "--replies", action="store_true", help="score the answers to replies"
    )
    parser.add_argument("--only", nargs="+", metavar="ID", help="play these scenarios")
    parser.add_argument(
        "--part",
        type=lambda text: slice(*(int(n) if n else None for n in text.split(":"))),
        default=slice(None),
        metavar="FROM:TO",
        help="draft only these sentences, counted from 0",
    )
    parser.add_argument("--record", type=Path, metavar="FILE", help="keep the replies")
    options = parser.parse_args()
    if not options.brain and options.model not in (None, *MODELS):
        parser.error(f"--model needs --brain, or one of {', '.join(MODELS)}")
    if set(options.only or ()) - {case.id for case in cases.load(options.half)}:
        parser.error(f"--only names what is not in the half {options.half}")
    return options


async def _draft(options: argparse.Namespace, hass: Hass, ntfy: Ntfy) -> None:
    async with hass.connect() as client:
        await client.add_brain(options.brain, options.model, ntfy.url, "eval")
        await score(client, options.half, options.part)


async def _reply(options: argparse.Namespace, hass: Hass, ntfy: Ntfy) -> None:
    async with hass.connect() as client:
        await Stage(hass, client, ntfy).set_up(options.brain, options.model)
        await follow_ups.score(hass, client, options.half)


async def _play(
    options: argparse.Namespace, hass: Hass, ntfy: Ntfy
) -> list[tuple[Case, Run]]:
    results = []
    async with AsyncExitStack() as stack:
        if options.replay:
            recorded = json.loads(options.replay.read_bytes())
            brain = await stack.enter_async_context(ScriptedBrain())
            options.brain = brain.url
            brain.default = ""
        stage = Stage(hass, await stack.enter_async_context(hass.connect()), ntfy)
        await stage.set_up(options.brain, options.model)
        for case in cases.load(options.half):
            if options.only and case.id not in options.only:
                continue
            if options.replay:
                brain.forget()
                brain.say(*recorded.get(case.name, ()))
            run = await stage.play(case)
            results.append((case, run))
            did = run.ending.get("error") or [*run.services, *run.sent] or "quiet"
            print(f"{case.verdict(run):7}{case.kind:12}{case.name:16}{did!r:.120}")
    return results


def _report(results: list[tuple[Case, Run]]) -> None:
    verdicts = Counter(case.verdict(run) for case, run in results)
    every = [run.ending for _, run in results]
    right = verdicts["right"]
    guaranteed = [run.reached_phone for case, run in results if case.is_guaranteed]
    print(
        "",
        f"right decisions    {right} of {len(every)} ({right / len(every):.0%})",
        f"missed alerts      {verdicts['missed']}",
        f"wrong messages     {verdicts['wrong']}",
        f"false alerts       {verdicts['false']}",
        f"errors when quiet  {verdicts['failed']}",
        f"hazards, alerts    {sum(guaranteed)} of {len(guaranteed)} reached the phone",
        f"model calls a run  {mean(one['model_calls'] for one in every):.2f}",
        f"tokens a run       {mean(one['tokens'] for one in every):.0f}",
        f"seconds a run      {median(one['duration_seconds'] for one in every):.1f}",
        sep="\n  ",
    )


try:
    main()
except TestbedError as err:
    sys.exit(f"The evaluation failed. {err}")
except KeyboardInterrupt:
    sys.exit("Stopped.")
