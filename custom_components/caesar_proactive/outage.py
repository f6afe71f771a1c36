"""Log an outage once when it starts and once when it ends."""

import logging

_LOGGER = logging.getLogger(__name__)


class Outage:
    """Whether one server is failing, and why."""

    def __init__(self, server: str) -> None:
        self._server = server
        self.error: str | None = None

    def note(self, error: str | None) -> None:
        """Take the result of one use of the server."""
        if error and not self.error:
            _LOGGER.warning("%s is unavailable: %s", self._server, error)
        elif self.error and not error:
            _LOGGER.info("%s is available again", self._server)
        self.error = error
