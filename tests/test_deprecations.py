"""A deprecated use in the integration fails the tests, in either kind of home."""

import shutil

import pytest

from testbed.hass import Hass
from testbed.hass_config import DOMAIN
from testbed.process import ROOT, TestbedError
from tests.deprecations import collect_deprecations

PACKAGE = f"custom_components/{DOMAIN}"
USES = """
import warnings
from homeassistant.helpers import deprecation, frame

warnings.warn("an old argument", DeprecationWarning)
warnings.warn("an ageing argument", PendingDeprecationWarning)
frame.report_usage("calls an old helper")
deprecation.deprecated_function("new_function")(lambda: None)()
"""
SAID = (
    "DeprecationWarning: an old argument",
    "PendingDeprecationWarning: an ageing argument",
    f"Detected that custom integration '{DOMAIN}' calls an old helper",
    "Use new_function instead",
)


@pytest.fixture
def deprecation_check():
    """Replace the check, which these tests would fail."""


@pytest.mark.parametrize(
    ("package", "expected"), [(PACKAGE, SAID), ("custom_components/another", ())]
)
async def test_in_the_tests_own_process(hass, tmp_path, recwarn, package, expected):
    with collect_deprecations() as found:
        exec(compile(USES, tmp_path / package / "old.py", "exec"), {})

    assert len(found) == len(expected)
    for words in expected:
        assert words in "\n".join(found)


async def test_in_a_real_home_assistant(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / PACKAGE, clone / PACKAGE)
    with (clone / PACKAGE / "const.py").open("a") as module:
        module.write(USES)

    with (
        pytest.raises(TestbedError, match=r"^Deprecated:") as failure,
        Hass(tmp_path / "config", f"{DOMAIN}:", source=clone) as hass,
    ):
        async with hass.connect():
            pass

    for words in SAID:
        assert words in str(failure.value)
