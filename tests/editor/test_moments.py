"""The review's moments, at which a trigger fires or stays quiet."""

import pytest

from tests.editor.drafting import LASTS, OPENS, WARM, draft, furnish, limit, part

DOOR = "front door becomes Open"


@pytest.mark.parametrize(
    ("parts", "lines"),
    [
        (
            [WARM, LASTS],
            [
                "Fires: On Monday at 12:00, freezer becomes -11 °C for 30 minutes",
                "Stays quiet: On Monday at 12:00, freezer becomes -11 °C "
                "for 15 minutes",
                "On Monday at 12:00, freezer becomes -13 °C for 30 minutes",
            ],
        ),
        (
            [
                OPENS,
                part("at weekends", days=["sat", "sun"]),
                part("in the evening", between="18:00", and_="23:00"),
            ],
            [
                f"Fires: On Saturday at 19:00, {DOOR}",
                f"Stays quiet: On Monday at 19:00, {DOOR}",
                f"On Saturday at 12:00, {DOOR}",
            ],
        ),
        (
            [OPENS, part("while we are out", if_="Household", is_="nobody home")],
            [
                f"Fires: On Monday at 12:00, {DOOR}, while nobody is home",
                f"Stays quiet: On Monday at 12:00, {DOOR}, while somebody is home",
                "On Monday at 12:00, front door becomes Closed, while nobody is home",
            ],
        ),
        (
            [
                part("Fridays", days=["fri"]),
                part("at 7", at="07:00"),
                limit("freezer under -20", "freezer", "below", -20, "°C"),
            ],
            [
                "Fires: On Friday 2026-02-06 at 07:00, while freezer is -21 °C",
                "Stays quiet: On Saturday 2026-02-07 at 07:00, while freezer is -21 °C",
                "On Friday 2026-02-06 at 07:00, while freezer is -19 °C",
            ],
        ),
    ],
)
async def test_one_moment_fires_and_two_near_it_do_not(home, parts, lines):
    await furnish(home)
    await home.move_to("2026-02-03T21:45")

    assert (await draft(home, *parts))["summary"].splitlines()[-3:] == lines
