"""What an arm with feedback can tell of a grip or a landing. One without can tell nothing."""

import math

import numpy as np

from pegbot.arm.drive import Drive
from pegbot.core.errors import Fault
from pegbot.devices.base import Reading
from pegbot.motion.grasp import Grasp
from pegbot.motion.kinematics import Kinematics
from pegbot.rig.table import Seat

_OFF_TARGET = 5.0


def is_empty(reading: Reading, grasp: Grasp) -> bool:
    """Squeezing jaws stop at the piece's width, and go on to their goal only if it is not there."""
    halfway = (grasp.closed_width + grasp.shape.diameter) / 2
    return reading.measured and reading.grip is not None and reading.grip < halfway


def has_missed(reading: Reading, grasp: Grasp) -> bool:
    """The jaws closed on nothing, or are wedged open."""
    wedged = reading.measured and reading.grip is not None and reading.grip > grasp.open_width - 2
    return wedged or is_empty(reading, grasp)


def require_arrival(
    drive: Drive, kinematics: Kinematics, reading: Reading, grasp: Grasp, seat: Seat
) -> None:
    """A ring forced over a peg that is out of place drags a soft arm with it."""
    if reading.joints is None or not reading.measured:
        return
    poses = np.array([drive.softness.links_at(reading.joints), drive.aim])
    off = math.dist(*kinematics.hand(poses).point)
    if off > _OFF_TARGET:
        raise Fault(
            "off_target",
            f"The arm was pushed {off:.1f} mm aside as it put {grasp.name} on {seat}. "
            "See whether that has moved, and calibrate again.",
            distance=round(off, 1),
        )


def missed_grip(width: float, grasp: Grasp, seat: Seat) -> Fault:
    return Fault(
        "missed_grip",
        f"The jaws missed twice at {seat}: they closed to {width:.1f} mm, and {grasp.name} is "
        f"{grasp.shape.diameter:g} mm wide. Set the table again, and check that the rig file "
        "matches it.",
        width=round(width, 1),
    )


def piece_lost(width: float, grasp: Grasp) -> Fault:
    return Fault(
        "piece_lost",
        f"The jaws have closed to {width:.1f} mm, so {grasp.name} has slipped out or been taken. "
        "Find it, and set the table again.",
        width=round(width, 1),
    )
