"""Run the benchmarks that are named, or all of them."""

import argparse
import asyncio
from importlib import import_module

# Each is a module here with `async def run()`, which prints its figures.
BENCHMARKS = {
    "policy": "judging a service call against 200 rules",
    "limits": "refusing a file past each limit, and loading one below them",
    "reply": "reading hostile replies of 25 and 250 KiB",
    "flapping": "a sensor that changes 100 times a second for a minute",
    "backtest": "a ten-day backtest of a sensor with 100,000 changes",
    "panel": "opening the panel's timeline with 1,000 stored runs",
}


def main() -> None:
    """Read the command line and run."""
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", choices=BENCHMARKS)
    for name in parser.parse_args().names or BENCHMARKS:
        print(f"{name}: {BENCHMARKS[name]}")
        asyncio.run(import_module(f"bench.{name}").run())


main()
