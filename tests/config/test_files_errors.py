"""A mistake in a file is named with its place and fix, and never quotes a secret."""

import logging

from tests.config.files import error, read, trigger
from tests.home import TOKEN

BAD_VALUES = {
    'name: "two\\nlines"': "one line",
    "model: [a, b]": "one piece of text",
    "click: home.example": "with its https",
    "cooldown_after: notified": "fire or notify",
    "cooldown_seconds: 604801": "0 to 604800",
    "max_runs_per_day: 1.000": "whole number",
    "max_runs_per_day: 0": "from 1",
    "critical: very": "true or false",
    "allowed_services: turn_on": "light.turn_on",
    "catch_up_seconds: 15m": "whole number",
    "event_type: caesar_proactive_audit": "another event",
    "entity_id: light.a, light.b": "[list]",
    "entity_id: []": "Give it a value",
    "device_class: garage door": "a word such as door",
    "label: {name: wet}": "quotes",
    "to:": "Give it a value",
    "to: \u201con\u201d": "straight",
    "from: [[on]]": "one piece of text",
    "above: 12,5": "no unit or comma",
    "above: nan": "a number",
    "below: 5 °C": "no unit",
    "for_seconds: 00:10:00": "whole number",
    "repeat_seconds: -5": "from 0",
    'hmac_secret: ""': "Give it a value",
    "hmac_secret: !env_var HOOK": "only !secret",
    "kind: cron": "schedule, moment, webhook",
    "when: presense.away": "Did you mean presence?",
    "when: presence.awy": "Did you mean away?",
    "when: is_stat('a.b', 'on')": "Did you mean is_state?",
    "when: body.size | flaot > 1": "Did you mean float?",
    "when: body.action = 'opened'": "==",
    "when: states('sensor.a') > 5": "| float",
    "when: body.list[": "brackets",
    "cooldown_key: bdy.monitor.id": "Did you mean body?",
    "alert: Wet": "such as message:",
}


def test_bad_value_names_file_line_trigger_key_and_fix(tmp_path):
    for line, fix in BAD_VALUES.items():
        found = error(tmp_path, trigger(line))
        key = line.partition(":")[0]
        assert found.startswith(f"triggers.yaml, line 4, trigger faulty: {key} "), line
        assert fix in found, line


def test_mistake_inside_a_block_is_named_at_its_own_line(tmp_path):
    for lines, fix in {
        ("entity_id:", "  - light.hall", "  - hall"): "entity_id must be an entity id",
        ("allowed_services:", "  - light.*", "  - lock"): "must be a service",
        ("to:", "  - on", "  -"): "to is empty",
        ("alert:", "  message: Wet", "  priority: 6"): "from 1 to 5",
        (
            "alert:",
            "  message: Wet",
            "  send: last",
        ): "first, on_failure or unless_told",
        ("alert:", "  message: Wet", "  clear: soon"): "true or false",
        ("alert:", "  message: Wet", "  titel: Leak"): "Did you mean title?",
        ("event_type: bell", "alert:", "  title: Leak"): "message is missing",
        ("source:", "  kind: schedule", "  cron: daily"): "five fields",
        ("entity_id: a.b", "below: 5", "above: 9"): "two triggers",
        ("enabled: true", "cron: 0 7 * * *", "for_seconds: 5"): "does not apply",
    }.items():
        found = error(tmp_path, trigger(*lines))
        assert found.startswith("triggers.yaml, line 6, trigger faulty: "), lines
        assert fix in found, lines


def test_entry_that_is_no_trigger_is_named_by_line_and_position(tmp_path):
    found = error(tmp_path, trigger("event_type: bell") + "  - just text")

    assert found.startswith("triggers.yaml, line 5, trigger number 2: ")


def test_alert_takes_its_own_placeholders_and_no_others(tmp_path):
    def alert(key, text):
        other = "title" if key == "message" else "message"
        return trigger("event_type: bell", f"alert: {{{other}: a, {key}: '{text}'}}")

    good = "{name} in {area} is {state} since {time} {body.id} :-}"
    folder = read(tmp_path, alert("message", good))
    assert folder.triggers.triggers["faulty"].alert.message == good
    for bad in (
        "{room}",
        "{Name}",
        "{ name }",
        "{{name}}",
        "{data.id}",
        "{body[0]}",
        "{% if %}",
    ):
        for key in ("title", "message"):
            assert f"line 5, trigger faulty: {key} can hold only {{name}}" in error(
                tmp_path, alert(key, bad)
            )


def test_syntax_error_is_named_where_it_starts(tmp_path):
    for line, place, fix in (
        ('name: "Open', 4, "Close the quote"),
        ('name: "C:\\path"', 4, "single quotes"),
        ("cron: */5 * * * *", 4, "in quotes"),
        ("name: {name} is wet", 4, "starts with {"),
        ("when: {{ presence.away }}", 4, "in quotes"),
        ("critical true", 4, "colon and a space"),
        ("to: [on, off", 5, "brackets from line 4"),
        ("name: a\x1bb", 4, "control character"),
    ):
        found = error(tmp_path, trigger(line, "event_type: bell"))
        assert found.startswith(f"triggers.yaml, line {place}: "), line
        assert fix in found, line


def test_secret_is_read_as_typed_from_the_nearest_file(tmp_path, monkeypatch):
    def secret(text):
        folder = read(tmp_path, trigger("hmac_secret: !secret mine"), secrets=text)
        return folder.triggers.triggers["faulty"].source.hmac_secret

    for typed in ("007700", "1_000", "12:30", "1.50", "yes", "2026-01-01"):
        assert secret(f"mine: {typed}") == typed
    monkeypatch.setenv("TEST_HOOK", "outer")
    assert secret("mine: !env_var TEST_HOOK") == "outer"
    assert secret("mine: !env_var TEST_UNSET spare") == "spare"
    (tmp_path / "files/secrets.yaml").write_text("mine: near")
    assert secret("mine: far") == "near"


def test_mistake_in_secrets_is_named_at_its_line_there(tmp_path):
    for text, place in (
        ("'open", "secrets.yaml, line 2"),
        ("[a]", "line 2 of secrets"),
    ):
        assert place in error(
            tmp_path, trigger("hmac_secret: !secret b"), secrets=f"a: 1\nb: {text}"
        )


async def test_no_error_repair_or_log_quotes_a_secret(home, caplog):
    caplog.set_level(logging.DEBUG)
    await home.start([])
    short, long = "hunter2", f"hunter2{TOKEN}"
    broken = ('"{}', "'{}", "*{}", "!{}", "&{}", "@{}", "%{}", "[{}", "{{{}", "|{}")
    broken += ("{}: x", '"\\q{}"', "[{}]", "!!int {}", "{}\x07")
    cases = [(trigger(f"bearer_token: {short}"), "")]
    for key, secret in (("bearer_token", long), ("hmac_secret", short)):
        for value in (shape.format(secret) for shape in broken):
            cases.append((trigger(f"{key}: {value}"), ""))
            cases.append((trigger(f"{key}: !secret mine"), f"mine: {value}"))
        lines = (
            f"{key}:{secret}",
            f"{key} {secret}",
            f"{key}: !secret {secret}",
            f"{key}s: {secret}",
            f"{key}: {secret}\n    {key}: {secret}",
            f"{key}: {secret}\n    cron: 0 7 * * *",
            f"source: {{{key} {secret}}}",
            f"source: {{{key}:{secret}}}",
            f"source: {{{key}: {TOKEN},{secret}}}",
        )
        cases += [(trigger(line), "") for line in lines]
    others = ("cron", "timezone", "when", "above", "entity_id", "click", "alert")
    cases += [(trigger(f"{key}: !secret mine"), f"mine: {long}") for key in others]
    cases.append((f"triggers: [{long}]", ""))

    for triggers, secrets in cases:
        home.write("triggers.yaml", triggers)
        home.write("../secrets.yaml", secrets)
        errors = (await home.reload())["errors"]
        assert errors, (triggers, secrets)
        shown = f"{errors} {home.repairs()} {home.events()} {caplog.text}"
        assert short not in shown, (triggers, secrets)


def test_the_cause_is_named_rather_than_its_symptom(tmp_path):
    for text, place, fix in (
        (trigger('name: "Open', "event_type: a", "model: b", 'to: "on"'), 4, "quote"),
        (trigger("event_type: a", "id: next", "prompt: b"), 5, "Put a dash"),
        (trigger("event_type: a") + "  id: next\n", 5, "dash"),
        (trigger("event_data: {a: 1}"), 4, "when: event."),
        (trigger("for: 10"), 4, "for_seconds"),
        (trigger('at: "07:00"'), 4, "cron"),
        (trigger("cron: 0 7 * * werktags"), 4, "weekday"),
        (trigger('cron: "@reboot"'), 4, "@daily"),
    ):
        found = error(tmp_path, text)
        assert found.startswith(f"triggers.yaml, line {place}"), found
        assert fix in found, found


def test_what_has_a_plain_meaning_is_accepted(tmp_path):
    for typed, meant in {
        "0 7 * * mo-fr": "0 7 * * mon-fri",
        "0 7 ? June Sunday": "0 7 * jun sun",
        "0 7 * * 5L": "0 7 * * l5",
        "@Daily": "0 0 * * *",
    }.items():
        text = trigger(f'cron: "{typed}"').replace("faulty", "Hello")
        assert read(tmp_path, text).triggers.triggers["hello"].source.cron.text == meant
    for typed in ("1 Feb 2027", "February 1, 2027", "2027-02-01"):
        keys = f"name: a, actions: notify, verdict: deny, dry_run_until: '{typed}'"
        policy = f"rules:\n- {{{keys}}}"
        [rule] = read(tmp_path, policy=policy).policy.rules
        assert str(rule.dry_run_until) == "2027-02-01"
