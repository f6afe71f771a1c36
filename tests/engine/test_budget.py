"""Nothing runs away: daily limits, fair turns, floods and a failing brain."""

from tests.home import QUIET, Held, hook


async def statuses(home, *trigger_ids):
    return [(await home.post(trigger_id)).status for trigger_id in trigger_ids]


async def test_a_triggers_limit_holds_until_local_midnight(home):
    await home.start([hook(max_runs_per_day=2), hook("other")])
    assert await statuses(home, "hook", "hook", "other") == [202] * 3
    await home.restart()
    await home.move_to("2026-01-14T23:59")
    refused = await home.post()
    assert (refused.status, refused.headers["Retry-After"]) == (503, "60")
    assert home.payloads("trigger.skipped")[0]["reason"] == "max_runs_per_day"
    assert list(home.repairs()) == ["limit_reached:trigger hook"]
    await home.advance(61)
    assert home.repairs() == {}
    assert await statuses(home, "hook") == [202]


async def test_the_homes_run_limit_spares_critical_triggers(home):
    triggers = [hook("a"), hook("b"), hook("leak", critical=True)]
    await home.start(triggers, options={"daily_run_limit": 2})
    assert await statuses(home, "a", "b", "a", "leak") == [202, 202, 503, 202]
    assert list(home.repairs()) == ["limit_reached:daily_run_limit"]


async def test_the_token_limit_stops_runs_that_were_waiting_too(home):
    triggers = [hook(), hook("leak", critical=True)]
    await home.start(triggers, options={"daily_token_limit": 104})
    home.brain.say(held := Held())
    for _ in range(2):
        await home.post(settle=False)
    held.release()
    await home.settle()
    assert home.payloads("trigger.skipped")[0]["reason"] == "daily_token_limit"
    assert await statuses(home, "hook", "leak") == [503, 202]
    assert home.fired() == ["hook", "leak"]


async def test_a_noisy_trigger_takes_turns_and_a_critical_one_never_waits(home):
    triggers = [hook("noisy"), hook("calm"), hook("leak", critical=True)]
    await home.start(triggers, options={"max_concurrent_runs": 1})
    home.brain.say(held := Held())
    await home.post("noisy", settle=False)
    await held.asked.wait()
    for trigger_id in ("noisy", "noisy", "calm", "leak"):
        await home.post(trigger_id, settle=False)
    await home.wait_for("trigger.completed")
    held.release()
    await home.settle()
    assert home.fired() == ["noisy", "leak", "calm", "noisy", "noisy"]


async def test_a_flood_leaves_a_few_audit_rows_that_count_it_all(home):
    trigger = {"id": "flap", "prompt": "Look.", "entity_id": "sensor.x"}
    await home.set("sensor.x", "0")
    await home.start([trigger | {"max_runs_per_day": 1}])
    for number in range(1, 2001):
        home.hass.states.async_set("sensor.x", str(number))
    await home.settle()
    await home.advance(61)
    assert [p["count"] for p in home.payloads("trigger.skipped")] == [1, 1998]
    assert len(home.events()) < 10


async def test_a_brain_that_keeps_failing_gets_one_repair_that_clears(home):
    await home.start([hook()])
    found = []
    for reply in (400, 400, QUIET, 400, 400, "", 400, QUIET):
        home.brain.default = reply
        await home.post()
        found.append(list(home.repairs()))
    assert found == [[]] * 5 + [["brain_failing"]] * 2 + [[]]


async def test_an_outage_of_the_brain_is_logged_once(home, caplog):
    await home.start([hook()])
    for reply in (QUIET, 400, 404, QUIET, QUIET):
        home.brain.say(reply)
        await home.post()
    start, end = [r.message for r in caplog.records if r.name.endswith(".outage")]
    assert start.startswith("The model is unavailable: ")
    assert "HTTP 400" in start
    assert end == "The model is available again"
