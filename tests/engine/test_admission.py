"""What stands between a match and the brain: `when`, then the cooldown."""

from tests.home import Held, hook, notify


async def statuses(home, *bodies):
    return [(await home.post(body=body)).status for body in bodies]


async def test_a_false_when_costs_nothing_and_starts_no_cooldown(home):
    await home.start([hook(when="body.a.b == 1", cooldown_seconds=60)])
    for body in ({"a": {"b": 2}}, {}, [1]):
        assert await (await home.post(body=body)).json() == {"skipped": "when"}
    assert await statuses(home, {"a": {"b": 1}}, {"a": {"b": 1}}, {}) == [202, 429, 202]
    assert len(home.brain.requests) == 1


async def test_a_when_that_cannot_be_evaluated_goes_ahead_and_says_so(home):
    await home.start([hook(when="presence.away")])
    await home.post()
    assert "could not be evaluated" in home.payloads("trigger.fired")[0]["warning"]
    assert "could not be evaluated" in home.told()


async def test_when_sees_an_events_data(home):
    trigger = {"id": "tag", "prompt": "Look.", "event_type": "tag_scanned"}
    await home.start([trigger | {"when": "event.tag_id == 'bin'"}])
    for tag in ("door", "bin"):
        await home.fire("tag_scanned", {"tag_id": tag})
    assert home.fired() == ["tag"]
    assert '"bin"' in home.told()


async def test_each_key_has_its_own_cooldown_across_a_restart(home):
    await home.start([hook(cooldown_seconds=60, cooldown_key="body.id")])
    assert await statuses(home, {"id": 1}, {"id": 2}, {"id": 1}) == [202, 202, 429]
    await home.restart()
    assert await statuses(home, {"id": 2}, {"id": 3}) == [429, 202]
    await home.advance(61)
    assert await statuses(home, {"id": 1}) == [202]
    assert [p["count"] for p in home.payloads("trigger.suppressed")] == [1, 1]


async def test_only_a_run_that_spoke_or_failed_starts_a_cooldown_after_notify(home):
    await home.start([hook(cooldown_seconds=60, cooldown_after="notify")])
    home.brain.say({"tool": "none"}, notify(), 400)
    assert await statuses(home, "", "", "") == [202, 202, 429]
    await home.advance(61)
    assert await statuses(home, "", "") == [202, 429]
    assert home.outcomes() == ["quiet", "notified", "error"]


async def test_a_cooldown_after_notify_is_checked_again_on_leaving_the_queue(home):
    await home.start([hook(cooldown_seconds=60, cooldown_after="notify")])
    home.brain.say(held := Held(notify()))
    await home.post(settle=False)
    second = await (await home.post(settle=False)).json()
    held.release()
    await home.settle()
    [skipped] = home.events("trigger.skipped")
    assert skipped["decision_id"] == second["decision_id"]
    assert skipped["payload"]["reason"] == "cooldown"
    assert len(await home.phone()) == 1


async def test_name_and_click_reach_the_phone(home):
    await home.start([hook(name="Paket für Zoë", click="https://home.example/a?b=c")])
    home.brain.say(notify())
    await home.post()
    [sent] = await home.phone()
    assert sent["title"] == "Paket für Zoë"
    assert sent["click"] == "https://home.example/a?b=c"
