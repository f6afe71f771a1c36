"""Notice a brain that keeps failing."""

from homeassistant.core import HomeAssistant, callback

from .. import issues

FAILURES_FOR_REPAIR = 3


class Health:
    """Counts the runs in a row that got no usable answer."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._failures = 0
        self.error: str | None = None

    @callback
    def note(self, error: str | None) -> None:
        """Take one run's experience of the brain."""
        self.error = error
        self._failures = self._failures + 1 if error else 0
        if not error:
            issues.async_clear(self._hass, "brain_failing")
        elif self._failures >= FAILURES_FOR_REPAIR:
            issues.async_report(self._hass, "brain_failing", detail=error)
