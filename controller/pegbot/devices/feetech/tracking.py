"""Whether the arm is keeping up with one motion, and whether it has arrived."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from pegbot.core.errors import Fault
from pegbot.devices.feetech import faults
from pegbot.devices.feetech.calibration import servos_of
from pegbot.devices.feetech.registers import Servo
from pegbot.devices.feetech.scale import COUNTS_PER_DEGREE, Scale
from pegbot.motion.trajectory import TICK, Array
from pegbot.rig.model import Rig

_JITTER = 2
"""Counts by which a still servo's position may differ from one tick to the next."""
_JAWS_SLACK = 3 * COUNTS_PER_DEGREE
"""How far short of their goal free jaws may stop."""
_JAWS_REVERSAL = 4.5 * COUNTS_PER_DEGREE
"""How far the goal of free jaws may turn back before they move at all."""


class Sample(NamedTuple):
    """Counts, a column a servo, that were true at some moment between the two times."""

    asked: float
    answered: float
    positions: Array
    goals: list[int]


def tolerances(rig: Rig, degrees: float) -> Array:
    """That many degrees for each joint, and more for those that carry the arm, in counts."""
    carries = [joint.role in ("shoulder", "elbow") for joint in rig.arm.joints.values()]
    sag = rig.device.feetech.sag
    return np.array([(degrees + sag * each) * COUNTS_PER_DEGREE for each in carries])


class Tracking:
    def __init__(self, rig: Rig, scale: Scale, goals: Array, start: Sample) -> None:
        limits = rig.device.feetech
        self._servos, self._scale, self._goals = servos_of(rig), scale, goals
        self._start = self._previous = self._latest = start
        self._opening = np.sign(scale.gains[-1])
        # The jaws are meant to stall, and are judged apart.
        self._following = np.append(tolerances(rig, limits.following_error), np.inf)
        self._arrival = np.append(tolerances(rig, limits.arrival_error), np.inf)
        self._sag = np.clip(start.goals - start.positions, -self._arrival, self._arrival)
        self._lag = math.ceil(limits.lag / TICK)
        self._lately = deque([start.positions], maxlen=math.ceil(self._lag / 2) + 1)

    def require_start(self) -> None:
        start, first = self._start, self._goals[0]
        gaps = np.minimum(np.abs(first - start.positions), np.abs(first - start.goals))
        if (excess := gaps - self._arrival).max() > 0:
            raise faults.wrong_start(*self._figures(int(excess.argmax()), 0))

    def note(self, sample: Sample, row: int) -> None:
        """Raise if a joint is far from everywhere that it was lately told to be."""
        self._previous, self._latest = self._latest, sample
        self._lately.append(sample.positions)
        far = np.abs(sample.positions - self._goals[row]) > self._following
        for column in far.nonzero()[0].tolist():
            position = sample.positions[column]
            # A joint that is slow still moves, so one that stands is given half as long.
            stands = abs(position - self._lately[0][column]) <= _JITTER
            ticks = math.ceil(self._lag / 2) if stands else self._lag
            recent = self._goals[max(row - ticks, 0) : row + 1, column].tolist()
            if max(min(recent) - position, position - max(recent)) > self._following[column]:
                raise faults.following_error(*self._figures(column, row))

    def here(self) -> Array:
        """The goals that hold the arm where it is. Without its sag it would sink that far again."""
        return self._scale.goals(self._latest.positions + self._sag)

    def unfinished(self) -> Fault | None:
        """Why the motion is not over, if it is not."""
        previous, latest, goal = self._previous, self._latest, self._goals[-1]
        astray = np.abs(latest.positions - goal) > self._arrival
        astray[-1] = self._jaws_are_stuck()
        if astray.any():
            return faults.not_arrived(*self._figures(int(astray.argmax()), -1))
        moving = (np.abs(latest.positions - previous.positions) > _JITTER) | (
            goal != previous.goals
        )
        if moving.any() or latest.asked - previous.answered < TICK / 2:
            return faults.not_still(self._servos[int(moving.argmax())])
        return None

    def _jaws_are_stuck(self) -> bool:
        """A piece may stop closing jaws short, but only after they have moved."""
        start, goals = self._start, self._goals[[0, -1], -1] * self._opening
        was, now = start.positions[-1] * self._opening, self._latest.positions[-1] * self._opening
        were_free = was - start.goals[-1] * self._opening < COUNTS_PER_DEGREE
        never_closed = were_free and goals[0] - goals[-1] > _JAWS_REVERSAL and was - now <= _JITTER
        return bool(never_closed or goals[-1] - now > _JAWS_SLACK)

    def _figures(self, column: int, row: int) -> tuple[Servo, float, float]:
        found, wanted = self._scale.pose(np.array([self._latest.positions, self._goals[row]]))
        return self._servos[column], float(found[column]), float(wanted[column])
