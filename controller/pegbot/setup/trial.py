"""The slow, attended trial that shows whether a table is where its rig file says."""

import hashlib
from collections.abc import Callable

from pegbot.arm.arm import Arm
from pegbot.core.errors import Fault
from pegbot.core.state import recall, remember
from pegbot.motion.survey import survey_board, survey_hanoi
from pegbot.rig.model import Rig
from pegbot.rig.table import OnPeg, OnSquare, Seat

TRIAL_SPEED = 0.25


def was_tried(rig: Rig) -> bool:
    return bool((recall(_record_name(rig)) or {}).get("passed"))


def run_trial(rig: Rig, arm: Arm, looks_right: Callable[[Seat], bool]) -> None:
    if doubted := tour_stops(rig, arm, looks_right):
        raise Fault(
            "trial_failed",
            f"The trial was not confirmed at {doubted}, so nothing was played. If the jaws were "
            "off, run `pegbot calibrate --live`, or correct the rig file.",
        )
    note_tried(rig)


def note_tried(rig: Rig) -> None:
    remember(_record_name(rig), {"passed": True})


def tour_stops(rig: Rig, arm: Arm, looks_right: Callable[[Seat], bool]) -> Seat | None:
    """Pause above each peg and corner, as far as the first that is doubted, and return that.

    The arm ends parked and limp, unless something faults.
    """
    doubted = None
    try:
        arm.engage()
        for seat in _stops(rig):
            arm.hover(seat)
            if not looks_right(seat):
                doubted = seat
                break
        arm.park()
        arm.relax()
    except BaseException:
        arm.stop()
        raise
    return doubted


def _stops(rig: Rig) -> list[Seat]:
    """A puzzle that fails its checks is left out: it cannot be played either."""
    stops: list[Seat] = []
    if rig.hanoi and not survey_hanoi(rig, 1):
        stops += [OnPeg(peg, 0) for peg in (1, 2, 3)]
    if board := rig.board:
        stops += [
            OnSquare(corner) for corner in board.corners if not survey_board(rig, [corner], [])
        ]
    return stops


def _record_name(rig: Rig) -> str:
    return f"trial-{table_identity(rig)}"


def table_identity(rig: Rig) -> str:
    """A table is what decides where the jaws go. Ports, speeds and the panel do not."""
    rates = {"speed", "acceleration"}
    geometry = rig.model_dump_json(
        exclude_defaults=True,
        include={"arm": True, "hanoi": True, "board": True, "device": {"kind", "servos"}},
        exclude={"arm": {"joints": {"__all__": rates}, "jaws": {"speed"}}},
    )
    return hashlib.sha256(geometry.encode()).hexdigest()[:16]
