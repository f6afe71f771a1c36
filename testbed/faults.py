"""Kill Home Assistant, the model and each channel under load; nothing may be lost."""

import argparse
import asyncio
from pathlib import Path
from random import Random
import secrets
import shutil
import signal
import sys
from tempfile import mkdtemp
import time

from .brain import ScriptedBrain
from .faults_home import Actors, plan_events
from .faults_ledger import Ledger
from .faults_storm import Storm
from .hass import Hass
from .ntfy import Ntfy
from .phones import Relay

_MIN_EVENTS = 30
_MAX_EVENTS = 5000


def main() -> int:
    """Run one round, print the verdict, and return the exit status."""
    options = _parse_options()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    folder = Path(mkdtemp(prefix="caesar-faults-"))
    started = time.monotonic()
    print(f"{options.events} events, {options.kills} kills, seed {options.seed}")
    print(f"Logs and stores are in {folder}, which a pass deletes.", flush=True)
    ledger = asyncio.run(_run(options, folder))
    for label, value in ledger.figures():
        print(f"  {label:38}{value}")
    failures = ledger.failures()
    for label, names in failures.items():
        print(f"  {label:38}{len(names)}", *names[:5])
    failed = any(failures.values())
    print(f"{'FAILED' if failed else 'Passed'} in {time.monotonic() - started:.0f} s")
    if not failed:
        shutil.rmtree(folder)
    return int(failed)


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/faults", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("--events", type=int, default=1000, help="default 1000")
    parser.add_argument("--kills", type=int, default=20, help="default 20")
    parser.add_argument(
        "--seed",
        type=int,
        default=secrets.randbelow(10**6),
        help="fixes the events and the faults, though not their exact timing",
    )
    parser.add_argument(
        "--no-models",
        action="store_true",
        help="keep both models down, and leave out the checks that need one",
    )
    options = parser.parse_args()
    if not _MIN_EVENTS <= options.events <= _MAX_EVENTS:
        parser.error(f"--events must be from {_MIN_EVENTS} to {_MAX_EVENTS}")
    if options.kills < 0:
        parser.error("--kills must not be negative")
    return options


async def _run(options: argparse.Namespace, folder: Path) -> Ledger:
    random = Random(options.seed)
    ledger = Ledger(has_models=not options.no_models)
    actors = Actors(ledger, Random(random.random()))
    events = plan_events(options.events, random)
    with Ntfy(folder / "ntfy") as ntfy, Hass(folder / "config", actors.yaml) as hass:
        async with (
            ScriptedBrain() as brain,
            ScriptedBrain() as spare,
            Relay() as relay,
            actors.device(),
        ):
            brain.default = actors.think
            spare.default = actors.think_again
            storm = Storm(hass, ntfy, relay, brain, spare, actors, ledger)
            await storm.blow(events, options.kills, random)
    return ledger


if __name__ == "__main__":
    sys.exit(main())
