"""What becomes of notifications while ntfy fails."""

from custom_components.caesar_proactive.delivery import pending as parcels
from tests.home import Held, hook, notify
from tests.leaks import BATH, SINK, leak, start_dry, texts

PROBLEM = "binary_sensor.caesar_proactive_delivery_problem"


async def send(home, brain, message, trigger="hook", **more):
    brain.say(notify(message, title="News", **more))
    await home.post(trigger)


async def test_notification_outlasts_an_outage_and_a_restart(home, brain, away):
    await home.start([hook()], data={"ntfy_url": away.url})
    await send(home, brain, "Hello")
    assert home.outcomes() == ["undelivered"]
    await home.restart()
    away.start()
    await home.advance(121)
    await home.restart()
    assert texts(await away.messages(home.topic)) == ["Hello"]
    (called,) = home.events("notify.called")
    assert called["decision_id"] == home.events("trigger.fired")[0]["decision_id"]


async def test_retries_back_off_under_one_id_and_end_after_an_hour(home, brain, proxy):
    proxy.status = 503
    await home.start([hook()], data={"ntfy_url": proxy.url})
    await send(home, brain, "Hello")
    for tries, pause in enumerate((5, 10, 20, 40, 80, 120, 120), 1):
        await home.advance(pause - 3)
        assert len(proxy.bodies) == tries
        await home.advance(3)
        assert len(proxy.bodies) == tries + 1
    await home.restart()
    await home.advance(3100)
    assert len(proxy.bodies) == 10
    assert len({body["sequence_id"] for body in proxy.bodies}) == 1
    proxy.status = None
    await home.advance(200)
    assert await home.phone() == []
    assert home.payloads("notify.failed")[-1]["error"] == "ntfy was away too long"


async def test_a_loss_is_a_problem_until_something_arrives(home, hass, brain, proxy):
    proxy.status = 503
    await home.start([hook()], data={"ntfy_url": proxy.url})
    await send(home, brain, "Lost")
    await home.advance(3700)
    await home.restart()
    await home.advance(6)
    assert hass.states.get(PROBLEM).state == "on"
    assert "503" in home.repairs()["delivery_problem:ntfy"]

    proxy.status = None
    await send(home, brain, "Hello")
    assert (hass.states.get(PROBLEM).state, home.repairs()) == ("off", {})


async def test_a_loss_is_forgotten_with_its_recipient(home, hass, brain, proxy):
    proxy.status = 400
    await home.start([hook(recipients="ntfy/old")], data={"ntfy_url": proxy.url})
    await send(home, brain, "Lost")
    assert hass.states.get(PROBLEM).state == "on"
    home.write("triggers.yaml", [hook()])
    await home.reload()
    assert hass.states.get(PROBLEM).state == "off"


async def test_4xx_is_final_except_429(home, brain, proxy):
    await home.start([hook()], data={"ntfy_url": proxy.url})
    for proxy.status in (400, 413, 429):
        await send(home, brain, str(proxy.status))
    proxy.status = None
    await home.advance(121)
    assert home.outcomes() == ["error", "error", "undelivered"]
    assert home.payloads("trigger.error")[0]["error"] == "ntfy returned HTTP 400"
    assert texts(await home.phone()) == ["429"]


async def test_4xx_ends_the_retries_too(home, brain, proxy):
    proxy.status = 500
    await home.start([hook()], data={"ntfy_url": proxy.url})
    await send(home, brain, "Hello")
    proxy.status = 400
    for _ in range(2):
        await home.advance(121)
    assert len(proxy.bodies) == 2
    assert home.payloads("notify.failed")[-1]["error"] == "ntfy returned HTTP 400"


async def test_backlog_collapses_with_a_count_unless_critical(home, brain, away):
    triggers = [hook(), hook("vital", critical=True)]
    await home.start(triggers, data={"ntfy_url": away.url})
    for number, priority in enumerate((4, 2, 2)):
        await send(home, brain, f"news {number}", priority=priority)
        await send(home, brain, f"vital {number}", "vital", priority=5)
    away.start()
    await home.advance(121)
    *vital, news = await away.messages(home.topic)
    assert texts([*vital, news]) == ["vital 0", "vital 1", "vital 2", "news 2"]
    assert (news["title"], news["priority"]) == ("News (+2 earlier)", 4)


async def test_full_backlog_loses_the_least_urgent(home, brain, proxy, monkeypatch):
    monkeypatch.setattr(parcels, "MAX_WAITING", 2)
    proxy.status = 503
    await home.start([hook(critical=True)], data={"ntfy_url": proxy.url})
    for priority in (4, 1, 5, 2):
        await send(home, brain, str(priority), priority=priority)
    proxy.status = None
    await home.advance(121)
    assert texts(await home.phone()) == ["5", "4"]
    failed = home.payloads("notify.failed")
    assert [one["message"] for one in failed if "waiting" in one["error"]] == ["1", "2"]


async def test_replacement_and_clear_cancel_retries(home, brain, proxy):
    proxy.status = 503
    trigger = leak({"clear": True}, critical=True)
    await start_dry(home, trigger, data={"ntfy_url": proxy.url})
    brain.say(notify("Words"))
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    await home.action("acknowledge", trigger_id="leak", entity_id=BATH)
    await home.set(BATH, "off")
    proxy.status = None
    await home.advance(121)
    assert texts(await home.phone()) == ["sink leak is wet\nWords", "message_clear"]


async def test_clear_does_not_take_other_alerts_with_it(home, proxy):
    proxy.status = 503
    await start_dry(home, leak({"clear": True}), data={"ntfy_url": proxy.url})
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    await home.set(BATH, "off")
    proxy.status = None
    await home.advance(121)
    (sent,) = await home.phone()
    assert sent["title"].endswith("(+1 earlier)")
    assert (sent["message"], sent["priority"]) == ("No longer so: bath leak is wet", 3)


async def test_slow_alert_is_neither_repeated_nor_overtaken(home, brain, proxy):
    proxy.before = slow = Held()
    brain.default = 500
    await start_dry(home, leak({"clear": True}), data={"ntfy_url": proxy.url})
    home.hass.states.async_set(SINK, "on")
    await home.wait_for("trigger.error")
    home.hass.states.async_set(SINK, "off")
    slow.release()
    await home.settle()
    assert texts(await home.phone()) == ["sink leak is wet", "message_clear"]


async def test_an_outage_is_logged_once(home, proxy, caplog):
    await home.start([hook()], data={"ntfy_url": proxy.url})
    for proxy.status in (None, 503, 503, None):
        home.brain.say(notify("Hello"))
        await home.post()
    await home.advance(121)
    assert [r.message for r in caplog.records if r.name.endswith(".outage")] == [
        "ntfy is unavailable: ntfy returned HTTP 503",
        "ntfy is available again",
    ]
