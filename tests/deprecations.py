"""Fail any test in which the integration uses something deprecated."""

from contextlib import contextmanager
import logging
import warnings

import pytest

from testbed.deprecations import is_our_deprecation


class LogLines(logging.Handler):
    def __init__(self):
        super().__init__(logging.WARNING)
        self.lines = []

    def emit(self, record):
        self.lines.append(f"{record.name}: {record.getMessage()}")


@contextmanager
def collect_deprecations():
    """Give a list that holds ours afterwards. As errors, our code could catch them."""
    found = []
    log = LogLines()
    logging.root.addHandler(log)
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield found
    finally:
        logging.root.removeHandler(log)

    for one in caught:
        warning = (one.message, one.category, one.filename, one.lineno)
        log.lines.append(warnings.formatwarning(*warning))
        # Hand it on, for pytest's summary.
        warnings.warn_explicit(*warning)
    found.extend(filter(is_our_deprecation, log.lines))


@pytest.fixture(autouse=True)
def deprecation_check():
    with collect_deprecations() as found:
        yield
    if found:
        pytest.fail("\n".join(["Deprecated:", *found]), pytrace=False)
