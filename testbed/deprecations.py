"""Tell which warnings say that the integration uses something that will go."""

import re

from .hass_config import DOMAIN

# The names of Python's categories, and the wordings of Home Assistant's log.
_DEPRECATION = re.compile(
    r"deprecat|FutureWarning|Detected that custom integration|will stop working",
    re.IGNORECASE,
)


def is_our_deprecation(warning: str) -> bool:
    """Whether a formatted warning or log record is one, and names the integration."""
    return DOMAIN in warning and _DEPRECATION.search(warning) is not None
