"""Failures that cross a layer. Their text is shown to users, so it holds no secret."""

from http import HTTPStatus

from homeassistant.exceptions import ServiceValidationError

from .const import DOMAIN


def invalid(key: str, **placeholders: str) -> ServiceValidationError:
    """Return the translated error that an action shows."""
    return ServiceValidationError(
        translation_domain=DOMAIN,
        translation_key=key,
        translation_placeholders=placeholders,
    )


class RunError(Exception):
    """The run cannot go on; it ends as `trigger.error` with this text."""


class RefusedError(Exception):
    """A reply, a question or a call from Assist is turned down. The text says why."""


class ToolError(Exception):
    """A call could not be carried out; the brain is told why and may correct it."""


class Refusal(ToolError):  # noqa: N818
    """A call that is denied before any rule is asked."""

    def __init__(self, rule: str, message: str) -> None:
        super().__init__(message)
        self.rule = rule


class EndpointError(RunError):
    """The brain or ntfy did not give a usable answer."""

    def __init__(
        self,
        message: str,
        key: str,
        status: int | None = None,
        said: str = "",
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.key = key
        """The config flow's name for this failure."""
        self.status = status
        self.said = said
        """The server's own words. They may hold a secret, so they are not shown raw."""
        self.retry_after = retry_after

    @property
    def refused_credential(self) -> bool:
        """Whether the server refused the token."""
        return self.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)

    @property
    def transient(self) -> bool:
        """Whether the same request may succeed later."""
        if self.status is None:
            return self.key == "cannot_connect"
        busy = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
        return self.status in busy or self.status >= 500


class FileError(Exception):
    """Something at one line of a user's file is wrong."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class EditError(Exception):
    """The editor cannot do this, and has changed nothing."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key
