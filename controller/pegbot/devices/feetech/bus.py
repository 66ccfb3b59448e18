"""Reads and writes over an open port, which may damage or delay any frame."""

import itertools
import threading
from collections.abc import Callable, Mapping, Sequence

from pegbot.core.clock import Clock
from pegbot.core.errors import Fault
from pegbot.devices.feetech import faults, packets
from pegbot.devices.feetech.registers import STATE, Servo, Snapshot, Snapshots, Values
from pegbot.devices.line import Line, OpenPort

BAUD = 1_000_000
READ_TIMEOUT = 0.004
# Patience is counted in tries, so a host that was itself held up does not blame the servos.
_WAITS = (0.02, 0.02, 0.04, 0.06, 0.1, 0.12, 0.14, 0.14)
_GLANCE = (0.01,)
_CALLS = 3

Writes = Mapping[Servo, Values]


class Bus:
    """A read of the port must give up after about READ_TIMEOUT."""

    def __init__(self, port: OpenPort, clock: Clock) -> None:
        self._line, self._clock = Line(port, faults.link_lost), clock
        self.name = self._line.name
        self._reading = threading.Lock()
        # Replies carry no sequence number, so each request asks for a length of its own.
        self._paddings = itertools.cycle(range(2 * len(_WAITS)))

    def read(self, block: range, servos: Sequence[Servo]) -> Snapshots:
        """The servos that stay silent are left out."""
        with self._reading:
            return self._gather(block, servos, _WAITS)

    def glance(self, servos: Sequence[Servo]) -> Snapshots:
        """One brief try that never waits for the bus, and never raises."""
        if self._line.is_writing or not self._reading.acquire(blocking=False):
            return {}
        try:
            return self._gather(STATE, servos, _GLANCE)
        except Fault:
            return {}
        finally:
            self._reading.release()

    def roll_call(self) -> list[int]:
        """The id in each reply to a ping of all. Servos that share an id may drown each other."""
        calls = []
        for _ in range(_CALLS):
            with self._reading:
                self._receive()
                self._line.write(packets.ping_all())
                deadline, received = self._clock.now() + _WAITS[-1], b""
                while self._clock.now() < deadline:
                    received += self._receive()
            calls.append([reply.id for reply in packets.replies(received)])
        return max(calls, key=len)

    def write(self, values: Writes, unless: Callable[[], bool] = lambda: False) -> None:
        self._line.write(packets.sync_write(values), unless)

    def write_urgently(self, values: Callable[[], Writes]) -> None:
        self._line.write_urgently(lambda: packets.sync_write(values()))

    def close(self) -> None:
        self._line.close()

    def _gather(self, block: range, servos: Sequence[Servo], waits: Sequence[float]) -> Snapshots:
        by_id = {servo.id: servo for servo in servos}
        found: Snapshots = {}
        firsts: dict[int, int] = {}
        missing, received = list(servos), b""
        self._line.read_waiting()
        for wait in waits:
            length = len(block) + next(self._paddings)
            firsts[length] = max(block.stop - length, 0)
            self._line.write(packets.sync_read(firsts[length], length, missing))
            deadline, ended = self._clock.now() + wait, False
            while not ended and len(found) < len(servos) and self._clock.now() < deadline:
                received += (fresh := self._receive())
                for reply in packets.replies(received) if fresh else ():
                    size = len(reply.data)
                    ended |= reply.id == missing[-1].id and size == length
                    if reply.id in by_id and size in firsts and not reply.doubtful:
                        found[by_id[reply.id]] = Snapshot(firsts[size], reply.data, reply.errors)
            # Each takes a turn at the front, in case a servo waits for the one listed before it.
            missing = [servo for servo in (*missing[1:], missing[0]) if servo not in found]
            if not missing:
                break
        return {servo: found[servo] for servo in servos if servo in found}

    def _receive(self) -> bytes:
        return self._line.read(1) + self._line.read_waiting()
