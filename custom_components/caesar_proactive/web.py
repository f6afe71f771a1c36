"""One bounded JSON request, for the brains and ntfy alike."""

from dataclasses import dataclass, field
from typing import Any

from aiohttp import ClientError, ClientSession, ClientSSLError, ClientTimeout

from homeassistant.util.json import json_loads

from .errors import EndpointError

# Room for a 256 KiB reply in which every character is escaped.
MAX_RESPONSE_BYTES = 2 * 1024 * 1024
CONNECT_SECONDS = 10


async def read_up_to(stream: Any, limit: int) -> bytes | None:
    """Return all of a stream, or None as soon as it exceeds `limit` bytes."""
    body = bytearray()
    while chunk := await stream.read(limit + 1 - len(body)):
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A server that speaks JSON."""

    name: str
    session: ClientSession
    url: str
    token: str | None = field(repr=False)

    async def request(
        self, method: str, path: str, body: Any = None, *, seconds: float | None = 10
    ) -> dict[str, Any]:
        """Return the JSON object of a 2xx answer, or raise `EndpointError`."""
        try:
            async with self.session.request(
                method,
                self.url.rstrip("/") + path,
                json=body,
                headers={"Authorization": f"Bearer {self.token}"} if self.token else {},
                # A followed redirect turns a POST into a GET that looks like success.
                allow_redirects=False,
                timeout=ClientTimeout(total=seconds, sock_connect=CONNECT_SECONDS),
            ) as response:
                if response.status >= 300:
                    raise EndpointError(
                        f"{self.name} returned HTTP {response.status}",
                        "invalid_auth" if response.status in (401, 403) else "http",
                        response.status,
                    )
                raw = await read_up_to(response.content, MAX_RESPONSE_BYTES)
        except ClientSSLError as err:
            raise EndpointError(f"{self.name} failed the TLS check", "ssl") from err
        except (ClientError, TimeoutError) as err:
            # The library's own text can hold the URL, and with it the secret topic.
            raise EndpointError(
                f"{self.name} could not be reached ({type(err).__name__})",
                "cannot_connect",
            ) from err
        if raw is None:
            raise self.unexpected("is over the limit of 2 MiB")
        try:
            answer = json_loads(raw)
        except ValueError as err:
            raise self.unexpected("is not JSON") from err
        if not isinstance(answer, dict):
            raise self.unexpected("is not a JSON object")
        return answer

    def unexpected(self, fault: str) -> EndpointError:
        """Return the error for an answer that another kind of server might give."""
        return EndpointError(f"{self.name} sent an answer that {fault}", "wrong_server")
