"""A child process that serves on a loopback port."""

from collections.abc import Mapping, Sequence
import os
from pathlib import Path
import socket
import subprocess
import time
from typing import Self

LOOPBACK = "127.0.0.1"
ROOT = Path(__file__).parents[1]

_POLL_SECONDS = 0.02
_START_SECONDS = 120
_STOP_SECONDS = 30


class TestbedError(Exception):
    """A part of the testbed could not do its job."""

    __test__ = False  # Despite its name, pytest must not collect it.


def free_port() -> int:
    """Return a loopback port that nothing listens on, and keep it for a minute.

    The system would hand a port that is merely free to the next test that asks, while
    our server is still starting. It hands out none on which a connection has just
    been closed, and a server that names that port can still have it.
    """
    with socket.create_server((LOOPBACK, 0)) as server:
        port: int = server.getsockname()[1]
        with socket.create_connection((LOOPBACK, port)):
            server.accept()[0].close()
    return port


class ServerProcess:
    """A server that keeps its port and its log across restarts."""

    def __init__(self, log: Path) -> None:
        """Choose the port; nothing runs until `start`."""
        self.log = log
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        """Start the server."""
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Stop the server."""
        self.stop()

    @property
    def pid(self) -> int | None:
        """The id of the process, once it is started."""
        return self._child.pid if self._child else None

    def command(self) -> Sequence[str]:
        """Return the command line that runs the server."""
        raise NotImplementedError

    def environment(self) -> Mapping[str, str]:
        """Return the variables that the server needs beyond our own."""
        return {}

    def start(self) -> None:
        """Start the server, unless it runs, and wait for its port to open."""
        if self._child is not None and self._child.poll() is None:
            return
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._child = subprocess.Popen(
                self.command(),
                env={**os.environ, **self.environment()},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        try:
            self._wait_for_port(self._child)
        except BaseException:
            self.kill()
            raise

    def stop(self) -> None:
        """Ask the server to exit, and kill it if it will not."""
        if self._child is None:
            return
        self._child.terminate()
        try:
            self._child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            pass
        finally:
            self.kill()

    def kill(self) -> None:
        """Send SIGKILL, which leaves the server no time to save anything."""
        if self._child is not None:
            self._child.kill()
            self._child.wait()
            self._child = None

    def failure(self, what: str) -> TestbedError:
        """Return an error that quotes the end of the server's log."""
        tail = "\n".join(self.log.read_text(errors="replace").splitlines()[-30:])
        return TestbedError(f"{type(self).__name__} {what}. Its log ends:\n{tail}")

    def _wait_for_port(self, child: subprocess.Popen[bytes]) -> None:
        # Attempts are counted rather than timed, because tests freeze the clock.
        for _ in range(int(_START_SECONDS / _POLL_SECONDS)):
            if child.poll() is not None:
                raise self.failure(f"exited with status {child.returncode}")
            with socket.socket() as probe:
                if probe.connect_ex((LOOPBACK, self.port)) == 0:
                    return
            time.sleep(_POLL_SECONDS)
        raise self.failure(f"did not listen within {_START_SECONDS} seconds")
