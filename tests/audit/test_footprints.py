"""Whose run caused a change."""

from custom_components.caesar_proactive.audit.footprints import Footprints
from homeassistant.core import Context


def test_the_last_thousand_contexts_and_their_children_are_known():
    footprints, contexts = Footprints(), [Context() for _ in range(1001)]
    for context in contexts:
        footprints.leave(context, "mine")

    assert footprints.whose(contexts[0]) is None
    assert footprints.whose(contexts[1]) == "mine"
    assert footprints.whose(Context(parent_id=contexts[-1].id)) == "mine"
