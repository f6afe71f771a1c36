"""Calls that wait for the owner."""

import asyncio
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from custom_components.caesar_proactive.runs import questions
from homeassistant.exceptions import ServiceValidationError
from tests.acting import (
    ASK,
    DOOR,
    LAMP,
    ON,
    ON_IN_WORDS,
    OPEN,
    act,
    asked,
    furnish,
    rule,
    run,
    state,
)
from tests.home import notify


async def ask(home, **more):
    await furnish(home, ASK, **more)
    assert "pending" in await run(home, act())
    assert state(home) == "off"
    return asked(home)


async def assert_closed(home, approval_id, words):
    await home.settle()
    with pytest.raises(ServiceValidationError):
        await home.action("approve", approval_id=approval_id)
    question, *_, answer = (
        m for m in await home.phone() if approval_id in m["sequence_id"]
    )
    assert f"{ON_IN_WORDS} on Door" in question["message"]
    assert answer["sequence_id"] == question["sequence_id"]
    assert words in answer["message"]


async def test_an_approval_survives_a_restart_and_is_then_spent(home):
    approval_id = await ask(home)
    await home.restart()
    assert (await home.action("approve", approval_id=approval_id))["status"] == "done"
    assert state(home) == "on"
    await home.restart()
    await assert_closed(home, approval_id, "Now Door is on")


async def test_a_rejection_survives_a_restart(home):
    approval_id = await ask(home)
    await home.action("reject", approval_id=approval_id)
    await home.restart()
    await assert_closed(home, approval_id, "Rejected")
    assert state(home) == "off"


async def test_a_question_expires(home):
    approval_id = await ask(home)
    await home.restart()
    await home.advance(590)
    assert not home.events("approval.expired")
    await home.advance(11)
    await assert_closed(home, approval_id, "Not answered in time")


async def test_an_approved_call_is_judged_again(home):
    approval_id = await ask(home)
    home.write("policy.yaml", ASK + rule("deny", "never"))
    await home.reload()
    await home.action("approve", approval_id=approval_id)
    await assert_closed(home, approval_id, "since your rule “never” forbids it")
    assert state(home) == "off"


async def test_an_approval_covers_only_the_entities_that_were_shown(home):
    await furnish(home, ASK)
    await home.set("group.some", "off", group_entities=[DOOR])
    await run(home, act(target="group.some"))
    await home.set("group.some", "off", group_entities=[DOOR, LAMP])
    await home.action("approve", approval_id=asked(home))
    assert (state(home), state(home, LAMP)) == ("on", "off")


async def test_a_question_is_withdrawn_on_recovery_but_not_on_an_outage(home):
    leak = {"id": "leak", "entity_id": "sensor.floor", "to": "wet", "prompt": "Act."}
    await home.set("sensor.floor", "dry")
    await furnish(home, ASK, triggers=[leak | {"allowed_services": [ON]}])
    home.brain.say(act())
    await home.set("sensor.floor", "wet")
    await home.set("sensor.floor", "unavailable")
    assert not home.events("approval.expired")
    await home.set("sensor.floor", "dry")
    await assert_closed(home, asked(home), "No longer needed")


async def test_the_same_call_is_asked_about_once(home):
    await ask(home)
    await run(home, act())
    [question] = (m for m in await home.phone() if m["title"].startswith("Approve?"))
    assert "actions" not in question


async def test_a_notification_can_wait_for_approval_too(home):
    await furnish(home, f"{OPEN}rules:\n{rule('require_confirm', actions='notify')}")
    await run(home, notify("Held back"))
    [question] = await home.phone()
    assert question["message"].startswith("It wants to run the step “send a message”.")
    await home.restart()
    await home.action("approve", approval_id=asked(home))
    assert "Held back" in [m["message"] for m in await home.phone()]


async def test_a_button_works_once_and_its_token_is_kept_nowhere(home):
    home.hass.config.external_url = "https://home.example"
    approval_id = await ask(home, options={"one_tap_approvals": True})
    approve, reject = (await home.phone())[0]["actions"]
    assert (approve["label"], reject["label"]) == ("Approve", "Reject")
    [(header, token)] = approve["headers"].items()
    [store] = Path(home.hass.config.path(".storage")).rglob("state")
    assert approval_id in store.read_text()
    assert token not in store.read_text()
    await home.restart()
    client = await home.client()

    async def press(headers):
        return (
            await client.post(urlsplit(approve["url"]).path, headers=headers)
        ).status

    assert [await press({}), await press({header: "wrong"})] == [404, 404]
    statuses = await asyncio.gather(*(press(approve["headers"]) for _ in range(5)))
    assert sorted(statuses) == [200, 404, 404, 404, 404]
    assert len(home.events("tool.called")) == 1
    assert state(home) == "on"
    assert token not in str(home.events())


async def test_a_call_that_a_restart_interrupted_is_not_tried_again(home):
    approval_id = await ask(home)
    started, release = asyncio.Event(), asyncio.Event()

    async def slow(_call):
        started.set()
        await release.wait()

    home.hass.services.async_register(*ON.split("."), slow)
    approving = asyncio.create_task(home.action("approve", approval_id=approval_id))
    await started.wait()
    await home.hass.config_entries.async_reload(home.entry.entry_id)
    release.set()
    await approving
    await home.restart()
    assert [end["reason"] for end in home.payloads("approval.expired")] == [
        "interrupted"
    ]
    assert len(home.events("tool.called")) == 1


async def test_the_reject_button_spends_the_token_too(home):
    approval_id = await ask(home, options={"one_tap_approvals": True})
    client = await home.client()
    statuses = [
        (await client.post(urlsplit(one["url"]).path, headers=one["headers"])).status
        for one in reversed((await home.phone())[0]["actions"])
    ]
    assert statuses == [200, 404]
    assert state(home) == "off"
    await assert_closed(home, approval_id, "Rejected")


async def test_questions_past_the_limit_are_denied(home, monkeypatch):
    monkeypatch.setattr(questions, "MAX_PENDING", 1)
    await ask(home)
    assert "waiting already" in await run(home, act(target=LAMP))
    assert home.payloads("tool.denied")[-1]["rule"] == "too_many_approvals"
    assert len(home.events("approval.requested")) == 1


async def test_an_approval_dies_with_its_trigger(home):
    approval_id = await ask(home)
    home.write("triggers.yaml", [])
    await home.reload()
    await assert_closed(home, approval_id, "Its trigger is gone")
    assert state(home) == "off"


async def test_a_question_that_expired_while_it_was_down_is_closed(home):
    approval_id = await ask(home)
    await home.stop()
    await home.advance(601)
    await home.restart()
    await assert_closed(home, approval_id, "Not answered in time")


async def test_an_approved_target_that_has_gained_members_is_refused(home):
    approval_id = await ask(home)
    await home.set(DOOR, "off", group_entities=[DOOR, LAMP])
    answer = await home.action("approve", approval_id=approval_id)
    assert answer["status"] == "denied"
    assert (state(home), state(home, LAMP)) == ("off", "off")


async def test_a_button_pressed_during_a_reload_can_be_pressed_again(home):
    await ask(home, options={"one_tap_approvals": True})
    approve, _ = (await home.phone())[0]["actions"]
    client, path = await home.client(), urlsplit(approve["url"]).path
    await home.stop()
    assert (await client.post(path, headers=approve["headers"])).status == 503
    await home.restart()
    assert (await client.post(path, headers=approve["headers"])).status == 200
    assert state(home) == "on"


async def test_a_home_with_no_address_asks_without_buttons(home):
    await furnish(home, ASK, options={"one_tap_approvals": True})
    home.hass.config.api = None
    await run(home, act())
    approval_id = asked(home)
    [question] = (m for m in await home.phone() if m["title"].startswith("Approve?"))
    assert not {"actions", "click"} & set(question)
    assert (await home.action("approve", approval_id=approval_id))["status"] == "done"
