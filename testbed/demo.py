"""Show a leak closing a valve, a reply being answered, and a webhook being told of."""

import argparse
import asyncio
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
import signal
import sys
from tempfile import TemporaryDirectory

import aiohttp

from .brain import ScriptedBrain
from .demo_story import SCRIPTED_REPLIES, TOPIC, Story
from .hass import Hass
from .model import LocalModel
from .ntfy import Ntfy
from .phones import Relay
from .process import TestbedError

_INTERRUPTED = 130


def main() -> int:
    """Run the demo, stop all that it started, and return the exit status."""
    options = _parse_options()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="caesar-")))
            if not options.scripted and not options.brain:
                model = _start_model(stack)
                options.brain = f"{model.url}/v1"
                options.model = model.name
            print("Starting ntfy and Home Assistant")
            ntfy = stack.enter_context(Ntfy(folder / "ntfy"))
            with Hass(folder / "config", source=options.source) as hass:
                arrived = asyncio.run(_show(options, hass, ntfy))
            if complaints := hass.complaints():
                print("\nHome Assistant's log complains:", *complaints, sep="\n")
            return 0 if arrived and not complaints else 1
    except (TestbedError, aiohttp.ClientError) as err:
        print(f"\nThe demo failed. {err}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nStopped.")
        return _INTERRUPTED


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/demo", description=__doc__, allow_abbrev=False
    )
    brain = parser.add_mutually_exclusive_group()
    brain.add_argument(
        "--brain",
        metavar="URL",
        help="use your own CAESAR, or an OpenAI-compatible server if URL ends in /v1",
    )
    brain.add_argument(
        "--scripted", action="store_true", help="use canned replies, and no model"
    )
    parser.add_argument("--model", metavar="NAME", help="the model to ask --brain for")
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="PATH",
        help="install a copy from this release zip or clone, instead of the checkout; "
        "a relative PATH starts at the repository's root",
    )
    parser.add_argument(
        "--keep", action="store_true", help="keep running, and print the URLs and login"
    )
    options = parser.parse_args()
    if options.model and not options.brain:
        parser.error("--model needs --brain")
    return options


def _start_model(stack: ExitStack) -> LocalModel:
    model = LocalModel()
    if not model.installed:
        print(f"Downloading and importing {model.recipe.repository}; allow ten minutes")
    print(f"Starting Ollama with {model.name}")
    return stack.enter_context(model)


async def _show(options: argparse.Namespace, hass: Hass, ntfy: Ntfy) -> bool:
    async with AsyncExitStack() as stack:
        if options.scripted:
            print("The brain is scripted: its replies are canned, and no model runs.")
            brain = await stack.enter_async_context(ScriptedBrain())
            brain.say(*SCRIPTED_REPLIES)
            options.brain = brain.url
        client = await stack.enter_async_context(hass.connect())
        story = Story(hass, client, ntfy, await stack.enter_async_context(Relay()))
        arrived = await story.play(options.brain.rstrip("/"), options.model)
        if options.keep:
            print(
                "\nStill running. Ctrl-C stops everything and deletes this home.",
                f"Home Assistant  {hass.url}",
                f"Login           {hass.username} / {hass.password}",
                f"ntfy            {ntfy.url}/{TOPIC}",
                f"Triggers        {story.triggers_file}",
                sep="\n  ",
            )
            await asyncio.Event().wait()
        return arrived


if __name__ == "__main__":
    sys.exit(main())
