"""A rig's servos as the firmware counts them: whole ticks, lowest channel first."""

import math

import numpy as np
from numpy.typing import NDArray

from pegbot.devices.firmware.wire import LARGEST_STEP, TICKS_PER_US, Limits, Status
from pegbot.devices.hobby import PulseLimits
from pegbot.devices.rounding import Rounding
from pegbot.motion.servos import ServoMap
from pegbot.motion.trajectory import TICK, Array, Trajectory
from pegbot.rig.model import Rig

_START_TOLERANCE = 1.0
"""Microseconds. A pose that was read back has been rounded once already."""


class Channels:
    def __init__(self, rig: Rig) -> None:
        self._map, self._rounding = ServoMap(rig), Rounding(rig, 1 / TICKS_PER_US)
        self._order = np.argsort([servo.channel for servo in self._map.servos])
        servos = [self._map.servos[column] for column in self._order]
        self._numbers = [servo.channel for servo in servos]
        # One tick more, since both ends of a step are rounded.
        steps = [math.ceil(s.speed * s.us_per_degree * TICK * TICKS_PER_US) + 1 for s in servos]
        self._limits = PulseLimits(
            [self._map.names[column] for column in self._order],
            low=np.array([servo.min_pulse for servo in servos]),
            high=np.array([servo.max_pulse for servo in servos]),
            stride=np.minimum(steps, LARGEST_STEP) / TICKS_PER_US,
        )
        rest = np.array([joint.rest for joint in rig.arm.joints.values()], dtype=float)
        self.rest = (rest, rig.arm.jaws.max_width)

    def limits(self) -> list[Limits]:
        rest, own = self._ticks(*self.rest), self._limits
        own.require_range(rest[None] / TICKS_PER_US, "The rest pose")
        bounds = np.array([own.low, own.high, own.stride]) * TICKS_PER_US
        columns = np.array([self._numbers, *bounds, rest], dtype=int)
        return [Limits(*row) for row in columns.T.tolist()]

    def pose(self, status: Status, aim: tuple[Array, float]) -> tuple[Array, float] | None:
        """What is being pulsed: `aim` itself if it rounds to that, so rounding never adds up."""
        ticks = self._pulsed(status)
        if not ticks.all():
            return None
        if (abs(ticks - self._map.pulses(*aim)[self._order] * TICKS_PER_US) <= 1).all():
            return aim
        joints, grip = self._map.pose(ticks[np.argsort(self._order)] / TICKS_PER_US)
        return joints, float(grip)

    def setpoints(self, trajectory: Trajectory, status: Status) -> list[list[int]]:
        """Every row after the first. What the firmware would refuse halfway is refused here."""
        widths = self._ticks(trajectory.joints, trajectory.grip) / TICKS_PER_US
        now = self._pulsed(status) / TICKS_PER_US
        self._limits.require_range(widths, "This motion")
        self._limits.require_start(widths[0], now, _START_TOLERANCE)
        exact = self._map.pulses(trajectory.joints, trajectory.grip)
        ticks = np.array(self._rounding.counts(exact, trajectory.grip))[1:, self._order]
        self._limits.require_pace(np.vstack([now, ticks / TICKS_PER_US]))
        rows: list[list[int]] = ticks.tolist()
        return rows

    def _ticks(self, joints: Array, grip: Array | float) -> Array:
        ticks: Array = np.rint(self._map.pulses(joints, grip) * TICKS_PER_US)[..., self._order]
        return ticks

    def _pulsed(self, status: Status) -> NDArray[np.int64]:
        return np.array(status.pulses)[self._numbers]
