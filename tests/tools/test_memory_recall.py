"""The `memory_recall` tool."""

import time

from custom_components.caesar_proactive.audit.record import Record
from tests.acting import run
from tests.home import hook, notify
from tests.tools.world import use


async def test_finds_real_runs_by_their_words_after_a_restart(home):
    await home.start([hook()])
    await run(home, notify("The cellar pump failed", title="Cellar"))
    await home.advance(24 * 3600)
    await run(home, {"check": "the pump is fine", "tool": "none"})
    await run(home, notify("Parcel at the door"))
    rehearsal = Record("dry", "hook", time.time(), "quiet", check="pump", dry_run=True)
    history = home.entry.runtime_data.history
    history.save(history.begin(rehearsal), {})
    await home.restart()

    best, next_best = await use(home, "memory_recall", query="Pump failed")

    assert best.startswith("Wed 2026-01-14 12:00 hook, notified: ")
    assert "The cellar pump failed" in best
    assert next_best == '12:00 hook, quiet: "the pump is fine"'
    assert await use(home, "memory_recall", query="zebra") == [
        "No earlier run matches."
    ]


async def test_without_a_query_it_gives_the_latest_ten(home):
    await home.start([hook()])
    for number in range(12):
        await run(home, {"check": f"look-{number}", "tool": "none"})

    lines = await use(home, "memory_recall")

    assert lines[0].endswith("look-11")
    assert lines[10:] == ["The list was cut: 2 more."]
