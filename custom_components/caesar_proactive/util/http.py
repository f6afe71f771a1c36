"""One bounded JSON request, for the brains and ntfy alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

from aiohttp import (
    ClientConnectorDNSError,
    ClientConnectorError,
    ClientError,
    ClientSession,
    ClientSSLError,
    ClientTimeout,
)

from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads

from ..errors import EndpointError
from .words import say

# Room for a 256 KiB reply in which every character is escaped.
MAX_RESPONSE_BYTES = 2 * 1024 * 1024
CONNECT_SECONDS = 10
_MAX_ERROR_BYTES = 64 * 1024


async def read_up_to(stream: Any, limit: int) -> bytes | None:
    """Return all of a stream, or None as soon as it exceeds `limit` bytes."""
    body = bytearray()
    while chunk := await stream.read(limit + 1 - len(body)):
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


def _failure_key(err: Exception) -> str:
    """Return the key of the words for a failure to connect."""
    if isinstance(err, TimeoutError):
        return "away_timeout"
    if isinstance(err, ClientConnectorDNSError):
        return "away_no_host"
    return "away_refused" if isinstance(err, ClientConnectorError) else "away_hung_up"


def _retry_after_seconds(retry_after: str) -> float | None:
    """Read the Retry-After header, which holds seconds or a date."""
    try:
        if retry_after.replace(".", "", 1).isdecimal():
            return float(retry_after)
        return (parsedate_to_datetime(retry_after) - dt_util.utcnow()).total_seconds()
    except ValueError, TypeError:
        return None


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A server that speaks JSON."""

    name: str
    session: ClientSession
    url: str
    token: str | None = field(repr=False)

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        seconds: float | None = 10,
        headers: Mapping[str, str] | None = None,
    ) -> dict[str, Any]:
        """Return the JSON object of a 2xx answer, or raise `EndpointError`."""
        if self.token and not headers:
            headers = {"Authorization": f"Bearer {self.token}"}
        try:
            async with self.session.request(
                method,
                self.url.rstrip("/") + path,
                json=body,
                headers=headers,
                # A followed redirect turns a POST into a GET that looks like success.
                allow_redirects=False,
                timeout=ClientTimeout(total=seconds, sock_connect=CONNECT_SECONDS),
            ) as response:
                if response.status >= 300:
                    said = await read_up_to(response.content, _MAX_ERROR_BYTES) or b""
                    retry_after = response.headers.get("Retry-After", "")
                    raise self.failed(
                        say("fault_http", status=response.status),
                        said.decode(errors="replace"),
                        status=response.status,
                        retry_after=_retry_after_seconds(retry_after),
                    )
                raw = await read_up_to(response.content, MAX_RESPONSE_BYTES)
        except ClientSSLError as err:
            raise EndpointError(say("fault_tls", name=self.name), "ssl") from err
        except (ClientError, TimeoutError) as err:
            # The library's own text can hold the URL, and with it the secret topic.
            raise EndpointError(
                say("fault_unreachable", name=self.name, why=say(_failure_key(err))),
                "cannot_connect",
            ) from err
        if raw is None:
            raise self.unexpected(say("fault_too_large"))
        try:
            answer = json_loads(raw)
        except ValueError as err:
            raise self.unexpected(say("fault_not_json")) from err
        if not isinstance(answer, dict):
            raise self.unexpected(say("fault_not_object"))
        return answer

    def failed(
        self,
        how: str,
        said: str,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> EndpointError:
        """Return the error for a refusal, with what the server said less the token."""
        return EndpointError(
            f"{self.name} {how}",
            "invalid_auth" if status in (401, 403) else "http",
            status,
            said.replace(self.token, "[removed]") if self.token else said,
            retry_after,
        )

    def unexpected(self, fault: str) -> EndpointError:
        """Return the error for an answer that another kind of server might give."""
        return EndpointError(
            say("fault_answer", name=self.name, fault=fault), "wrong_server"
        )
