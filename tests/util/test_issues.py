"""Repairs show outside text as it is."""

import json
from pathlib import Path

import pytest

from custom_components.caesar_proactive import const
from custom_components.caesar_proactive.util import issues
from homeassistant.helpers import issue_registry as ir


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("![x](y)", r"!\[x\](y)"),
        ("# Loud", r"\# Loud"),
        ("http://a.invalid/<img src=x>", r"http\://a.invalid/\<img src=x\>"),
        ("WWW.a.invalid a@b.invalid", r"WWW\.a.invalid a\@b.invalid"),
        ("sensor.freezer_temp: -3.5", "sensor.freezer_temp: -3.5"),
    ],
)
def test_text_makes_no_markup_and_no_link(text, written):
    assert issues.as_text(text) == written


async def test_every_placeholder_but_the_subject_is_escaped(hass):
    issues.async_report(hass, "kind", "*a*", detail="*b*", other="*c*")
    issue = ir.async_get(hass).async_get_issue(const.DOMAIN, "kind:*a*")
    assert issue.translation_placeholders == {
        "subject": "*a*",
        "detail": r"\*b\*",
        "other": r"\*c\*",
    }


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_subject_stands_only_in_titles(language):
    path = Path(const.__file__).with_name("translations") / f"{language}.json"
    for kind, issue in json.loads(path.read_bytes())["issues"].items():
        steps = issue.get("fix_flow", {}).get("step", {}).values()
        for page in (issue, *steps):
            assert "{subject}" not in page.get("description", ""), kind
