"""A guarded move: the last descent ends early if the arm is held above its path."""

import numpy as np

from pegbot.motion.kinematics import Kinematics
from pegbot.motion.trajectory import Array

_HELD_UP = 6.0
"""Millimetres above the plan, which is more than a corrected arm trails it by."""
_OVER_THE_SEAT = 5.0
_GRACE = 1
"""Ticks of delay beyond those that were learnt."""


class Obstructed(Exception):
    """The arm met something on its way down. `row` is the planned pose at that height."""

    def __init__(self, row: Array) -> None:
        self.row = row


class Guard:
    def __init__(self, kinematics: Kinematics, rows: Array, delay: int) -> None:
        points = kinematics.hand(rows).point
        aside = np.hypot(*(points - points[-1])[:, :2].T) > _OVER_THE_SEAT
        rising = np.diff(points[:, 2], append=points[-1, 2]) > 1e-6
        self._first = int(np.flatnonzero(aside | rising).max(initial=-1)) + 1
        self._kinematics, self._rows, self._heights = kinematics, rows, points[:, 2]
        self._delay = delay + _GRACE

    def check(self, tick: int, measured: Array) -> None:
        row = min(tick - self._delay, len(self._rows) - 1)
        if row < self._first:
            return
        height = self._kinematics.hand(measured).point[2]
        if height - self._heights[row] > _HELD_UP:
            nearest = np.abs(self._heights[self._first :] - height).argmin()
            raise Obstructed(self._rows[self._first + nearest])
