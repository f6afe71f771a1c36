"""Run the benchmarks that are named, or all of them."""

import argparse
import asyncio
from importlib import import_module
import os

from .size import TINY

# Each is a module here with `async def run()`, which prints its figures.
BENCHMARKS = {
    "unrelated": "a change that no trigger watches, beside a home without us",
    "to_brain": "a change reaching the brain, beside rest_command",
    "to_phone": "an alert reaching ntfy, beside core's ntfy integration",
    "to_app": "an alert reaching the companion app, beside an automation",
    "to_action": "a change starting a fixed action, beside an automation and a write",
    "storm": "2,000 entities that match at once: the last beside the first",
    "unpausing": "the longest stall of resuming 500 triggers among 10,000 entities",
    "loading": "loading 1,000 triggers, beside 1,000 automations",
    "webhooks": "accepting and storing webhooks, beside webhook automations",
    "memory": "memory after 10,000 runs, beside that after 1,000",
    "written": "the bytes that a usual run writes",
    "disk": "the bytes that a day with no runs writes, and bodies that wait",
    "policy": "judging a service call against 200 rules",
    "names": "the longest stall of loading, checks and expressions in a large home",
    "importing": "the time that importing the integration adds to a start",
    "limits": "refusing a file past each limit, and loading one below them",
    "reply": "the longest stall of reading a hostile reply of 250 KiB",
    "flapping": "a sensor that changes 100 times a second for a minute",
    "backtest": "a ten-day backtest of a sensor with 100,000 changes",
    "panel": "opening the panel's timeline with 1,000 stored runs",
}


def main() -> None:
    """Read the command line and run."""
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", choices=BENCHMARKS)
    parser.add_argument(
        "--tiny",
        action="store_true",
        help="only see that they run; the figures mean nothing",
    )
    options = parser.parse_args()
    if options.tiny:
        os.environ[TINY] = "1"
    for name in options.names or BENCHMARKS:
        print(f"{name}: {BENCHMARKS[name]}")
        asyncio.run(import_module(f"bench.{name}").run())


main()
