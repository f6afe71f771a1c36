"""triggers.yaml as people type it."""

import pytest

from tests.home import TOKEN, hook

GOOD = f"""
triggers:
  - id: hook
    prompt: Look.
    bearer_token: {TOKEN}
"""


async def test_flat_and_nested_forms_load_alike(home):
    await home.set("light.hall", "off")
    sources = {
        "schedule": {"cron": "0 * * * *", "timezone": "UTC"},
        "ha_event": {"entity_id": "light.hall", "to": "on"},
        "webhook": {"bearer_token": TOKEN},
    }
    triggers = []
    for kind, source in sources.items():
        triggers += [
            {"id": f"flat_{kind}", "prompt": "Look.", **source},
            {
                "id": f"deep_{kind}",
                "prompt": "Look.",
                "source": {"kind": kind, **source},
            },
        ]
    await home.start(triggers)

    await home.advance(3600)
    await home.set("light.hall", "on")
    await home.post("flat_webhook")
    await home.post("deep_webhook")

    assert sorted(home.fired()) == sorted(trigger["id"] for trigger in triggers)


@pytest.mark.parametrize(
    ("typed", "state"),
    [("on", "on"), ("On", "on"), ("off", "off"), ("22", "22"), ("7:30", "7:30")],
)
async def test_unquoted_states_mean_what_they_say(home, typed, state):
    await home.set("sensor.dial", "idle")
    await home.start(
        f"triggers:\n- id: a\n  prompt: Look.\n  entity_id: Sensor.DIAL\n  to: {typed}"
    )
    await home.set("sensor.dial", "other")
    await home.set("sensor.dial", state)

    assert home.fired() == ["a"]


async def test_bom_crlf_and_trailing_spaces_change_nothing(home):
    await home.start("\ufeff" + GOOD.replace("\n", "  \r\n"))

    assert (await home.post()).status == 202


async def test_token_can_come_from_secrets(home):
    await home.start(GOOD.replace(TOKEN, "!secret mine"), secrets=f"mine: {TOKEN}")

    assert (await home.post()).status == 202


@pytest.mark.parametrize(
    ("name", "key"), [("schedules.yaml", "triggers"), ("triggers.yaml", "schedules")]
)
async def test_legacy_names_load_with_a_repair_until_renamed(home, name, key):
    home.write(name, GOOD.replace("triggers", key))
    await home.start()

    assert (await home.post()).status == 202
    assert [issue_id.split(":")[0] for issue_id in home.repairs()] == ["legacy_name"]
    assert {path.name for path in home.folder.glob("*.yaml")} == {name, "policy.yaml"}

    (home.folder / name).unlink()
    home.write("triggers.yaml", GOOD)
    await home.advance(5)
    assert home.repairs() == {}
    assert (await home.post()).status == 202


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        ("cooldwn_seconds: 5", "cooldown_seconds"),
        ("prompt: Twice.", "prompt"),
        ("timezone: Europe/Berlim", "Europe/Berlin"),
        ('cron: "0 0 30 2 *"', "cron"),
        ('cron: "0 0 * * * *"', "cron"),
        ("time_window: 25:00-26:00", "time_window"),
        ("max_runtime_seconds: 3601", "max_runtime_seconds"),
        ("cooldown_seconds: -1", "cooldown_seconds"),
        ("bearer_token: too-short-secret", "32"),
        ("enabled: maybe", "enabled"),
    ],
)
async def test_bad_trigger_names_file_line_and_fix_and_spares_others(
    home, mistake, hint
):
    await home.start(f"{GOOD}  - id: faulty\n    prompt: Look.\n    {mistake}\n")

    [(issue_id, text)] = home.repairs().items()
    assert issue_id.startswith("invalid_trigger:")
    for part in ("triggers.yaml", "line 7", "faulty", hint):
        assert part in text
    assert "too-short-secret" not in text
    assert (await home.post()).status == 202


@pytest.mark.parametrize(
    "bad",
    [
        hook(),
        hook("proactive"),
        hook("Two words"),
        hook("a__b"),
        hook("x" * 65),
        hook("wordy", prompt="x" * 16_385),
        {"id": "no_work", "event_type": "bell", "alert": False},
        {"id": "no_source", "prompt": "Look."},
        "just text",
    ],
)
async def test_unusable_entry_is_one_error(home, bad):
    await home.start([hook(), bad])

    assert [key.split(":")[0] for key in home.repairs()] == ["invalid_trigger"]
    assert len((await home.reload())["errors"]) == 1
    assert (await home.post()).status == 202


async def test_new_name_wins_when_both_files_exist(home):
    home.write("schedules.yaml", [hook("old")])
    await home.start(GOOD)

    assert (await home.post("old")).status == 404
    assert (await home.post()).status == 202
    assert "schedules.yaml" in home.repairs()["legacy_name"]


async def test_missing_secret_says_where_to_add_it(home):
    await home.start(GOOD.replace(TOKEN, "!secret absent"))

    [text] = home.repairs().values()
    assert "secrets.yaml" in text
    assert (await home.post()).status == 404


async def test_anchors_share_fields_between_triggers(home):
    shared = GOOD.replace("- id", "- &first\n    id")
    await home.start(f"{shared}  - <<: *first\n    id: second\n")

    assert (await home.post("second")).status == 202
