"""Making any value fit to store."""

from custom_components.caesar_proactive.util.text import plain
from homeassistant.core import Context


def test_what_lies_too_deep_is_cut():
    assert plain({"a": [{"b": 1}, 2]}, depth=2) == {"a": ["…", 2]}


def test_an_object_of_home_assistant_becomes_its_fields():
    assert plain([Context(id="c", user_id="u")]) == [
        {"id": "c", "parent_id": None, "user_id": "u"}
    ]
