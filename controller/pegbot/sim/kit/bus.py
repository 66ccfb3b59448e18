"""A simulated bus of STS3215 servos: packets in, replies out."""

import random
import threading
from collections.abc import Iterator, Sequence

from pegbot.core.clock import Clock
from pegbot.sim.kit.servo import REGISTERS, Mechanics, VirtualServo

PING, READ, WRITE, SYNC_READ, SYNC_WRITE, BROADCAST = 1, 2, 3, 0x82, 0x83, 0xFE
_IDLE_GAP = 0.01
"""Seconds of silence after which the servos forget half a packet."""
_ID, _STATUS = REGISTERS["id"][0], REGISTERS["status"][0]
# address, and the lowest and highest wild values in owners' logs
_WILD = ((REGISTERS["temperature"][0], 65, 92), (REGISTERS["voltage"][0], 67, 178))

Packet = tuple[int, int, bytes]
"""The id that it is for, its instruction, and its parameters."""


class ServoBus:
    """Give `receive` what the host wrote, and it returns the replies. Time passes on demand.

    `wild` is the chance that one reply's temperature is nonsense, and likewise its voltage.
    """

    def __init__(
        self,
        servos: Sequence[VirtualServo],
        mechanics: Mechanics,
        clock: Clock,
        *,
        wild: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.servos, self.mechanics, self.wild = list(servos), mechanics, wild
        self.lock = threading.RLock()
        self._clock, self._random = clock, random.Random(seed)
        self._now = self._heard = clock.now()
        self._unread = b""

    def catch_up(self) -> None:
        """Run the mechanics until now. Call it before changing or looking at anything."""
        with self.lock:
            self._run()
            self._sense()

    def brown_out(self, servos: Sequence[VirtualServo] | None = None, seconds: float = 0.3) -> None:
        """Restart the servos, which have no torque afterwards and hear nothing for that long."""
        with self.lock:
            self.catch_up()
            for servo in servos or self.servos:
                servo.restart()
                servo.deaf_until = self._now + seconds

    def receive(self, data: bytes) -> list[bytes]:
        with self.lock:
            if self._clock.now() - self._heard > _IDLE_GAP:
                self._unread = b""
            self._run()
            packets, self._unread = split_packets(self._unread + data)
            self._heard = self._clock.now()
            return [reply for packet in packets for reply in self._obey(*packet)]

    def _run(self) -> None:
        # The time counts as spent even if the mechanics raise, so that they never run it twice.
        then, self._now = self._now, self._clock.now()
        if self._now > then:
            self.mechanics.run(self._now - then, [servo.drive() for servo in self.servos])

    def _sense(self) -> None:
        for servo, shaft in zip(self.servos, self.mechanics.shafts(), strict=True):
            servo.sense(shaft)

    def _obey(self, target: int, instruction: int, body: bytes) -> Iterator[bytes]:
        listening = self._listening()
        if instruction == SYNC_WRITE and target == BROADCAST and len(body) >= 2:
            address, size = body[:2]
            for at in range(2, len(body) - size, size + 1):
                for servo in listening.get(body[at], ()):
                    self._write(servo, address, body[at + 1 : at + 1 + size])
        elif instruction == SYNC_READ and target == BROADCAST:
            self._sense()
            for wanted in body[2:]:
                for servo in listening.get(wanted, ()):
                    yield self._reply(servo, body[0], body[1])
        else:
            self._sense()
            yield from self._obey_singly(listening.get(target, []), (target, instruction, body))

    def _obey_singly(self, servos: list[VirtualServo], packet: Packet) -> Iterator[bytes]:
        target, instruction, body = packet
        for servo in servos:
            if instruction == PING:
                yield self._reply(servo)
            elif instruction == READ and len(body) == 2:
                yield self._reply(servo, body[0], body[1])
            elif instruction == WRITE and body:
                self._write(servo, body[0], body[1:])
                if target != BROADCAST:
                    yield self._reply(servo)

    def _write(self, servo: VirtualServo, address: int, data: bytes) -> None:
        servo.write(address, data)

    def _listening(self) -> dict[int, list[VirtualServo]]:
        """The servos that would take a packet, by the id that it is for."""
        awake = [s for s in self.servos if not s.silent and s.deaf_until <= self._now]
        by_id: dict[int, list[VirtualServo]] = {}
        for servo in awake:
            by_id.setdefault(servo.memory[_ID], []).append(servo)
        by_id[BROADCAST] = awake
        return by_id

    def _reply(self, servo: VirtualServo, first: int = 0, length: int = 0) -> bytes:
        memory = servo.memory
        data = memory[first : first + min(length, 250)]
        for address, low, high in _WILD if self.wild else ():
            if 0 <= address - first < len(data) and self._random.random() < self.wild:
                data[address - first] = self._random.randint(low, high)
        body = bytes((memory[_ID], len(data) + 2, memory[_STATUS])) + data
        return b"\xff\xff%b%c" % (body, ~sum(body) & 0xFF)


def split_packets(data: bytes) -> tuple[list[Packet], bytes]:
    """Each sound packet, and the unfinished rest."""
    packets = []
    while len(data) >= 4:
        end = 4 + data[3]
        if data[:2] == b"\xff\xff" and data[2] != 0xFF and data[3] >= 2:
            if len(data) < end:
                break
            if data[end - 1] == ~sum(data[2 : end - 1]) & 0xFF:
                packets.append((data[2], data[4], data[5 : end - 1]))
                data = data[end:]
                continue
        data = data[1:]
    return packets, data
