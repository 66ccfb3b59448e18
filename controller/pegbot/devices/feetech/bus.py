"""Reads and writes over an open port, which may damage or delay any frame."""

import itertools
import threading
from collections.abc import Callable, Mapping, Sequence

from pegbot.core.clock import Clock
from pegbot.core.errors import Fault
from pegbot.devices.feetech import faults, packets
from pegbot.devices.feetech.registers import (
    STATE,
    Servo,
    Snapshot,
    Snapshots,
    States,
    Values,
    state_of,
)
from pegbot.devices.line import Line, OpenPort

BAUD = 1_000_000
READ_TIMEOUT = 0.004
# Patience is counted in tries, so a host that was itself held up does not blame the servos.
_WAITS = (0.02, 0.02, 0.04, 0.06, 0.1, 0.12, 0.14, 0.14)
_SINGLE_TRIES = 2
"""The last tries ask one servo at a time, since some arms garble the replies to a group."""
_GLANCE = (0.01,)
_CALLS = 3

Writes = Mapping[Servo, Values]


class Bus:
    """A read of the port must give up after about READ_TIMEOUT."""

    def __init__(self, port: OpenPort, clock: Clock) -> None:
        self._line, self._clock = Line(port, faults.link_lost), clock
        self.name = self._line.name
        self.reads_singly = False
        """Group reads have proved to fail where single ones work."""
        self._reading = threading.Lock()
        # Replies carry no sequence number, so each request asks for a length of its own.
        self._paddings = itertools.cycle(range(2 * len(_WAITS)))

    def read(self, block: range, servos: Sequence[Servo]) -> Snapshots:
        """The servos that stay silent are left out."""
        with self._reading:
            found, singly = self._gather(block, servos, _WAITS)
            if singly and not self.reads_singly:
                # The group's replies may have been lost only because the link was down just then.
                again, _ = self._gather(block, list(found), _WAITS[:3])
                self.reads_singly = len(again) < len(found)
            return found

    def states(self, servos: Sequence[Servo]) -> States:
        return _states(self.read(STATE, servos))

    def glance(self, servos: Sequence[Servo]) -> States:
        """One brief try that never waits for the bus, and never raises."""
        if self._line.is_writing or not self._reading.acquire(blocking=False):
            return {}
        try:
            return _states(self._gather(STATE, servos, _GLANCE)[0])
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

    def aim(
        self,
        servos: Sequence[Servo],
        goals: Sequence[int],
        limits: Sequence[int],
        unless: Callable[[], bool],
    ) -> None:
        """Send each servo a goal and a torque limit."""
        self._line.write(packets.setpoints(servos, goals, limits), unless)

    def write_urgently(self, values: Callable[[], Writes]) -> None:
        self._line.write_urgently(lambda: packets.sync_write(values()))

    def close(self) -> None:
        self._line.close()

    def _gather(
        self, block: range, servos: Sequence[Servo], waits: Sequence[float]
    ) -> tuple[Snapshots, bool]:
        """The replies, and whether any of them came only when its servo was asked alone."""
        answers = _Answers()
        missing, alone = list(servos), set[int]()
        self._line.read_waiting()
        for attempt, wait in enumerate(waits):
            if not missing:
                break
            length = len(block) + next(self._paddings)
            first = answers.firsts[length] = max(block.stop - length, 0)
            deadline = self._clock.now() + wait
            if self.reads_singly or attempt >= len(_WAITS) - _SINGLE_TRIES:
                alone.add(length)
                for servo in missing:
                    self._line.write(packets.read(first, length, servo))
                    if not self._await(answers, [servo], length, deadline):
                        break
            else:
                self._line.write(packets.sync_read(first, length, missing))
                self._await(answers, missing, length, deadline)
            # Each takes a turn at the front, in case a servo waits for the one listed before it.
            missing = [s for s in (*missing[1:], missing[0]) if s.id not in answers.by_id]
        found = {servo: answers.by_id[servo.id] for servo in servos if servo.id in answers.by_id}
        return found, bool(alone) and any(len(each.data) in alone for each in found.values())

    def _await(self, answers: "_Answers", asked: list[Servo], length: int, deadline: float) -> bool:
        """Take replies until the last that is due has come. False if the time runs out first."""
        while self._clock.now() < deadline:
            if fresh := self._receive():
                answers.take(fresh)
                ended = (asked[-1].id, length) in answers.heard
                if ended or all(servo.id in answers.by_id for servo in asked):
                    return True
        return False

    def _receive(self) -> bytes:
        return self._line.read(1) + self._line.read_waiting()


class _Answers:
    """The replies to the requests of one read."""

    def __init__(self) -> None:
        self.firsts: dict[int, int] = {}
        """The first address of each request, by its length."""
        self.by_id: dict[int, Snapshot] = {}
        self.heard: set[tuple[int, int]] = set()
        """The id and the length of every reply, even a doubtful one."""
        self._received = b""

    def take(self, fresh: bytes) -> None:
        self._received += fresh
        for sender, errors, data, doubtful in packets.replies(self._received):
            self.heard.add((sender, size := len(data)))
            if size in self.firsts and not doubtful:
                self.by_id[sender] = Snapshot(self.firsts[size], data, errors)


def _states(snapshots: Snapshots) -> States:
    return {servo: state_of(snapshot) for servo, snapshot in snapshots.items()}
