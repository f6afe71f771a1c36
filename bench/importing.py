"""Time the import of the integration and its platforms, in new processes."""

import asyncio
from statistics import median
import sys

from .size import sized

ROUNDS = sized(7, tiny=1)
TARGET_MS = 150
# First comes what a home with `default_config` has loaded anyway.
_IMPORT = """
from importlib import import_module
import gc, time
import homeassistant.bootstrap
for name in (
    "automation binary_sensor button diagnostics frontend logbook media_source "
    "recorder sensor switch webhook"
).split():
    import_module(f"homeassistant.components.{name}")
gc.collect()
start = time.perf_counter()
for name in (
    "backup binary_sensor button config_flow diagnostics logbook media_source "
    "sensor switch"
).split():
    import_module(f"custom_components.caesar_proactive.{name}")
print((time.perf_counter() - start) * 1000)
"""


async def run() -> None:
    """Print the median. A first round, which may have to compile, is left out."""
    _, *times = [await _once() for _ in range(ROUNDS + 1)]
    verdict = "met" if median(times) < TARGET_MS else "MISSED"
    print(f"  {median(times):.0f} ms; under {TARGET_MS}: {verdict}")


async def _once() -> float:
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-c", _IMPORT, stdout=asyncio.subprocess.PIPE
    )
    return float((await child.communicate())[0])
