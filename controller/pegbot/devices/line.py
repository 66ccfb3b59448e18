"""An open serial port, on which a stop passes every other write."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

from pegbot.core.errors import Fault


class OpenPort(Protocol):
    """The part of pyserial's Serial that is used."""

    @property
    def port(self) -> str | None: ...

    @property
    def is_open(self) -> bool: ...

    @property
    def in_waiting(self) -> int: ...

    def read(self, size: int, /) -> bytes: ...

    def write(self, data: bytes, /) -> int | None: ...

    def close(self) -> None: ...


class Line:
    """If the port fails, a call raises what `lost` makes of its name."""

    def __init__(self, port: OpenPort, lost: Callable[[str], Fault]) -> None:
        self.name = str(port.port)
        self._port, self._lost = port, lost
        self._writing = threading.Lock()
        self._urgent: Callable[[], bytes] | None = None

    @property
    def is_writing(self) -> bool:
        return self._writing.locked()

    def read(self, size: int) -> bytes:
        """At most `size` bytes, within the port's timeout."""
        with self._noticing_loss():
            return self._port.read(size)

    def read_waiting(self, at_least: int = 0) -> bytes:
        with self._noticing_loss():
            return self._port.read(max(self._port.in_waiting, at_least))

    def write(self, data: bytes, unless: Callable[[], object] = lambda: False) -> None:
        """`unless` is asked with the line held, so nothing slips in behind an urgent write."""
        try:
            with self._writing:
                if not unless():
                    self._send(data)
        finally:
            self._send_urgent()

    def write_urgently(self, data: Callable[[], bytes]) -> None:
        """Now, or straight after the write under way. It never raises.

        Nor does it wait for the lock: a signal handler may have interrupted the thread holding it.
        """
        self._urgent = data
        self._send_urgent()

    def close(self) -> None:
        locked = self._writing.acquire(timeout=1)
        with suppress(OSError):
            self._port.close()
        if locked:
            self._writing.release()

    def _send_urgent(self) -> None:
        while self._urgent and self._writing.acquire(blocking=False):
            try:
                urgent, self._urgent = self._urgent, None
                with suppress(Fault):
                    self._send(b"" if urgent is None else urgent())
            finally:
                self._writing.release()

    def _send(self, data: bytes) -> None:
        if data:
            with self._noticing_loss():
                self._port.write(data)

    @contextmanager
    def _noticing_loss(self) -> Iterator[None]:
        try:
            yield
        except (OSError, TypeError) as error:
            # pyserial raises TypeError when the port is closed under a call.
            if isinstance(error, TypeError) and self._port.is_open:
                raise
            raise self._lost(self.name) from error
