"""How slowly a compliant arm meets things, since it will touch what a stiff one misses."""

import numpy as np

from pegbot.motion.trajectory import Array

CLOSING = 0.8
"""Of the jaws' full speed. They push a ring along, and it may meet its peg first."""
_ENTRY, _ENTRY_SPEED = 25.0, 90.0
"""The first millimetres of the last straight, where a ring meets the taper, and their speed."""
_LANDING = (2.0, 6.0, 14.0), (35.0, 80.0, 200.0)
"""Millimetres to go, and the speed there: the arm may be that much lower than it believes."""


def least_seconds(points: Array) -> Array:
    """For each step along the tool's path."""
    to_go = points[1:] - points[-1]
    speeds = np.interp(np.linalg.norm(to_go, axis=1), *_LANDING, right=np.inf)
    straight = np.linalg.norm(to_go[:, :2], axis=1) < 0.01
    entering = straight & (to_go[:, 2] > to_go[straight, 2].max() - _ENTRY)
    speeds = np.where(entering, np.minimum(speeds, _ENTRY_SPEED), speeds)
    seconds: Array = np.linalg.norm(np.diff(points, axis=0), axis=1) / speeds
    return seconds
