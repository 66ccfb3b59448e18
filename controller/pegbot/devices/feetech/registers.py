"""The STS3215's registers. Those outside STATE outlast the power if LOCK is 0 as they are set."""

from typing import NamedTuple

COUNTS = 4096
STS3215 = 777
POSITION_MODE = 0
OVERLOAD = 32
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
POSITION = Register(56, 2, sign=1 << 15)
LOAD = Register(60, 2, sign=1 << 10)
VOLTAGE = Register(62, 1)
TEMPERATURE = Register(63, 1)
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


class Servo(NamedTuple):
    id: int
    name: str

    def __str__(self) -> str:
        return f"{self.name} (servo {self.id})"


Snapshots = dict[Servo, Snapshot]
Values = dict[Register, int]
"""What to write to one servo: neighbouring registers, in order."""
