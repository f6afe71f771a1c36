"""Notice a brain that keeps failing."""

from typing import override

from homeassistant.core import HomeAssistant, callback

from .. import issues
from ..outage import Outage

FAILURES_FOR_REPAIR = 3


class Health(Outage):
    """Counts the runs in a row that got no usable answer."""

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__("The brain")
        self._hass = hass
        self._failures = 0

    @override
    @callback
    def note(self, error: str | None) -> None:
        """Take one run's experience of the brain."""
        super().note(error)
        self._failures = self._failures + 1 if error else 0
        if not error:
            issues.async_clear(self._hass, "brain_failing")
        elif self._failures >= FAILURES_FOR_REPAIR:
            issues.async_report(self._hass, "brain_failing", detail=error)
