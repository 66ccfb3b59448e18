"""A serial port whose other end is a simulated servo bus in this process."""

from pegbot.core.clock import Clock
from pegbot.core.errors import Fault
from pegbot.sim.kit.bus import ServoBus

_TIMEOUT = 0.004


class BusLine:
    """An open port for `FeetechDevice(line=...)`. A wait for bytes passes on the given clock."""

    port = "a simulated bus"
    is_open = True

    def __init__(self, bus: ServoBus, clock: Clock) -> None:
        self._bus, self._clock = bus, clock
        self._arrived = b""
        self._verdict: Fault | None = None

    @property
    def in_waiting(self) -> int:
        return len(self._arrived)

    def read(self, size: int, /) -> bytes:
        """Also raises any fault that the mechanics have raised since the last read."""
        if verdict := self._verdict:
            self._verdict = None
            raise verdict
        if len(self._arrived) < size:
            self._clock.sleep(_TIMEOUT)
        data, self._arrived = self._arrived[:size], self._arrived[size:]
        return data

    def write(self, data: bytes, /) -> int:
        try:
            replies = self._bus.receive(data)
        except Fault as verdict:
            # A stop's write swallows faults, and its packet must still reach the servos.
            self._verdict = self._verdict or verdict
            replies = self._bus.receive(data)
        self._arrived += b"".join(replies)
        return len(data)

    def close(self) -> None:
        pass
