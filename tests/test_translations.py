"""Every key that the source can show has its English text."""

import ast
import json
from pathlib import Path
import re

import yaml

from custom_components.caesar_proactive import config_flow
from custom_components.caesar_proactive.audit.record import REACHES, STATUSES
from custom_components.caesar_proactive.audit.sentences import SILENT
from custom_components.caesar_proactive.brains import BRAINS
from custom_components.caesar_proactive.config import forms
from custom_components.caesar_proactive.tools.base import Status
from custom_components.caesar_proactive.tools.gate import TOOL_INPUTS

PACKAGE = Path(config_flow.__file__).parent
TEXT = (PACKAGE / "translations/en.json").read_text()
GERMAN = (PACKAGE / "translations/de.json").read_text()
EN = json.loads(TEXT)
NODES = [n for p in PACKAGE.rglob("*.py") for n in ast.walk(ast.parse(p.read_text()))]


def calls(*names):
    return [
        node
        for node in NODES
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).rpartition(".")[2] in names
    ]


def strings(nodes):
    return {
        part.value
        for node in nodes
        for part in ast.walk(node)
        if isinstance(part, ast.Constant) and isinstance(part.value, str)
    }


def placeholders(text):
    return set(re.findall(r"{(\w+)}", str(text)))


def test_every_repair_has_text():
    kinds = strings(call.args[1] for call in calls("async_report", "async_sync"))
    assert kinds == EN["issues"].keys()
    for kind, texts in EN["issues"].items():
        assert texts.keys() in ({"title", "description"}, {"title", "fix_flow"}), kind


def test_repairs_are_given_what_their_text_shows():
    for call in calls("async_report", "async_sync"):
        given = {keyword.arg for keyword in call.keywords}
        if ast.unparse(call.func).endswith("async_sync"):
            given = {"subject", "detail"}
        elif len(call.args) > 2:
            given.add("subject")
        for kind in strings([call.args[1]]):
            assert placeholders(EN["issues"][kind]) <= given, kind


def test_every_exception_has_text():
    errors = calls("HomeAssistantError", "ServiceValidationError")
    named = strings(call.args[0] for call in calls("invalid"))
    keys = [k for call in errors for k in call.keywords if k.arg == "translation_key"]
    assert len(keys) == len(errors)
    assert named | strings(keys) == EN["exceptions"].keys()


def test_every_flow_error_has_text():
    rules = sum(forms.BRAIN_RULES.values(), forms.RULES)
    endpoint_errors = strings(call.args[1] for call in calls("EndpointError"))
    flow_errors = (
        {"token_of_other_host"} | endpoint_errors | {rule[2] for rule in rules}
    )
    assert flow_errors == EN["config"]["error"].keys()

    option_errors = strings(
        node.value
        for node in NODES
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Dict)
        and ast.unparse(node.targets[0]) == "errors"
    )
    brain_errors = {key for key in flow_errors if "topic" not in key}
    assert option_errors | brain_errors == EN["options"]["error"].keys()


def test_every_brain_and_field_has_a_label():
    steps = EN["config"]["step"] | EN["options"]["step"]
    assert EN["options"]["step"].keys() == {"init", *BRAINS}
    brains = forms.BRAIN_FORMS
    assert brains.keys() == BRAINS.keys()
    assert steps["user"]["menu_options"].keys() == {*BRAINS, "none"}
    who = forms.recipients_field({})
    every = brains | {"ntfy": who | forms.NTFY_FORM, "init": who | forms.OPTIONS_FORM}
    for step, form in every.items():
        fields = {str(field) for field in form}
        assert fields == steps[step]["data"].keys(), step
        assert fields == steps[step]["data_description"].keys(), step


async def test_every_action_has_text_and_an_icon(hass, home):
    await home.start()
    actions = hass.services.async_services_for_domain(home.entry.domain).keys()
    assert actions == EN["services"].keys()
    assert actions == yaml.safe_load((PACKAGE / "services.yaml").read_text()).keys()
    icons = json.loads((PACKAGE / "icons.json").read_text())
    assert actions == icons["services"].keys()


def test_the_text_holds_nothing_that_hassfest_refuses():
    assert not re.findall(r"\w://|<[a-z/]|'{\w+}'", TEXT + GERMAN)


def flat(texts, path=""):
    if isinstance(texts, str):
        return {path: texts}
    return {k: v for key in texts for k, v in flat(texts[key], f"{path}/{key}").items()}


def test_german_has_the_same_keys_and_placeholders():
    english, german = flat(EN), flat(json.loads(GERMAN))
    assert english.keys() == german.keys()
    for key, text in english.items():
        assert placeholders(text) == placeholders(german[key]), key
        assert text != german[key] or len(re.findall(r"(?<!{)\b[a-z]{3,}", text)) < 2, (
            key
        )


def test_every_sentence_that_the_code_says_exists_and_is_given_its_values():
    for call in calls("say"):
        if isinstance(key := call.args[0], ast.Constant):
            given = {keyword.arg for keyword in call.keywords}
            text = EN["common"][key.value].replace("{{", "")
            assert None in given or placeholders(text) <= given, key.value


def needs_words(prefix, codes):
    return {f"{prefix}_{code.replace('.', '_')}" for code in codes} - EN[
        "common"
    ].keys()


def test_every_audit_type_has_a_sentence_or_is_housekeeping():
    shape = re.compile(
        r"(trigger|tool|notify|approval|incident|webhook|ha)(\.[a-z_]+)+"
    )
    listed = re.findall(
        r"`([a-z_.]+)`", (PACKAGE.parents[1] / "docs/audit.md").read_text()
    )
    written = strings(
        call.args[0] for call in calls("write", "write_repeating") if call.args
    )
    kinds = set(filter(shape.fullmatch, {*listed, *written}))
    assert len(kinds) >= 20
    assert not needs_words("log", kinds - {*SILENT})


def test_every_reason_status_rule_and_tool_has_words():
    given = (call.args[0] for call in calls("Skipped", "skip") if call.args)
    ended = (call.args[-1] for call in calls("end") if call.args)
    reasons = {one for one in strings([*given, *ended]) if re.fullmatch("[a-z_]+", one)}
    assert len(reasons) > 8
    assert not needs_words("reason", reasons)
    assert not needs_words("status", [*STATUSES, *Status])
    assert not needs_words("reach", REACHES)
    assert not needs_words("tool", TOOL_INPUTS)
    refusals = [call.args[0] for call in calls("Refusal")]
    assert not needs_words(
        "rule", strings(refusals + [c.args[-1] for c in calls("refuse")])
    )


def test_every_word_that_the_panel_asks_for_exists_and_none_is_left_over():
    code = "".join(path.read_text() for path in PACKAGE.glob("panel/www/*.js"))
    asked = {*re.findall(r'"(ui_\w+)"', code), *re.findall(r'\bt\("(\w+)"', code)}
    assert asked <= EN["common"].keys()
    stems = tuple(re.findall(r"`(ui_\w+)\$", code))
    ours = {
        key
        for key in EN["common"]
        if key.startswith("ui_") and not key.startswith(stems)
    }
    assert {re.sub("_(one|help)$", "", key) for key in ours - asked} <= asked
