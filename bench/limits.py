"""Time the reading of triggers.yaml: past each limit, and at two sizes below them."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
import time

import homeassistant  # noqa: F401

# isort: split
# Home Assistant must come first, since it swaps voluptuous.
from custom_components.caesar_proactive.engine.folder import Folder

from .proc import resident
from .size import sized

ROUNDS = sized(5, tiny=1)
_FILE_MIB = sized(200, tiny=10)
_START = "triggers:\n- id: a\n  event_type: bell\n  prompt: "
_KINDS = (
    "cron: {minute} 7 * * 1-5\n  timezone: Europe/Berlin",
    "entity_id: sensor.n{n}\n  above: {n}\n  for_seconds: 60",
    "hmac_secret: secret-{n}\n  when: body.id == {n} and presence.away",
    "device_class: moisture\n  to: on\n  alert:\n    message: Leak {n}",
)


def _triggers(count: int) -> str:
    return "triggers:\n" + "".join(
        f"- id: t{n}\n  prompt: Look.\n  {_KINDS[n % 4].format(n=n, minute=n % 60)}\n"
        for n in range(count)
    )


def _past_limits() -> dict[str, str]:
    bomb = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))
    return {
        f"a file of {_FILE_MIB} MiB": "#" * _FILE_MIB * 2**20,
        "500,000 values": f"triggers: [{'a,' * 500_000}]",
        "aliases for 9^9 values": f"a0: &a0 x\n{bomb}",
        "aliases for 45 GB of text": (
            f"{_START}a\n  to: [&a {'x' * 500_000}, {'*a,' * 90_000}]"
        ),
        "2,001 triggers": _triggers(2001),
        "a prompt of 1 MB": _START + "word " * 200_000,
        "nested 1,000,000 deep": "[" * 1_000_000,
    }


def _refuse(config_dir: str) -> tuple[float, float, str]:
    """Return the seconds, the extra megabytes and the error. Needs Linux."""
    folder = Folder(config_dir, ".")
    # Resident memory, since tracemalloc would miss the C parser's; 5 resets its peak.
    Path("/proc/self/clear_refs").write_text("5")
    before = resident(os.getpid())
    start = time.perf_counter()
    folder.read()
    seconds = time.perf_counter() - start
    [problem] = folder.problems
    return seconds, resident(os.getpid(), peak=True) - before, problem.message


def _load_seconds(folder: Folder, count: int) -> float:
    (folder.path / "triggers.yaml").write_text(_triggers(count))
    start = time.perf_counter()
    folder.read()
    seconds = time.perf_counter() - start
    assert len(folder.triggers.triggers) == count, folder.problems[0]
    return seconds


def _measure(config_dir: str) -> None:
    folder = Folder(config_dir, ".")
    (folder.path / "policy.yaml").write_text("allowed_tools: [notify]")
    # A new process for each, so that none reuses the memory that another freed.
    context = get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name, text in _past_limits().items():
            (folder.path / "triggers.yaml").write_text(text)
            seconds, megabytes, error = pool.submit(_refuse, config_dir).result()
            print(f"  {name:26} {seconds:6.3f} s {megabytes:5.1f} MB  {error}")
    rounds = [[_load_seconds(folder, n) for n in (200, 2000)] for _ in range(ROUNDS)]
    few, many = map(median, zip(*rounds, strict=True))
    print(f"  200 triggers {few:.3f} s, 2,000 {many:.3f} s: {many / few:.1f} times")


async def run() -> None:
    """Print the cost of each refusal, and of loading."""
    with TemporaryDirectory() as config_dir:
        _measure(config_dir)
