"""Bytes on the bus: FF FF id length instruction parameters checksum."""

import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pegbot.devices.feetech.registers import GOAL, Servo, Values

_HEADER = b"\xff\xff"
_EVERY_SERVO = 0xFE
_PING, _READ, _SYNC_READ, _SYNC_WRITE = 1, 2, 0x82, 0x83
_SETPOINT = struct.Struct("<BH4xH")
"""An id, then the goal, a time and a speed of 0 (no limit), and the torque limit."""


class Reply(NamedTuple):
    id: int
    errors: int
    data: bytes
    doubtful: bool
    """A reply that loses an FF takes the next header's as its checksum, and that adds up."""


def ping_all() -> bytes:
    return _broadcast(_PING, b"")


def read(first: int, length: int, servo: Servo) -> bytes:
    return _packet(servo.id, _READ, bytes([first, length]))


def setpoints(servos: Iterable[Servo], goals: Iterable[int], limits: Iterable[int]) -> bytes:
    """The sync-write that is sent every tick. No goal may be negative."""
    rows = map(_SETPOINT.pack, [servo.id for servo in servos], goals, limits)
    return _broadcast(_SYNC_WRITE, bytes([GOAL.address, _SETPOINT.size - 1]) + b"".join(rows))


def sync_read(first: int, length: int, servos: Iterable[Servo]) -> bytes:
    return _broadcast(_SYNC_READ, bytes([first, length, *(servo.id for servo in servos)]))


def sync_write(values: Mapping[Servo, Values]) -> bytes:
    if not values:
        return b""
    registers = list(next(iter(values.values())))
    body = bytes([registers[0].address, sum(register.size for register in registers)])
    for servo, row in values.items():
        body += bytes([servo.id])
        body += b"".join(register.encode(row[register]) for register in registers)
    return _broadcast(_SYNC_WRITE, body)


def replies(received: bytes) -> Iterator[Reply]:
    """Every whole reply, whatever junk lies between them."""
    start = received.find(_HEADER)
    while 0 <= start < len(received) - 5:
        end = start + 4 + received[start + 3]
        body = received[start + 2 : end]
        whole = end <= len(received) and len(body) >= 4 and sum(body) & 0xFF == 0xFF
        if whole and body[0] < _EVERY_SERVO:
            yield Reply(body[0], body[2], body[3:-1], body[-1] == 0xFF)
        start = received.find(_HEADER, start + 1)


def _broadcast(instruction: int, parameters: bytes) -> bytes:
    return _packet(_EVERY_SERVO, instruction, parameters)


def _packet(target: int, instruction: int, parameters: bytes) -> bytes:
    body = bytes([target, len(parameters) + 2, instruction]) + parameters
    return _HEADER + body + bytes([~sum(body) & 0xFF])
