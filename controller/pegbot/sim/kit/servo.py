"""One simulated STS3215: its registers, and what they ask of its motor.

It shares no code with the driver, and the maker's SDK is its check.
"""

import math
import struct
from typing import NamedTuple, Protocol

COUNTS = 4096
FIRST_IN_RAM, FIRST_READ_ONLY = 40, 56
FACTORY_BLOCK = range(80, 87)
"""Registers that the maker's table leaves out. Like the EEPROM, they last if written unlocked."""

# name: address, bytes, sign bit
REGISTERS: dict[str, tuple[int, int, int | None]] = {
    "model": (3, 2, None),
    "id": (5, 1, None),
    "min_position": (9, 2, None),
    "max_position": (11, 2, None),
    "max_temperature": (13, 1, None),
    "max_voltage": (14, 1, None),
    "min_voltage": (15, 1, None),
    "max_torque": (16, 2, None),
    "phase": (18, 1, None),
    "p_gain": (21, 1, None),
    "homing_offset": (31, 2, 11),
    "mode": (33, 1, None),
    "torque_enable": (40, 1, None),
    "acceleration": (41, 1, None),
    "goal": (42, 2, 15),
    "goal_speed": (46, 2, 15),
    "torque_limit": (48, 2, None),
    "lock": (55, 1, None),
    "position": (56, 2, 15),
    "speed": (58, 2, 15),
    "load": (60, 2, 10),
    "voltage": (62, 1, None),
    "temperature": (63, 1, None),
    "status": (65, 1, None),
    "moving": (66, 1, None),
    "max_acceleration": (85, 1, None),
}
_FACTORY = {
    "model": 777,
    "max_position": COUNTS - 1,
    "max_temperature": 70,
    "max_voltage": 140,
    "min_voltage": 40,
    "max_torque": 1000,
    "phase": 12,
    "p_gain": 32,
    "max_acceleration": 50,
}
_ID, _TORQUE_ENABLE, _GOAL, _LOCK = (
    REGISTERS[name][0] for name in ("id", "torque_enable", "goal", "lock")
)
_MULTI_TURN = 1 << 4
_RECENTRE = 128
_DEGREES = 360 / COUNTS

# Each tick reads and writes these registers, so they are taken a block at a time.
_FOR_DRIVING = struct.Struct("<9x HH 5x B 2x B 9x H B 6x BBH 2x HH 35x B")
_FOR_SENSING = struct.Struct("<13x BBB 2x B 12x H")
_SENSED = struct.Struct("<HHHBB x BB")


class Drive(NamedTuple):
    """What a servo asks of its motor. Angles are the joint's, in the makers' URDF degrees."""

    goal: float
    torque: float
    """The share of stall torque that it may use: 0 when it is off."""
    speed: float
    """Degrees a second: math.inf for no limit."""
    gain: int
    """The position loop's P."""
    acceleration: float
    """Degrees a second squared: math.inf for no limit."""


class Shaft(NamedTuple):
    angle: float
    speed: float = 0.0
    load: float = 0.0
    """A signed share of stall torque."""


class Mechanics(Protocol):
    """What turns the shafts."""

    def shafts(self) -> list[Shaft]:
        """One a servo, in the bus's order."""

    def run(self, seconds: float, drives: list[Drive]) -> None: ...


class VirtualServo:
    """`mount` is what its encoder reads at an angle of 0, before the homing offset."""

    def __init__(self, servo_id: int, mount: float, **eeprom: int) -> None:
        self.mount = mount
        self.volts, self.celsius, self.error_bits = 12.0, 30, 0
        self.silent = False
        self.frozen = False
        """The reported position stops changing, though the shaft still follows its goal."""
        self.deaf_until = -math.inf
        self.memory = bytearray(256)
        self._kept = bytearray(256)
        self._encoder = round(mount)
        self.store(**_FACTORY | {"id": servo_id} | eeprom)
        self.restart()

    def __getitem__(self, name: str) -> int:
        address, size, sign = REGISTERS[name]
        raw = int.from_bytes(self.memory[address : address + size], "little")
        return _signed(raw, sign) if sign else raw

    def __setitem__(self, name: str, value: int) -> None:
        address, size, sign = REGISTERS[name]
        raw = _raw(value, sign) if sign else value
        self.memory[address : address + size] = raw.to_bytes(size, "little")

    def store(self, **eeprom: int) -> None:
        """Set registers for good, as another program would have left them."""
        for name, value in eeprom.items():
            self[name] = value
            address, size, _ = REGISTERS[name]
            if _is_kept(address):
                self._kept[address : address + size] = self.memory[address : address + size]

    def restart(self) -> None:
        self.memory[:] = self._kept
        self["torque_limit"], self["lock"] = self["max_torque"], 1

    def write(self, address: int, data: bytes) -> None:
        """Take a write from the bus."""
        memory, end = self.memory, address + len(data)
        torque_was = memory[_TORQUE_ENABLE]
        if address >= FIRST_IN_RAM and end <= FIRST_READ_ONLY:
            memory[address:end] = data
        else:
            for at, byte in enumerate(data, address):
                if _ID <= at < FIRST_READ_ONLY or at in FACTORY_BLOCK:
                    memory[at] = byte
                    if _is_kept(at) and not memory[_LOCK]:
                        self._kept[at] = byte
        if memory[_TORQUE_ENABLE] == _RECENTRE:
            memory[_TORQUE_ENABLE] = torque_was
            self.store(homing_offset=max(self._encoder % COUNTS - COUNTS // 2, -2047))
        if address <= _GOAL < end:
            memory[_TORQUE_ENABLE] = 1

    def drive(self) -> Drive:
        low, high, phase, gain, offset, mode, enabled, asked, goal, speed, limit, cap = (
            _FOR_DRIVING.unpack_from(self.memory)
        )
        at_zero = self.mount - _signed(offset, 11)
        if not phase & _MULTI_TURN:
            at_zero %= COUNTS  # the servo never takes the short way across its own wrap
        return Drive(
            (min(max(_signed(goal, 15), low), high) - at_zero) * _DEGREES,
            limit / 1000 if enabled and mode == 0 else 0.0,
            (speed & 0x7FFF) * _DEGREES or math.inf,
            gain,
            min(asked or math.inf, cap or math.inf) * 100 * _DEGREES,
        )

    def sense(self, shaft: Shaft) -> None:
        """Bring the read-only registers up to date."""
        hottest, most_volts, least_volts, phase, offset = _FOR_SENSING.unpack_from(self.memory)
        speed = 0
        if not self.frozen:
            self._encoder = round(self.mount + shaft.angle / _DEGREES)
            speed = round(shaft.speed / _DEGREES)
        position = self._encoder - _signed(offset, 11)
        volts = round(self.volts * 10)
        bad_supply = not least_volts <= volts <= most_volts
        _SENSED.pack_into(
            self.memory,
            FIRST_READ_ONLY,
            _raw(position, 15) if phase & _MULTI_TURN else position % COUNTS,
            _raw(speed, 15),
            _raw(round(shaft.load * 1000), 10, most=1000),
            volts,
            self.celsius,
            self.error_bits | bad_supply | 4 * (self.celsius > hottest),
            speed != 0,
        )


def _is_kept(address: int) -> bool:
    return address < FIRST_IN_RAM or address in FACTORY_BLOCK


def _signed(raw: int, bit: int) -> int:
    return (1 << bit) - raw if raw >> bit & 1 else raw


def _raw(value: int, bit: int, most: int = 0x7FFF) -> int:
    if value < 0:
        return 1 << bit | (-value if -value < most else most)
    return value if value < most else most
