"""Poses as pulses, held to each servo's limits."""

import numpy as np

from pegbot.devices.hobby import PulseLimits
from pegbot.devices.rounding import Rounding
from pegbot.motion.servos import ServoMap
from pegbot.motion.trajectory import TICK, Array, Trajectory
from pegbot.rig.model import Rig

Pose = tuple[Array, float]


class Pulses:
    def __init__(self, rig: Rig, step: float) -> None:
        self._map, self._step = ServoMap(rig), step
        self._rounding = Rounding(rig, step)
        servos = self._map.servos
        self._limits = PulseLimits(
            self._map.names,
            low=np.array([servo.min_pulse for servo in servos]),
            high=np.array([servo.max_pulse for servo in servos]),
            stride=np.array([servo.speed * servo.us_per_degree * TICK for servo in servos]),
            slack=1.0,
        )
        joints = np.array([joint.rest for joint in rig.arm.joints.values()], dtype=float)
        self.rest: Pose = (joints, rig.arm.jaws.max_width)

    def rest_counts(self) -> list[int]:
        widths = self._map.pulses(*self.rest)[None]
        self._limits.require_range(widths, "The rest pose")
        return self._rounding.counts(widths, np.array([self.rest[1]]))[0]

    def is_rest(self, pose: Pose) -> bool:
        gaps = self._map.pulses(*pose) - self._map.pulses(*self.rest)
        return bool((abs(gaps) <= self._step).all())

    def rows(self, trajectory: Trajectory, start: Pose) -> list[list[int]]:
        """The whole motion is checked first, so that none is refused halfway."""
        widths = self._map.pulses(trajectory.joints, trajectory.grip)
        self._limits.require_range(widths, "This motion")
        self._limits.require_start(widths[0], self._map.pulses(*start), self._step)
        self._limits.require_pace(widths)
        return self._rounding.counts(widths, trajectory.grip)
