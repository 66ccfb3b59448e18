"""What every kind of hardware offers. A device knows joints and jaws, and nothing of puzzles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from pegbot.core.errors import Fault
from pegbot.motion.trajectory import Array, Trajectory


@dataclass(frozen=True)
class Reading:
    """Where the arm is at a time on the clock. Both values are None while that is unknown."""

    time: float
    joints: Array | None
    grip: float | None
    measured: bool = False
    """Whether sensors gave the values; otherwise they are the last ones commanded."""
    too_hot: str | None = None
    """Which motor needs a rest, and how hot it is. Set until it has cooled well down."""


@dataclass(frozen=True)
class Connection:
    """What a device found when it connected."""

    name: str
    """For people, as in "firmware 1.0 on COM3"."""
    feedback: bool
    powered: bool = False
    """The motors are still holding a pose from an earlier run."""
    doubt: str | None = None
    """Why a person must confirm that the arm is at rest, with empty jaws, before `engage`."""
    limits_hold: bool = False
    """The device goes limp by itself at the rig's hold_seconds, even if the host has died."""
    homes: bool = False
    """It finds its own pose when engaged, and its joints hold even when it is relaxed."""
    notice: str | None = None
    """What `engage` will do or assume that a person should hear first."""


@dataclass(frozen=True)
class Finding:
    """One line of `pegbot doctor`: what was seen and, if it is wrong, what to do."""

    level: Literal["ok", "warning", "problem"]
    """With a problem, the rig could not play."""
    text: str


class NotConnected(Fault):
    def __init__(self) -> None:
        super().__init__("not_connected", "The link to the arm is closed. Connect first.")


class NotEngaged(Fault):
    def __init__(self) -> None:
        super().__init__("not_engaged", "The arm is not engaged. Engage it before a motion.")


Report = Callable[[Reading], None]


class Device(Protocol):
    """Every call raises a Fault when it cannot do its job, except `stop`, `close` and `examine`."""

    def connect(self) -> Connection:
        """Open the link. Nothing moves."""

    def close(self) -> None:
        """Free the link, and leave the motors as they are. Safe at any time, and twice."""

    def examine(self) -> Iterator[Finding]:
        """Instead of `connect`: look, go on past each problem, change nothing, and close."""

    def read(self) -> Reading: ...

    def engage(self) -> None:
        """Power the motors. An arm without feedback is taken to be in its rest pose."""

    def relax(self) -> None:
        """Remove torque, gradually where that can be done. Allowed while stopped."""

    def follow(self, trajectory: Trajectory, report: Report) -> None:
        """Report each row after the first as it is reached, and return when motion has ended."""

    def stop(self) -> None:
        """Hold the pose now, from any thread or a signal handler, and stay stopped."""

    def clear(self) -> None:
        """A person has cleared the stop, and settled the connection's `doubt`."""
