"""Put model-labelled scenarios to a brain, and count its right decisions."""

import argparse
import asyncio
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
import signal
from statistics import mean
import sys
from tempfile import TemporaryDirectory

from testbed.hass import Hass
from testbed.model import LocalModel
from testbed.ntfy import Ntfy
from testbed.process import TestbedError

from . import cases
from .cases import Case, Run
from .stage import Stage


def main() -> None:
    """Read the command line, start the parts, and print the results."""
    parser = argparse.ArgumentParser(prog="scripts/eval", description=__doc__)
    parser.add_argument(
        "--brain",
        metavar="URL",
        help="a CAESAR, or an OpenAI-compatible server if URL ends in /v1; "
        "without it, the demo's model",
    )
    parser.add_argument("--model", metavar="NAME", help="the model to ask --brain for")
    parser.add_argument("--half", choices=("tune", "test"), help="play only one half")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="caesar-")))
        if not options.brain:
            model = stack.enter_context(LocalModel())
            options.brain, options.model = f"{model.url}/v1", model.name
        ntfy = stack.enter_context(Ntfy(folder / "ntfy"))
        hass = stack.enter_context(Hass(folder / "config"))
        results = asyncio.run(_play(options, hass, ntfy))
    for half in dict.fromkeys(case.half for case, _ in results):
        _report(half, [(case, run) for case, run in results if case.half == half])


async def _play(
    options: argparse.Namespace, hass: Hass, ntfy: Ntfy
) -> list[tuple[Case, Run]]:
    results = []
    async with hass.connect() as client:
        stage = Stage(hass, client, ntfy)
        await stage.set_up(options.brain, options.model)
        for case in cases.load():
            if options.half in (None, case.half):
                run = await stage.play(case)
                results.append((case, run))
                did = run.ending.get("error") or [*run.services, *run.sent] or "quiet"
                print(f"{case.verdict(run):7}{case.kind:11}{case.id:15}{did!r:.120}")
    return results


def _report(half: str, results: list[tuple[Case, Run]]) -> None:
    verdicts = Counter(case.verdict(run) for case, run in results)
    every = [run.ending for _, run in results]
    named = [run.ending for case, run in results if case.kind != "look-up"]
    # In a run of one model call, the input is the opening request.
    opening = [one["input_tokens"] for one in every if one["model_calls"] == 1]
    right = verdicts["right"]
    print(
        f"\nThe half {half}",
        f"right decisions         {right} of {len(every)} ({right / len(every):.0%})",
        f"missed alerts           {verdicts['missed']}",
        f"false alerts            {verdicts['false']}",
        f"errors when quiet       {verdicts['failed']}",
        f"model calls a run       {mean(one['model_calls'] for one in every):.2f}",
        f"  without the look-ups  {mean(one['model_calls'] for one in named):.2f}",
        f"tokens a run            {mean(one['tokens'] for one in every):.0f}",
        f"largest opening request {max(opening, default=0)} tokens",
        f"seconds a run           {mean(one['duration_seconds'] for one in every):.1f}",
        sep="\n  ",
    )


try:
    main()
except TestbedError as err:
    sys.exit(f"The evaluation failed. {err}")
except KeyboardInterrupt:
    sys.exit("Stopped.")
