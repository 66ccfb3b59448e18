"""What an arm with feedback can tell of a grip or a landing. One without can tell nothing."""

from typing import NamedTuple

from pegbot.core.errors import Fault
from pegbot.devices.base import Reading
from pegbot.motion.grasp import Grasp
from pegbot.rig.table import OnPeg, Seat

_OFF_TARGET = 4.5
"""Millimetres aside. A seat that drags the arm further has moved."""
_ON_THE_PIECE, _DISC_PERCHED, _KNIGHT_PERCHED = 3.0, 3.0, 1.5
"""Millimetres too high: for open jaws, and for jaws that hold each kind of piece."""
_CALIBRATE = "If nothing has moved, or a servo was changed, run `pegbot calibrate` again."


class Miss(NamedTuple):
    """From where the jaws were sent to where the encoders have them, in millimetres."""

    aside: complex = 0j
    """As x + yi."""
    high: float = 0.0

    @property
    def is_off_target(self) -> bool:
        return abs(self.aside) > _OFF_TARGET

    @property
    def spoils_a_grip(self) -> bool:
        return self.is_off_target or self.high > _ON_THE_PIECE

    def is_perched(self, seat: Seat, at_grip: "Miss") -> bool:
        """Jaws that gripped a little high are as much too high when their load is down."""
        most = _DISC_PERCHED if isinstance(seat, OnPeg) else _KNIGHT_PERCHED
        return self.high - at_grip.high > most


def is_empty(reading: Reading, grasp: Grasp) -> bool:
    """Squeezing jaws stop at the piece's width, and go on to their goal only if it is not there."""
    halfway = (grasp.closed_width + grasp.shape.diameter) / 2
    return reading.measured and reading.grip is not None and reading.grip < halfway


def has_missed(reading: Reading, grasp: Grasp) -> bool:
    """The jaws closed on nothing, or are wedged open."""
    wedged = reading.measured and reading.grip is not None and reading.grip > grasp.open_width - 2
    return wedged or is_empty(reading, grasp)


def off_target(miss: Miss, doing: str, seat: Seat) -> Fault:
    """`doing` is as in "put disc 1 on"."""
    distance = abs(miss.aside) if miss.is_off_target else miss.high
    how = "pushed {:.1f} mm aside" if miss.is_off_target else "held {:.1f} mm too high"
    return Fault(
        "off_target",
        f"The arm was {how.format(distance)} as it went to {doing} {seat}. See whether that has "
        f"moved, or something blocks the arm. {_CALIBRATE}",
        distance=round(distance, 1),
    )


def missed_grip(width: float, grasp: Grasp, seat: Seat) -> Fault:
    return Fault(
        "missed_grip",
        f"The jaws missed twice at {seat}: they closed to {width:.1f} mm, and {grasp.name} is "
        f"{grasp.shape.diameter:g} mm wide. Set the table again, and check that the rig file "
        f"matches it. {_CALIBRATE}",
        width=round(width, 1),
    )


def piece_lost(width: float, grasp: Grasp) -> Fault:
    return Fault(
        "piece_lost",
        f"The jaws have closed to {width:.1f} mm, so {grasp.name} has slipped out or been taken. "
        "Find it, and set the table again.",
        width=round(width, 1),
    )
