"""The panel's API and the diagnostics."""

from custom_components.caesar_proactive.diagnostics import (
    async_get_config_entry_diagnostics,
)
from homeassistant.helpers.json import json_dumps
from tests.acting import ASK, act, furnish, run
from tests.home import DOMAIN, TOKEN, Held, hook, notify


async def ask(client, name, **fields):
    await client.send_json_auto_id({"type": f"{DOMAIN}/{name}", **fields})
    answer = await client.receive_json()
    return answer["result"] if answer["success"] else answer["error"]["code"]


async def test_the_overview_says_why_a_trigger_did_not_fire(home, hass_ws_client):
    await furnish(home, ASK, cooldown_seconds=60)
    client = await hass_ws_client()
    await run(home, act())
    for token, reason in (("guess", "wrong"), (TOKEN, "cooldown")):
        await home.post(token=token)
        overview = await ask(client, "overview")
        assert overview["triggers"][0]["last_skip"]["reason"] == reason
    assert overview["triggers"][0]["webhook_path"] == f"/api/webhook/{DOMAIN}_hook"
    assert overview["approvals"][0]["rule"] == "ask"
    assert TOKEN not in str(overview)
    assert "/caesar-proactive/approvals/" in (await home.phone())[0]["click"]


async def test_runs_are_filtered_and_read_whole_after_a_restart(home, hass_ws_client):
    await home.start([hook(), hook("other")])
    client = await hass_ws_client()
    home.brain.say(notify("First") | {"check": "because"})
    for trigger_id in ("hook", *["other"] * 11):
        await home.post(trigger_id)
    await home.restart()
    home.brain.say(held := Held())
    await home.post(settle=False)
    await held.asked.wait()
    mine = (await ask(client, "runs", trigger_id="hook"))["runs"]
    assert [one["outcome"] for one in mine] == ["running", "notified"]
    quiet = await ask(client, "runs", outcome="quiet", limit=2)
    assert (quiet["total"], len(quiet["runs"])) == (11, 2)
    first = await ask(client, "run", decision_id=mine[1]["decision_id"])
    assert (first["check"], first["calls"][0]["rule"]) == ("because", "allowed_tools")
    assert [message["role"] for message in first["messages"]] == ["user", "assistant"]
    assert await ask(client, "run", decision_id="none") == "not_found"
    await home.stop()
    assert await ask(client, "overview") == "not_loaded"


async def test_each_change_is_pushed_and_nothing_else(home, hass_ws_client):
    async def pushed():
        await home.advance(1)
        return (await client.receive_json())["event"]

    await home.start([hook()])
    await ask(client := await hass_ws_client(), "subscribe")
    assert (await pushed())["overview"]["latest"] == []
    await home.advance(60)
    await home.advance(1)
    await home.action("snooze", trigger_id="hook", duration=600)
    assert (await pushed())["overview"]["triggers"][0]["status"] == "snoozed"
    home.write("triggers.yaml", "triggers: [")
    await home.reload()
    assert (await pushed())["overview"]["errors"]
    await home.stop()
    assert await pushed() == {"error": {"code": "not_loaded"}}


async def test_a_user_who_is_no_admin_gets_nothing(
    home, hass, hass_ws_client, hass_read_only_access_token
):
    await home.start([hook()])
    client = await hass_ws_client(hass, hass_read_only_access_token)
    for name, fields in (
        ("overview", {}),
        ("runs", {}),
        ("run", {"decision_id": "x"}),
        ("subscribe", {}),
    ):
        assert await ask(client, name, **fields) == "unauthorized"


async def test_diagnostics_hold_no_secret(home, hass):
    trigger = hook(prompt="private-prompt", hmac_secret="private-hmac")
    tokens = {"brain_token": "private-brain", "ntfy_token": "private-ntfy"}
    await home.start([trigger, hook("bad", bearer_token="private-short")], data=tokens)
    await home.post(body="private-body")
    text = json_dumps(await async_get_config_entry_diagnostics(hass, home.entry))
    assert '"last_outcome":"quiet"' in text
    for secret in ("private-", TOKEN, home.topic, home.brain.url):
        assert secret not in text
