"""The STS3215's registers. Those outside STATE outlast the power if LOCK is 0 as they are set."""

import struct
from typing import NamedTuple

COUNTS = 4096
STS3215 = 777
POSITION_MODE = 0
OVERLOAD = 32
MULTI_TURN = 1 << 4
"""In PHASE: the position counts on past 4095, and below 0."""
ERROR_BITS = {1: "voltage", 2: "angle sensor", 4: "overheat", 8: "overcurrent", 32: "overload"}


class Register(NamedTuple):
    address: int
    size: int
    sign: int = 0
    """The sign bit's mask: values are sign and magnitude, not two's complement."""

    def encode(self, value: int) -> bytes:
        return (self.sign - value if value < 0 else value).to_bytes(self.size, "little")


MODEL = Register(3, 2)
ID = Register(5, 1)
MIN_POSITION = Register(9, 2)
MAX_POSITION = Register(11, 2)
MAX_VOLTAGE = Register(14, 1)
MIN_VOLTAGE = Register(15, 1)
MAX_TORQUE = Register(16, 2)
PHASE = Register(18, 1)
P_GAIN = Register(21, 1)
HOMING_OFFSET = Register(31, 2, sign=1 << 11)
MODE = Register(33, 1)
TORQUE_ENABLE = Register(40, 1)
ACCELERATION = Register(41, 1)
GOAL = Register(42, 2, sign=1 << 15)
GOAL_TIME = Register(44, 2)
GOAL_SPEED = Register(46, 2, sign=1 << 15)
TORQUE_LIMIT = Register(48, 2)
LOCK = Register(55, 1)
MAX_ACCELERATION = Register(85, 1)

# What one read fetches. The bus tells replies apart by length, so these differ by 16 or more.
SETTINGS = range(0, 40)
STATE = range(40, 64)
FACTORY = range(85, 86)


class Snapshot(NamedTuple):
    """One servo's reply to a read."""

    first: int
    data: bytes
    errors: int

    def value(self, register: Register) -> int:
        start = register.address - self.first
        raw = int.from_bytes(self.data[start : start + register.size], "little")
        return -(raw ^ register.sign) if raw & register.sign else raw


class State(NamedTuple):
    """The STATE block of one servo."""

    powered: bool
    acceleration: int
    goal: int
    torque_limit: int
    position: int
    load: float
    """Per cent of stall torque, in either direction."""
    volts: float
    celsius: int
    errors: int


# Addresses 40, 41, 42, 48, 56, 60, 62 and 63. They are read every tick, so all at once.
_STATE = struct.Struct("<BBH 4x H 6x H 2x HBB")
_SIGN, _LOAD_SIGN = 1 << 15, 1 << 10


def state_of(snapshot: Snapshot) -> State:
    first, data, errors = snapshot
    enabled, acceleration, goal, limit, position, load, volts, celsius = _STATE.unpack_from(
        data, STATE.start - first
    )
    return State(
        enabled != 0,
        acceleration,
        goal if goal < _SIGN else _SIGN - goal,
        limit,
        position if position < _SIGN else _SIGN - position,
        load % _LOAD_SIGN / 10,
        volts / 10,
        celsius,
        errors,
    )


class Servo(NamedTuple):
    id: int
    name: str

    def __str__(self) -> str:
        return f"{self.name} (servo {self.id})"


Snapshots = dict[Servo, Snapshot]
States = dict[Servo, State]
Values = dict[Register, int]
"""What to write to one servo: neighbouring registers, in order."""
