"""The stores: a full disk, a damaged file, an idle home and every released format."""

import asyncio
from contextlib import contextmanager
from pathlib import Path
import resource
import shutil

import pytest

from custom_components.caesar_proactive.util.journal import Journal
from tests.acting import ASK, act, asked, furnish, run, state
from tests.home import DOMAIN, FIXTURES, Held, hook, notify

LEAK = {
    "id": "leak",
    "prompt": "Look.",
    "entity_id": "sensor.leak",
    "alert": {"message": "Wet."},
}


@pytest.fixture
def stores(hass):
    return Path(hass.config.path(".storage", DOMAIN))


@contextmanager
def full_disk():
    """Have the kernel refuse every byte that this process writes to a file."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


async def test_a_full_disk_stops_services_but_not_alerts_or_notifications(home):
    await home.set("sensor.leak", "dry")
    await furnish(home, triggers=[LEAK | {"allowed_services": ["input_boolean.*"]}])
    home.brain.say([act(), notify("Still here.")])
    with full_disk():
        await home.set("sensor.leak", "wet")
        assert "disk_refused:state" in home.repairs()
    assert state(home) == "off"
    assert home.payloads("tool.denied")[0]["rule"] == "disk"
    alert, words, receipt = (sent["message"] for sent in await home.phone())
    assert (alert, words) == ("Wet.", "Still here.")
    assert "since the disk cannot be written" in receipt
    await home.advance(31)
    assert home.repairs() == {}


async def test_a_webhook_that_cannot_be_stored_gets_503_and_may_come_again(home):
    await home.start([hook(cooldown_seconds=600, max_runs_per_day=1)])
    again = {"Idempotency-Key": "one"}
    with full_disk():
        refused = await home.post(headers=again)
    assert (refused.status, refused.headers["Retry-After"]) == (503, "30")
    assert home.fired() == []
    assert "decision_id" in await (await home.post(headers=again)).json()


async def test_a_webhook_that_cannot_be_stored_still_raises_its_fallback_alert(home):
    await home.start([hook(alert={"message": "Smoke.", "send": "on_failure"})])
    with full_disk():
        assert (await home.post()).status == 503
    assert [sent["message"] for sent in await home.phone()] == ["Smoke."]


async def test_a_repeat_is_not_called_seen_while_the_first_may_be_refused(home):
    await home.start([hook()])
    await home.client()
    again = {"Idempotency-Key": "one"}
    with full_disk():
        answers = await asyncio.gather(*(home.post(headers=again) for _ in range(3)))
    assert [answer.status for answer in answers] == [503] * 3


async def test_an_approval_stays_open_while_the_disk_is_full(home):
    await furnish(home, ASK)
    await run(home, act())
    with full_disk():
        answer = await home.action("approve", approval_id=asked(home))
    assert (answer["status"], state(home)) == ("pending", "off")
    await home.action("approve", approval_id=asked(home))
    assert state(home) == "on"


async def test_nothing_is_written_while_idle(home, stores):
    def files():
        return {path: path.stat().st_mtime_ns for path in stores.rglob("*")}

    await home.set("sensor.leak", "1")
    await home.start([hook(), LEAK | {"above": 100}])
    home.brain.say(notify())
    await home.post()
    await home.advance(10)
    before = files()
    for reading in range(2, 12):
        await home.set("sensor.leak", str(reading))
        await home.advance(600)
        assert files() == before


async def test_a_restless_sensor_is_written_rarely_yet_known_after_a_restart(
    home, stores
):
    await home.set("sensor.leak", "0")
    await home.start([LEAK | {"when": "event.new_state.state == 'wet'"}])
    for reading in range(1, 300):
        await home.set("sensor.leak", str(reading))
        await home.advance(3)
    assert len((stores / "state").read_text().splitlines()) < 12
    await home.stop()
    assert '"value":"299"' in (stores / "state").read_text()


async def test_a_waiting_body_is_written_once_and_once_for_the_history(home, stores):
    await home.start([hook()])
    home.brain.say(held := Held())
    for number in range(30):
        await home.post(body=f"<{number}>{'x' * 60_000}", settle=False)
    held.release()
    await home.settle()

    written = "".join(path.read_text() for path in stores.rglob("*") if path.is_file())
    assert {written.count(f"<{number}>") for number in range(30)} <= {1, 2}
    await home.advance(1)
    assert (stores / "state").stat().st_size < 100_000


def test_a_journal_cut_off_anywhere_gives_its_last_whole_write(tmp_path):
    journal, states = Journal(path := tmp_path / "rows", []), {}
    for number in range(4):
        journal.write({f"r{number}": '"ü"'.encode(), f"r{number - 2}": None})
        states[path.stat().st_size] = Journal(path, []).read()
    whole = path.read_bytes()
    assert states[len(whole)] == {"r2": "ü", "r3": "ü"}

    for size in range(min(states), len(whole)):
        path.write_bytes(whole[:size])
        kept = states[max(end for end in states if end <= size)]
        again = Journal(path, [])
        assert again.read() == kept
        again.write({"new": b"1"})
        assert Journal(path, []).read() == kept | {"new": 1}


def test_a_journal_is_migrated_step_by_step_but_never_backward(tmp_path):
    steps = [lambda rows, n=n: {"steps": [*rows["steps"], n]} for n in "ab"]
    Journal(path := tmp_path / "rows", steps[:1]).write({"steps": b"[]"})

    assert Journal(path, steps).read() == {"steps": ["b"]}
    with pytest.raises(ValueError, match="later release"):
        Journal(path, []).read()


async def test_half_an_emoji_in_a_state_stops_no_write(home):
    await home.set("sensor.leak", "dry")
    await home.start([hook(), LEAK | {"when": "false"}])
    await home.set("sensor.leak", "\ud83d")

    assert (await home.post()).status == 202


@pytest.mark.parametrize("name", ["state", "outbox", "approvals", "history/0"])
@pytest.mark.parametrize(
    "text", ['{"version": 1, "data": {"paused"', '{"version": 1, "data": [7]}', ""]
)
async def test_a_damaged_store_is_set_aside_with_a_repair(
    home, issue_registry, stores, name, text
):
    (stores / name).parent.mkdir(parents=True)
    (stores / name).write_text(text)
    await home.start([hook()])
    await home.post()
    await home.restart()
    assert home.outcomes() == ["quiet"]
    [aside] = stores.glob(f"{name}.*")
    assert aside.read_text() == text
    [issue] = issue_registry.issues.values()
    assert aside.name in str(issue.translation_placeholders)
    assert issue.is_persistent


async def test_the_stores_of_format_1_open_whole(home, stores):
    """A running home saved these. Never edit them; add a folder for a new format."""
    saved = FIXTURES / "stores/1"
    shutil.copytree(saved / "storage", stores)
    await home.advance(400)
    await home.set("sensor.leak", "wet")
    await home.set("sensor.freezer", "-5")
    await furnish(home, ASK, triggers=(saved / "triggers.yaml").read_text())
    await home.advance(1)

    # A wait that ran out, a missed schedule, and a run that was cut off.
    ended = {event["trigger_id"] for event in home.events("trigger.completed")}
    assert ended == {"freezer", "noon", "hook"}
    assert '"n": 7' in str([r["messages"][-1]["content"] for r in home.brain.requests])
    # The outbox, a standing alert, a cooldown, a delivery id and the day's count.
    assert [sent["message"] for sent in await home.phone()] == ["Still owed."]
    for value in ("dry", "wet"):
        await home.set("sensor.leak", value)
    assert (await home.phone())[-1]["event"] == "message_clear"
    assert "leak" not in home.fired()
    repeat = await home.post(headers={"Idempotency-Key": "seven"})
    assert await repeat.json() == {"skipped": "duplicate"}
    assert await (await home.post()).json() == {"error": "max_runs_per_day"}
    # A switch and a snooze.
    await home.fire("bell")
    assert not {"switched_off", "snoozed"} & set(home.fired())
    # The open question, and the history.
    hub = home.entry.runtime_data
    await home.action("approve", approval_id="f3868a9c8ba60f50")
    assert state(home) == "on"
    *_, first = hub.history.newest()
    details = await hub.history.details(first.decision_id)
    assert details["calls"][0]["verdict"] == "require_confirm"


def test_a_bad_byte_anywhere_costs_a_line_at_most_and_is_noticed(tmp_path):
    journal = Journal(path := tmp_path / "rows", [])
    journal.write({"a": b'"one"', "b": b"22"})
    journal.write({"c": b"true"})
    whole, rows = path.read_bytes(), {"a": "one", "b": 22, "c": True}
    # Without its last byte, a write is merely unfinished.
    for at in range(len(whole) - 1):
        for byte in {*b"\xff7x"} - {whole[at]}:
            path.write_bytes(whole[:at] + bytes([byte]) + whole[at + 1 :])
            found = (again := Journal(path, [])).read()
            lost = 2 if whole[at : at + 1] == b"\n" else 1
            assert len(rows.items() & found.items()) >= len(rows) - lost, at
            assert again.is_damaged or rows.items() <= found.items(), at


async def test_a_damaged_line_ends_no_alarm_and_lets_nothing_act(
    hass, home, stores, issue_registry
):
    alarm = LEAK | {"to": "wet", "critical": True}
    await home.set("sensor.leak", "dry")
    await furnish(home, triggers=[alarm, hook(allowed_services=["input_boolean.*"])])
    await home.set("sensor.leak", "wet")
    await home.advance(1)
    off = {"entity_id": "switch.caesar_hook"}
    await hass.services.async_call("switch", "turn_off", off, blocking=True)
    await home.stop()
    path = stores / "state"
    path.write_bytes(path.read_bytes().replace(b"switched_on", b"switch\xffd_on"))

    for _ in range(2):
        await home.restart()
    await home.advance(301)
    assert [one.get("message") for one in await home.phone()].count("Wet.") == 2
    await run(home, act())
    assert (state(home), home.payloads("tool.denied")[-1]["rule"]) == (
        "off",
        "store_damaged",
    )
    issue_registry.async_delete(DOMAIN, "store_damaged:state")
    await run(home, act())
    assert state(home) == "on"
