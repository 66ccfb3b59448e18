"""Whether a fit can be trusted, and if not, which points to touch again."""

import math
from typing import Literal, NamedTuple

import numpy as np

from pegbot.core.errors import Fault
from pegbot.setup.calibration.fit import Fit, Point, Touches
from pegbot.setup.calibration.marks import Mark

_FURTHEST = 40.0
"""From the rig file. Beyond this it is more likely another peg or corner."""
_BAD, _GOOD = 3.0, 1.5
_SURE = 0.5
"""The standard error wanted of a peg that the rest of the table does not place."""
_ENOUGH, _MOST = 4, 6
_LOOSE_JOINT = "Its touches do not agree: look for a loose joint."
_REFUSALS = {
    "far": (
        "the rig file",
        "Check which point that is and the joints' zeros, or correct the rig file.",
    ),
    "astray": (
        "the fit",
        "Check the joints' zeros, that all is level, and the sizes in the rig file.",
    ),
    "slipped": ("the fit", _LOOSE_JOINT),
    "alone": ("the rig file", _LOOSE_JOINT),
}


class Again(NamedTuple):
    marks: list[Mark]
    why: Literal["far", "astray", "slipped", "alone", "apart", "average"]
    distance: float = 0.0


def judge(fit: Fit, touches: Touches) -> Again | None:
    """None if the fit will do. Raises once touching a point again has not helped."""
    if again := misplaced(fit):
        [point] = (point for point in fit.points if point.mark in again.marks)
        if point.touches >= 3 or len(touches[point.mark]) >= _MOST:
            raise refusal(again)
        return again
    for point in fit.points:
        if point.alone and point.touches == 1:
            if len(touches[point.mark]) >= _MOST:
                raise refusal(Again([point.mark], "alone", _length(point.moved)))
            return Again([point.mark], "alone")
    if fit.is_rigid and all(_length(point.residual) <= _GOOD for point in fit.points):
        return None
    wanted = [p.mark for p in fit.points if p.touches < _wanted(fit, p)]
    marks = [mark for mark in wanted if len(touches[mark]) < _MOST]
    return Again(marks, "average") if marks else None


def misplaced(fit: Fit) -> Again | None:
    """The mark that is too far from the rig file, or else the one too far from the fit."""
    far = max(fit.points, key=lambda point: _length(point.moved))
    if (distance := _length(far.moved)) > _FURTHEST:
        return Again([far.mark], "far", distance)
    worst = max(fit.points, key=lambda point: _length(point.residual))
    if (distance := _length(worst.residual)) > _BAD:
        return Again([worst.mark], "astray", distance)
    return None


def refusal(again: Again) -> Fault:
    """For a mark that touching again has not put right."""
    [mark], (source, fix) = again.marks, _REFUSALS[again.why]
    message = (
        f"The fit is refused: {mark} is still {again.distance:.1f} mm from where {source} puts it. "
        f"{fix} Then calibrate again."
    )
    return Fault("bad_fit", message, point=str(mark), distance=round(again.distance, 1))


def _wanted(fit: Fit, point: Point) -> int:
    """A ring has half the slack of the knight, so only pegs are touched more than twice."""
    if fit.is_rigid or point.mark.feature != "peg":
        return 2
    return min(max(math.ceil((fit.noise / _SURE) ** 2), 2), _ENOUGH)


def _length(vector: np.ndarray) -> float:
    return float(np.linalg.norm(vector))
