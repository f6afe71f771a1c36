"""The editor's files: one for each trigger, and nobody's work is overwritten."""

import json
from random import Random

import pytest

from tests.acting import DOOR, LAMP, ON, act, furnish, state
from tests.editing import RefusedError, work
from tests.home import POLICY, TOKEN, hook

TICK = {"name": "Tick", "prompt": "Look.", "cron": "0 7 * * *"}
TEXTS = (
    *("on", "No", "22", "7:30", "1e3", "~", "null", "- a", "a: b", "a #b", "*/5", "&x"),
    *(
        "'",
        '"',
        "\\n",
        "%",
        "@a",
        "[1]",
        "ü€😀",
        "a\u2028b",
        "a\xa0b",
        "2026-01-01",
        "---",
    ),
)
SOURCES = (
    {"cron": "*/5 7 * * 1-5", "timezone": "Europe/Berlin"},
    {"entity_id": [DOOR, "light.*"], "to": ["on", "22"], "time_window": "07:30-22:00"},
    {"entity_id": DOOR, "from": "off", "for_seconds": 60, "repeat_seconds": 600},
    {"device_class": "battery", "below": -12.5},
    {"event_type": "on"},
    {
        "triggers": [
            {"trigger": "time", "at": "07:30:00"},
            {"trigger": "state", "entity_id": DOOR, "to": "on", "for": {"minutes": 5}},
        ]
    },
    {
        "triggers": [
            {
                "trigger": "event",
                "event_type": "x",
                "event_data": {"n": 1, "s": "1", "b": True, "z": None},
            }
        ]
    },
)


def random_trigger(random, number):
    def text(joint=" "):
        return joint.join(random.choices(TEXTS, k=random.randint(1, 3)))

    optional = {
        "name": text(),
        "critical": True,
        "enabled": False,
        "cooldown_seconds": random.randint(1, 999),
        "when": 'is_state("input_boolean.lamp", "on") and time.hour > 6',
        "recipients": ["ntfy", "ntfy/Other"],
        "alert": {"message": text() + " {name}", "priority": 5, "clear": True},
        "escalate": [
            {"after_seconds": 300},
            {"after_seconds": 900, "recipients": "ntfy"},
        ],
        "conditions": [{"condition": "state", "entity_id": LAMP, "state": "off"}],
    }
    chosen = {key: value for key, value in optional.items() if random.random() < 0.5}
    return {
        "id": f"t{number}",
        "prompt": text("\n"),
        **random.choice(SOURCES),
        **chosen,
    }


def tree(home):
    names = (str(path.relative_to(home.folder)) for path in home.folder.rglob("*.yaml"))
    return {name for name in names if not name.startswith(".")}


async def test_any_trigger_survives_editor_file_and_editor(home, admin):
    await furnish(home)
    ask, random = await admin(), Random(7)
    for number in range(40):
        trigger = random_trigger(random, number)
        grants = random.choice([[], [{"service": ON, "entity_id": [DOOR, LAMP]}]])
        asks = not grants or random.random() < 0.5
        assert "error" not in await ask(
            "save", trigger=trigger, grants=grants, ask=asks
        )
        opened = await ask("open", trigger_id=trigger["id"])
        assert (opened["trigger"], opened["grants"], opened["ask"]) == (
            trigger,
            grants,
            asks,
        )
        as_text = await ask("check", trigger_id=trigger["id"], yaml=opened["yaml"])
        assert as_text["trigger"] == trigger
        await ask("delete", trigger_id=trigger["id"], revision=opened["revision"])
    assert tree(home) == {"triggers.yaml", "policy.yaml"}


async def test_of_two_admins_the_later_is_told_and_nothing_is_overwritten(home, admin):
    await home.start([])
    one, other = await admin(), await admin()
    await one("save", trigger=TICK)
    assert (await other("save", trigger=TICK))["trigger_id"] == "tick_2"
    mine, theirs = (
        await one("open", trigger_id="tick"),
        await other("open", trigger_id="tick"),
    )
    await one("save", **work(mine, prompt="Mine."))
    with pytest.raises(RefusedError, match="changed"):
        await other("save", **work(theirs, prompt="Theirs."))
    with pytest.raises(RefusedError, match="changed"):
        await other("delete", trigger_id="tick", revision=theirs["revision"])
    assert (await other("open", trigger_id="tick"))["trigger"]["prompt"] == "Mine."


async def test_no_name_or_id_leads_out_of_the_folder(home, admin):
    await home.start([])
    ask = await admin()
    for name in ("../../configuration", "/etc/x", "..", "secrets", "a\\b", "💧"):
        assert (await ask("save", trigger=TICK | {"id": name}))["error"]["path"] == [
            "id"
        ]
        with pytest.raises(RefusedError, match="deleted"):
            await ask("save", trigger=TICK, trigger_id=name)
        assert "trigger_id" in await ask("save", trigger=TICK | {"name": name})
    written = {path.parent for path in home.folder.parent.rglob("*.yaml")}
    assert written - {*home.folder.glob(".last_good/*")} == {
        home.folder,
        home.folder / "triggers.d",
    }
    assert "triggers.d/secrets.yaml" not in tree(home)


async def test_a_user_who_is_no_admin_can_save_nothing(
    home, hass, admin, hass_read_only_access_token
):
    await home.start([hook()])
    ask = await admin(hass, hass_read_only_access_token)
    for name, fields in {
        "save": {"trigger": TICK},
        "check": {"trigger": TICK},
        "open": {"trigger_id": "hook"},
        "delete": {"trigger_id": "hook"},
        "draft": {"text": "Every day at 7:00"},
        "choices": {},
    }.items():
        with pytest.raises(RefusedError, match="unauthorized"):
            await ask(name, **fields)
    assert tree(home) == {"triggers.yaml", "policy.yaml"}


async def test_a_hand_written_trigger_is_viewed_and_copied_but_never_rewritten(
    home, admin
):
    await home.start([hook()])
    ask, before = await admin(), (home.folder / "triggers.yaml").read_text()
    opened = await ask("open", trigger_id="hook")
    assert not opened["is_editable"]
    assert TOKEN not in str(opened)
    with pytest.raises(RefusedError, match="by_hand"):
        await ask("delete", trigger_id="hook")
    with pytest.raises(RefusedError, match="by_hand"):
        await ask("save", **work(opened, prompt="Changed."))
    saved = await ask("save", **work(await ask("open", trigger_id="hook", copy=True)))
    assert (await home.post("hook_copy")).status == 401
    assert (
        await home.post("hook_copy", token=saved["secrets"]["bearer_token"])
    ).status == 202
    assert (home.folder / "triggers.yaml").read_text() == before


async def test_a_token_is_shown_once_and_outlasts_an_edit(home, admin):
    await home.start([])
    ask = await admin()
    token = (await ask("save", trigger=hook(bearer_token="(new)")))["secrets"][
        "bearer_token"
    ]
    opened = await ask("open", trigger_id="hook")
    assert token not in str(opened)
    assert (await ask("save", **work(opened, prompt="Again.")))["secrets"] == {}
    assert (await home.post(token=token)).status == 202


async def test_a_grant_holds_for_its_trigger_and_its_devices_alone(home, admin):
    await furnish(home, POLICY)
    ask, mine = await admin(), hook("mine")
    grants = [{"service": ON, "entity_id": [DOOR]}]
    shown = await ask("check", trigger=mine, grants=grants, prove=True)
    verdicts = {one["entity_id"]: one["verdict"] for one in shown["explain"]["calls"]}
    assert verdicts == {DOOR: "require_confirm", LAMP: "deny"}
    assert tree(home) == {"triggers.yaml", "policy.yaml"}

    await ask("save", trigger=mine, grants=grants, ask=False)
    for trigger_id, target, after in (
        ("hook", DOOR, "off"),
        ("mine", LAMP, "off"),
        ("mine", DOOR, "on"),
    ):
        home.brain.forget()
        home.brain.say(act(target=target))
        await home.post(trigger_id)
        assert state(home, target) == after
    assert home.repairs() == {}

    await ask("save", **work(await ask("open", trigger_id="mine")) | {"grants": []})
    assert "policy.d/mine.yaml" not in tree(home)
    assert "allowed_services" not in (await ask("open", trigger_id="mine"))["trigger"]


async def test_a_mistake_names_its_field_and_a_doubt_its_name(home, admin):
    await furnish(home)
    ask = await admin()
    for given, path in (
        ({"trigger": TICK | {"alert": {"message": "{{ x }}"}}}, ["alert", "message"]),
        ({"trigger": {"cron": "0 7 * * *", "alert": False}}, ["alert"]),
        (
            {"trigger": TICK | {"conditions": [{"condition": "state"}]}},
            ["conditions", 0, "entity_id"],
        ),
        ({"trigger": TICK, "grants": [{"service": ON}]}, ["grants"]),
        ({"yaml": "prompt: [oops"}, []),
        ({"yaml": "just words"}, []),
    ):
        assert (await ask("save", **given))["error"]["path"] == path
    typo = await ask(
        "check", trigger={"prompt": "Look.", "entity_id": "input_boolean.dor"}
    )
    assert DOOR in typo["doubts"][0]
    assert tree(home) == {"triggers.yaml", "policy.yaml"}


async def test_a_part_takes_the_main_files_defaults_and_a_broken_one_harms_no_other(
    home,
):
    home.write("triggers.d/one.yaml", [{"id": "one", **TICK}])
    home.write("triggers.d/two.yaml", [hook("two"), hook()])
    home.write("triggers.d/three.yaml", "triggers: [")
    await home.start(
        f"timezone: Asia/Tokyo\ninstructions: Be calm.\ntriggers: [{hook()}]"
    )

    found = await home.reload()

    assert found["armed"] == ["hook", "one", "two"]
    assert [error.split(",")[0] for error in sorted(found["errors"])] == [
        "triggers.d/three.yaml",
        "triggers.d/two.yaml",
    ]
    await home.move_to("2026-01-15T07:00:01+09:00")
    assert home.fired() == ["one"]
    assert "Be calm." in home.brain.requests[0]["messages"][0]["content"]


async def test_a_duplicate_keeps_its_files_zone_and_quiet_hours(home, admin):
    top = {"timezone": "Asia/Tokyo", "quiet_hours": "22:00-07:00"}
    tick = {"id": "tick", "cron": "0 7 * * *"}
    home.write("triggers.d/far.yaml", json.dumps(top | {"triggers": [tick]}))
    await home.start([])
    ask = await admin()
    opened = await ask("open", trigger_id="tick", copy=True)
    await ask("save", **work(opened), copy_of=opened["copy_of"])

    first, copy = home.entry.runtime_data.triggers.loaded.values()
    assert (copy.source, copy.quiet_hours) == (first.source, first.quiet_hours)


async def test_a_new_schedule_is_in_the_homes_zone_and_a_files_other_is_named(
    home, admin
):
    await home.start("timezone: Asia/Tokyo\ntriggers: []")
    ask = await admin()
    await ask("save", trigger=TICK)

    overview = await ask("overview")
    assert overview["triggers"][0]["source"]["timezone"] == "US/Pacific"
    [note] = overview["notes"]
    assert "triggers.yaml are those of Asia/Tokyo" in note


async def test_one_that_is_deleted_and_made_again_starts_fresh(home, admin):
    await home.start([])
    ask = await admin()
    trigger = TICK | {"id": "tick"}
    await ask("save", trigger=trigger)
    await home.action("snooze", trigger_id="tick", duration=600)
    await home.hass.services.async_call(
        "switch", "turn_off", {"entity_id": "switch.caesar_tick"}, blocking=True
    )
    await ask("delete", trigger_id="tick")
    await ask("save", trigger=trigger)
    await home.settle()

    assert (await ask("overview"))["triggers"][0]["status"] == "armed"
    assert home.hass.states.get("switch.caesar_tick").state == "on"


async def test_an_offset_opens_as_the_text_that_the_editor_can_show(home, admin):
    sun = {"trigger": "sun", "event": "sunset", "offset": {"minutes": -90}}
    await home.start([{"id": "hens", "triggers": [sun]}])
    opened = await (await admin())("open", trigger_id="hens")
    assert opened["trigger"]["triggers"] == [sun | {"offset": "-01:30:00"}]
