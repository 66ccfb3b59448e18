"""Pick, place and park. Every caller comes through here, so all get the same checks."""

from dataclasses import replace

import numpy as np

from pegbot.arm import senses
from pegbot.arm.drive import Drive
from pegbot.arm.events import Listener, Picked, Placed
from pegbot.core.errors import Fault, IllegalMove
from pegbot.devices.base import Device, Reading
from pegbot.motion.grasp import Grasp, fit_grasp, joints_at
from pegbot.motion.planner import Planner, Start, same_pose
from pegbot.motion.scene import obstacles
from pegbot.motion.trajectory import Array
from pegbot.rig.furniture import Solid, furniture
from pegbot.rig.model import Rig
from pegbot.rig.table import (
    KNIGHT,
    Elsewhere,
    OnPeg,
    Piece,
    Seat,
    Table,
    piece_name,
    point_of,
)


class Arm:
    def __init__(
        self,
        rig: Rig,
        device: Device,
        table: Table,
        listen: Listener,
        speed: float = 1.0,
        remembered: int = 0,
    ) -> None:
        self.table = table
        self.verified = False
        """Whether sensors confirm each grip and arrival. It is known once the arm is engaged."""
        self._rig, self._listen = rig, listen
        self.planner = Planner(rig, speed, remembered)
        self.drive = Drive(self.planner, device, self._watch)
        self.load: Grasp | None = None
        self.let_go_at: Array | None = None
        """The joints at the last place."""

    def engage(self) -> None:
        """Power the motors, and go to rest from wherever the arm is found."""
        found, rest = self.drive.read(), self.planner.kinematics.rest
        if found.joints is not None and found.grip is not None:
            try:
                self.planner.move(Start(found.joints, found.grip, self.obstacles()), rest)
            except Fault as refusal:
                raise Fault(
                    "no_way_to_rest",
                    f"The arm cannot get from where it is to its rest pose. {refusal} "
                    "Lift it clear of the table by hand, and start again.",
                ) from None
        self.drive.engage()
        self.verified = self.drive.read().measured
        self.park()

    def relax(self) -> None:
        self.drive.relax()

    def stop(self, reason: str | None = None) -> None:
        """Hold the pose. Safe from any thread, and latched until `clear`."""
        self.drive.stop(reason)

    def clear(self) -> None:
        self.drive.clear(holding=self.table.held is not None)

    def pick(self, piece: Piece) -> None:
        seat, grasp = self._seat_of(piece), fit_grasp(self._rig, piece)
        self._open_for(grasp)
        if self.drive.softness.is_soft and not self.drive.softness.has_practised:
            with self.drive.correcting():
                self.hover(seat)
            self._open_for(grasp)
        if self._try_to_grip(piece, seat, grasp) is not None:
            with self.drive.correcting():
                # A jaw may have come down on the piece, so come at it afresh.
                self.hover(seat)
                width = self._try_to_grip(piece, seat, grasp)
            if width is not None:
                self.table = self.table.with_piece(piece, Elsewhere.UNKNOWN)
                raise senses.missed_grip(width, grasp, seat)
        self._listen(Picked(piece, seat, self.table))

    def place(self, seat: Seat) -> None:
        piece = self.table.held
        if piece is None:
            raise IllegalMove(f"There is nothing in the jaws to put on {seat}. Pick a piece first.")
        grasp, around = fit_grasp(self._rig, piece), self.obstacles()
        # The piece falls the last bit, so that the arm never presses it into what is below.
        self.drive.move(self._joints_at(grasp, seat, self._rig.arm.jaws.let_go), around, grasp)
        self._require_load(reading := self.drive.read())
        senses.require_arrival(self.drive, self.planner.kinematics, reading, grasp, seat)
        self.drive.refuse_if_stopped()
        placed = self.table.with_piece(piece, seat)
        self.table, self.load = self.table.with_piece(piece, Elsewhere.UNKNOWN), None
        self.drive.set_jaws(self._opening(grasp), around, grasp)
        self.table, self.let_go_at = placed, self.drive.aim
        self._listen(Placed(piece, seat, self.table))

    def release_pose(self, seat: Seat) -> Array:
        """The joints at which `place` would let go of the piece in the jaws."""
        assert self.load
        return self._joints_at(self.load, seat, self._rig.arm.jaws.let_go)

    def hover(self, seat: Seat) -> None:
        """Centre the open jaws just above a peg's tip, or above a knight on a square."""
        self._require_empty_jaws()
        rig = self._rig
        if isinstance(seat, OnPeg) and rig.hanoi:
            grasp, seat, heights = fit_grasp(rig, 1), OnPeg(seat.peg, 0), [rig.hanoi.peg_height]
        else:
            # A hand that grips from the side must also clear a knight on a nearer square.
            grasp = fit_grasp(rig, KNIGHT)
            heights = [grasp.bite + extra for extra in (0, 10, 20, 40)]
        self._open_for(grasp)
        centred = replace(grasp, across=self.drive.width / 2 if grasp.across else 0.0)
        poses = [self._joints_at(centred, seat, height + rig.clearance + 1) for height in heights]
        self.drive.move(next(filter(self._has_room, poses), poses[0]), self.obstacles(), None)

    def release(self, maybe_held: Piece | None) -> None:
        """Open the jaws where they are, for a person who is ready to take what is in them."""
        if (piece := self.table.held) is not None:
            self.table, self.load = self.table.with_piece(piece, Elsewhere.UNKNOWN), None
        jaws, reading = self._rig.arm.jaws, self.drive.read()
        width = min(
            max(reading.grip or 0, self.drive.width) + jaws.squeeze + jaws.gap, jaws.max_width
        )
        load = fit_grasp(self._rig, maybe_held) if maybe_held else None
        self.drive.set_jaws(width, furniture(self._rig), load)

    def park(self) -> None:
        self._require_empty_jaws()
        self.drive.move(self.planner.kinematics.rest, self.obstacles(), None)
        self.drive.set_jaws(self._rig.arm.jaws.max_width, self.obstacles(), None)

    def obstacles(self) -> list[Solid]:
        return obstacles(self._rig, self.table)

    def _try_to_grip(self, piece: Piece, seat: Seat, grasp: Grasp) -> float | None:
        """After a miss the jaws are open again, and the result is how far they had closed."""
        self.drive.move(self._joints_at(grasp, seat), self.obstacles(), None)
        seated, lifted = self.table, self.table.with_piece(piece, Elsewhere.IN_JAWS)
        around = obstacles(self._rig, lifted)
        # Until the jaws have closed on it, nobody knows whether they have the piece.
        self.table = seated.with_piece(piece, Elsewhere.UNKNOWN)
        self.drive.set_jaws(grasp.closed_width, around, grasp)
        if not senses.has_missed(reading := self.drive.read(), grasp):
            self.table, self.load = lifted, grasp
            return None
        self.drive.set_jaws(self._opening(grasp), around, grasp)
        self.table = seated
        return reading.grip

    def _opening(self, grasp: Grasp) -> float:
        return grasp.wide_width if self.drive.softness.is_soft else grasp.open_width

    def _open_for(self, grasp: Grasp) -> None:
        # Away from rest the last piece is still between the jaws, so they may only open further.
        at_rest = same_pose(self.drive.aim, self.planner.kinematics.rest)
        if at_rest or self.drive.width < self._opening(grasp):
            self.drive.set_jaws(self._opening(grasp), self.obstacles(), None)

    def _has_room(self, joints: Array) -> bool:
        try:
            self.planner.require_room(Start(joints, self.drive.width, self.obstacles()))
        except Fault:
            return False
        return True

    def _seat_of(self, piece: Piece) -> Seat:
        self._require_empty_jaws()
        seat = self.table.places.get(piece, Elsewhere.UNKNOWN)
        if isinstance(seat, Elsewhere):
            raise IllegalMove(f"It is not known where {piece_name(piece)} is. Set the table again.")
        if isinstance(seat, OnPeg) and (top := self.table.stack(seat.peg)[-1]) != piece:
            raise IllegalMove(f"Disc {piece} is under disc {top} on {seat}. Move that one first.")
        return seat

    def _require_empty_jaws(self) -> None:
        if (held := self.table.held) is not None:
            raise IllegalMove(f"The jaws are holding {piece_name(held)}. Place it first.")

    def _joints_at(self, grasp: Grasp, seat: Seat, above: float = 0) -> Array:
        x, y, z = point_of(self._rig, seat)
        return joints_at(self.planner.body, grasp, np.array([x, y, z + above]))

    def _watch(self, reading: Reading) -> None:
        self._listen(reading)
        self._require_load(reading)

    def _require_load(self, reading: Reading) -> None:
        grasp, piece = self.load, self.table.held
        if grasp and piece is not None and senses.is_empty(reading, grasp):
            self.table, self.load = self.table.with_piece(piece, Elsewhere.UNKNOWN), None
            self.stop()
            raise senses.piece_lost(reading.grip or 0, grasp)
