"""Each job of a demanding household fires when its comment says, and only then."""

import hmac
import json

import pytest

from tests.home import FIXTURES, TOKEN

SECRET = "what-github-signs-with"


@pytest.fixture
def start(home):
    async def start():
        triggers = (FIXTURES / "samples/a-real-home.yaml").read_text()
        secrets = f"github_hook: {SECRET}\nuptime_hook: {TOKEN}"
        await home.start(triggers, secrets=secrets)
        assert (await home.reload())["errors"] == []

    return start


async def counts(home, *steps):
    """Take each step, and return the number of runs after each."""
    found = []
    for step in steps:
        await step
        found.append(len(home.fired()))
    return found


async def test_leak_names_the_sensor_with_the_brain_down(home, start):
    wet = {"device_class": "moisture", "friendly_name": "Sink"}
    await home.set("binary_sensor.sink", "off", **wet)
    await home.set("binary_sensor.door", "off", device_class="door")
    await start()
    await home.brain.stop()
    await home.set("binary_sensor.door", "on", device_class="door")
    for state in ("on", "unavailable", "on", "off"):
        await home.set("binary_sensor.sink", state, **wet)
    assert home.fired() == ["leak"]
    alert, trace = await home.phone()
    assert (alert["message"], alert["priority"]) == ("Sink in test home is wet.", 5)
    assert trace["sequence_id"] == alert["sequence_id"]
    assert trace["message"].startswith("Sink was wet from 12:00 to 12:00.")


async def test_a_freezer_that_was_warm_already_is_reported_every_two_hours(home, start):
    freezer = "sensor.freezer_temperature"
    await home.set(freezer, "-8")
    await start()
    assert await counts(
        home,
        home.advance(1700),
        home.set(freezer, "-7"),
        home.advance(110),
        home.advance(7100),
        home.advance(110),
        home.set(freezer, "-18"),
        home.advance(7300),
    ) == [0, 0, 1, 1, 2, 2, 2]
    assert set(home.fired()) == {"freezer_warm"}


async def test_a_garage_opened_early_is_reported_when_night_begins(home, start):
    await home.set("cover.garage", "closed")
    await start()
    assert await counts(
        home,
        home.move_to("2026-01-15T14:00+01:00"),
        home.set("cover.garage", "open"),
        home.advance(3600),
        home.set("cover.garage", "closed"),
        home.move_to("2026-01-15T21:30+01:00"),
        home.set("cover.garage", "open"),
        home.move_to("2026-01-15T21:59+01:00"),
        home.move_to("2026-01-15T22:00:01+01:00"),
        home.set("cover.garage", "closed"),
        home.set("cover.garage", "open"),
        home.advance(590),
        home.advance(20),
    ) == [0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2]
    assert set(home.fired()) == {"garage_open_at_night"}


async def test_batteries_are_checked_on_saturday_morning_in_berlin(home, start):
    await start()
    assert await counts(
        home,
        home.move_to("2026-01-17T09:59+01:00"),
        home.move_to("2026-01-17T10:00:01+01:00"),
        home.move_to("2026-01-24T09:59+01:00"),
    ) == [0, 1, 1]
    assert home.fired() == ["low_batteries"]
    assert "Write in German" in home.brain.requests[0]["messages"][0]["content"]


async def test_a_ring_costs_nothing_while_someone_is_home(home, start):
    bell = "event.front_doorbell"
    await home.set(bell, "unknown")
    await home.set("person.ada", "home")
    await start()
    assert await counts(
        home,
        home.set(bell, "2026-01-14T20:00:11+00:00"),
        home.set("person.ada", "not_home"),
        home.set(bell, "2026-01-14T20:00:12+00:00"),
        home.set(bell, "2026-01-14T20:00:13+00:00"),
    ) == [0, 0, 1, 1]
    assert len(home.brain.requests) == 1


async def test_only_a_new_pull_request_to_main_costs_a_run(home, start):
    def github(body):
        raw = json.dumps(body).encode()
        digest = hmac.new(SECRET.encode(), raw, "sha256").hexdigest()
        headers = {"X-Hub-Signature-256": f"sha256={digest}"}
        return home.post("pull_request", raw, token=None, headers=headers)

    await start()
    assert await counts(
        home,
        github({"zen": "Ping."}),
        github({"ref": "refs/heads/main", "commits": []}),
        github({"action": "closed", "pull_request": {"base": {"ref": "main"}}}),
        github({"action": "opened", "pull_request": {"base": {"ref": "dev"}}}),
        github({"action": "opened", "pull_request": {"base": {"ref": "main"}}}),
    ) == [0, 0, 0, 0, 1]
    assert home.events("webhook.unauthorized") == []


async def test_one_servers_outage_does_not_hide_anothers(home, start):
    def report(server, status):
        body = {"monitor": {"id": server}, "heartbeat": {"status": status}}
        return home.post("server_down", body)

    await start()
    steps = (report(1, 0), report(1, 0), report(2, 0), report(1, 1))
    assert await counts(home, *steps) == [1, 1, 2, 3]
    assert await home.phone() == []
    await home.brain.stop()
    await report(3, 0)
    assert [sent["title"] for sent in await home.phone()] == ["Server alert"]


async def test_the_house_is_preheated_only_when_it_is_cold_and_someone_nears(
    home, start
):
    async def journey(direction, degrees):
        await home.set("sensor.direction_of_travel", direction)
        await home.set("sensor.living_temperature", degrees)
        for metres in ("9000", "7900", "5000"):
            await home.set("sensor.distance_from_home", metres)

    await start()
    steps = (
        journey("away_from", "17"),
        journey("towards", "20"),
        journey("towards", "9"),
    )
    assert await counts(home, *steps) == [0, 0, 1]
    assert home.fired() == ["preheat"]
