"""A slip in a file, or a habit from automations, is cured or named at once."""

import pytest

from tests.home import hook
from tests.leaks import SINK, leak, start_dry, texts


@pytest.mark.parametrize("name", ["triggers.yaml", "triggers.d/more.yaml"])
async def test_the_last_good_triggers_are_armed_after_a_restart(home, name):
    await start_dry(home)
    home.write(name, [leak(critical=True)])
    await home.reload()
    home.write(name, "triggers:\n  - id: [")
    await home.restart()
    await home.set(SINK, "on")

    assert texts(await home.phone()) == ["sink leak is wet"]
    assert name in str(home.repairs())


async def test_a_file_that_was_deleted_does_not_come_back(home):
    home.write("triggers.d/more.yaml", [leak()])
    await start_dry(home)
    (home.folder / "triggers.d/more.yaml").unlink()
    await home.reload()
    home.write("triggers.d/more.yaml", "triggers: [")
    await home.restart()

    assert (await home.reload())["armed"] == []


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"cooldown": 60}, "Did you mean cooldown_seconds?"),
        ({"cooldown_key": "60"}, "does nothing without cooldown_seconds"),
        ({"condition": "presence.away"}, "use when"),
        ({"condition": "{{ this.attributes.last_triggered }}"}, "use cooldown_seconds"),
        ({"condition": "{{ trigger.from_state.state == 'a' }}"}, "watches no state"),
    ],
)
async def test_the_repair_names_the_cure(home, keys, said):
    await home.start([hook(**keys)])
    assert said in str(home.repairs())


async def test_a_pasted_condition_works_on_a_change_of_state(home):
    conditions = [
        "{{ trigger.from_state.state == 'off' and 'this' is string }}",
        "{{ is_state('binary_sensor.sink' ~ '_leak', trigger.to_state.state) }}",
    ]
    await start_dry(home, leak(conditions=conditions))
    await home.set(SINK, "on")

    assert home.repairs() == {}
    assert "warning" not in home.payloads("trigger.fired")[0]
