"""A file saved or pasted another way loads the same, or says why it does not."""

import re

import pytest

from tests.config.files import error, read, trigger
from tests.home import FIXTURES, TOKEN

SECRETS = f"github_hook: abc\nuptime_hook: {TOKEN}"
FILES = [
    ("triggers", (FIXTURES / "samples/a-real-home.yaml").read_text()),
    ("triggers", (FIXTURES / "samples/from-caesar.yaml").read_text()),
    (
        "policy",
        "allowed_tools: [notify]\nrules:\n  - name: at night\n    actions: lock.*\n"
        "    when: time.hour < 6 and presence.away\n    verdict: deny\n",
    ),
]
each_file = pytest.mark.parametrize(
    ("kind", "text"), FILES, ids=["real-home", "from-caesar", "policy"]
)


@each_file
def test_invisible_differences_change_nothing(tmp_path, kind, text):
    def loaded(content):
        folder = read(tmp_path, secrets=SECRETS, **{kind: content})
        assert folder.problems == []
        return folder.triggers.triggers, folder.policy

    clean = loaded(text)
    for variant in (
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        text.replace("\n", "  \n"),
        text.replace(" ", "\xa0"),
        text.replace(": ", ":\xa0"),
        f"\ufeff{text}",
        f"---\n{text}...\n",
        text.rstrip(),
    ):
        assert loaded(variant) == clean


@each_file
def test_what_cannot_be_read_names_the_cause(tmp_path, kind, text):
    for variant, cause in (
        (f"```yaml\n{text}```\n", "line 1: .*Markdown"),
        (text.replace("\n  ", "\n\t"), "not tabs"),
        (text.encode("utf-16"), "line 1: .*Save it as UTF-8"),
        (f"\n# Küche\n{text}".encode("cp1252"), "line 2: .*Save it as UTF-8"),
        (f"{text}---\n{text}", "Remove the ---"),
        ("", "must have|is empty"),
    ):
        assert re.search(cause, error(tmp_path, secrets=SECRETS, **{kind: variant}))


async def test_state_typed_with_a_combining_accent_matches(home):
    await home.set("sensor.gate", "zu")
    await home.start(trigger("entity_id: sensor.gate", "to: Geo\u0308ffnet"))
    await home.set("sensor.gate", "geöffnet")

    assert home.fired() == ["faulty"]
