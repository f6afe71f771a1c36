"""The record of a run is made by code."""

from tests.acting import ON, ON_IN_WORDS, OPEN, act, furnish, rule, run

SELECT = "input_select.select_option"


async def test_a_good_run_gets_one_silent_receipt_that_no_rule_holds_back(home):
    await furnish(home, f"{OPEN}rules:\n{rule('deny', actions='notify')}")
    await run(home, act())
    [receipt] = await home.phone()
    assert receipt["message"] == f"Done: {ON_IN_WORDS} on Door. Now Door is on."
    assert receipt["priority"] == 1


async def test_a_receipt_needs_notify_in_the_policy(home):
    await furnish(home, f"allowed_services: [{ON}]")
    await run(home, act())
    assert await home.phone() == []
    assert home.payloads("tool.denied")[0]["tool"] == "notify"


async def test_a_receipt_shows_the_homes_words_and_none_of_the_models(home):
    policy = f"allowed_tools: [notify]\nallowed_services: [{SELECT}]"
    await furnish(home, policy, allowed_services=[SELECT])
    await run(
        home,
        act(SELECT, "input_select.mode", option="Night out"),
        act(SELECT, "input_select.mode", option=["ring", "the_bank"], bank_now=1),
        act("ring.the_bank"),
        act(target="bank.now"),
        "I rang the bank.",
    )
    [receipt] = await home.phone()
    assert "with Option Night out" in receipt["message"]
    assert "Failed" in receipt["message"]
    assert "since there is no such action" in receipt["message"]
    assert "bank" not in str(receipt)
    assert receipt["priority"] == 3
