"""Prove, before anything moves, that a rig can play. Each problem comes with its remedy."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations, product

import numpy as np

from pegbot.core.errors import Fault
from pegbot.core.squares import Square
from pegbot.motion.clearance import TooClose
from pegbot.motion.grasp import Grasp, fit_grasp, joints_at
from pegbot.motion.planner import Planner, Start
from pegbot.motion.reach import peg_problem, squares_problem
from pegbot.motion.scene import STUDS, obstacles, possible_towers, seated
from pegbot.motion.trajectory import Array
from pegbot.rig.furniture import Solid
from pegbot.rig.model import Rig
from pegbot.rig.table import KNIGHT, Elsewhere, OnPeg, OnSquare, Seat, Table, point_of

_PEGS = {1, 2, 3}


def survey(rig: Rig) -> list[str]:
    """The problems with any game that the rig offers."""
    problems = []
    if rig.hanoi:
        problems += survey_hanoi(rig, rig.disc_count)
    if rig.board:
        squares = rig.board.squares
        pairs = combinations(squares, 2)
        steps = [(a, b) for a, b in pairs if abs((a[0] - b[0]) * (a[1] - b[1])) == 2]
        problems += survey_board(rig, squares, steps)
    return list(dict.fromkeys(problems))


def survey_hanoi(rig: Rig, discs: int) -> list[str]:
    """Every level of every peg, for each of the smallest `discs` that can be there."""
    assert rig.hanoi
    fixed = obstacles(rig, Table({KNIGHT: Elsewhere.UNKNOWN} if rig.board else {}))
    tower = list(range(discs, 0, -1))
    check = _Survey(rig, fixed + possible_towers(rig, tower, _PEGS))
    check.problems += _misfits(rig, discs)
    grasps = {disc: grasp for disc in tower if check.fits(grasp := fit_grasp(rig, disc))}
    out_of_reach = {peg: peg_problem(check.planner, peg, grasps.values()) for peg in _PEGS}
    check.problems += filter(None, out_of_reach.values())
    pegs = [peg for peg, problem in out_of_reach.items() if not problem]
    # The jaws stay as wide as the last disc needed, which may have been the largest.
    widest = max((grasp.wide_width for grasp in grasps.values()), default=0)
    for disc, grasp in grasps.items():
        others = [other for other in tower if other != disc]
        for peg, level in product(pegs, range(discs - disc + 1)):
            seat = OnPeg(peg, level)
            scene = fixed + possible_towers(rig, others, _PEGS - {peg})
            scene += possible_towers(rig, others[:level], {peg})
            check.lower(grasp, seat, scene, rig.hanoi.peg_height - level * grasp.shape.height)
            check.let_go(grasp, seat, scene, widest)
            check.fetch(grasp, seat, [*scene, seated(rig, disc, seat)], widest)
        for a, b in combinations(pegs, 2):
            scene = fixed + possible_towers(rig, others, _PEGS - {a, b})
            check.carry(grasp, OnPeg(a, 0), OnPeg(b, 0), scene)
            scene += [seated(rig, disc, OnPeg(peg, 0)) for peg in (a, b)]
            check.cross(grasp, OnPeg(a, 0), OnPeg(b, 0), scene)
    return check.report()


def survey_board(
    rig: Rig, squares: Sequence[Square], steps: Iterable[tuple[Square, Square]]
) -> list[str]:
    """Those squares and those steps, wherever the discs may be."""
    grasp = fit_grasp(rig, KNIGHT)
    table = Table.for_knight(rig, squares[0])
    scene = obstacles(rig, table.with_piece(KNIGHT, Elsewhere.IN_JAWS))
    check = _Survey(rig, obstacles(rig, table.with_piece(KNIGHT, Elsewhere.UNKNOWN)))
    if not check.fits(grasp):
        return check.report()
    usable, out_of_reach = squares_problem(check.planner, squares, grasp)
    check.problems += filter(None, [out_of_reach])
    for seat in map(OnSquare, sorted(usable)):
        check.fetch(grasp, seat, [*scene, seated(rig, KNIGHT, seat)], grasp.wide_width)
    for seat in map(OnSquare, sorted(usable)[:1]):
        check.let_go(grasp, seat, scene, grasp.wide_width)
    for a, b in steps:
        if {a, b} <= usable:
            check.carry(grasp, OnSquare(a), OnSquare(b), scene)
    return check.report()


def _misfits(rig: Rig, discs: int) -> Iterator[str]:
    hanoi = rig.hanoi
    assert hanoi
    if (spare := round(hanoi.discs.hole - hanoi.peg_diameter, 3)) < 1:
        yield (
            f"The discs' {hanoi.discs.hole:g} mm hole is too tight on {hanoi.peg_diameter:g} mm "
            f"pegs. Widen it by {1 - spare:g} mm or more, or use thinner pegs."
        )
    if (excess := round(discs * hanoi.discs.thickness - hanoi.peg_height, 3)) > 0:
        yield (
            f"A tower of {discs} discs is {excess:g} mm taller than the pegs. "
            "Use taller pegs, or fewer or thinner discs."
        )


def _remedy(seat: Seat, obstacle: str) -> str:
    if isinstance(seat, OnSquare):
        return (
            "Use a taller knight."
            if obstacle in ("the board", "the table", STUDS)
            else "Move the board away from the pegs."
        )
    if obstacle == str(seat):
        return "Use shorter or thinner pegs, or smaller discs."
    if obstacle.endswith((str(seat), "base", "table")):
        return "Use thicker discs, or raise the pegs on a narrow base."
    if "peg" in obstacle:
        return "Move the pegs further apart, or use smaller discs."
    return "Move the pegs away from the board."


class _Survey:
    def __init__(self, rig: Rig, worst_scene: list[Solid]) -> None:
        self.planner = Planner(rig)
        self.problems = list(self._rest_problems(worst_scene))
        self._can_rest = not self.problems
        self._worst: dict[str, tuple[float, str]] = {}
        """Only the tightest passage is told for each place and remedy."""

    def report(self) -> list[str]:
        return self.problems + [self._worst[key][1] for key in sorted(self._worst)]

    def fits(self, grasp: Grasp) -> bool:
        excess = round(grasp.open_width - self.planner.rig.arm.jaws.max_width, 6)
        if excess > 0:
            self.problems.append(
                f"{grasp.name.capitalize()} is {excess:g} mm too wide for the jaws to open "
                "round it. Use a smaller one."
            )
        return excess <= 0

    def lower(self, grasp: Grasp, seat: Seat, scene: list[Solid], height: float) -> None:
        end = Start(self._joints(grasp, seat), grasp.closed_width, scene, grasp)
        with self._noting(seat, f"When {grasp.name} is lowered onto {seat}"):
            self.planner.prove_descent(end, height + self.planner.rig.clearance)

    def let_go(self, grasp: Grasp, seat: Seat, scene: list[Solid], width: float) -> None:
        start = Start(self._joints(grasp, seat), grasp.closed_width, scene, grasp)
        with self._noting(seat, f"When the jaws open round {grasp.name} on {seat}"):
            self.planner.jaws(start, width)

    def cross(self, grasp: Grasp, source: Seat, target: Seat, scene: list[Solid]) -> None:
        start = Start(self._joints(grasp, source), grasp.open_width, scene)
        with self._noting(target, f"When the empty jaws go from {source} to {target}"):
            self.planner.prove(start, self._joints(grasp, target))

    def fetch(self, grasp: Grasp, seat: Seat, scene: list[Solid], width: float) -> None:
        planner, end = self.planner, Start(self._joints(grasp, seat), width, scene)
        with self._noting(seat, f"When the arm fetches {grasp.name} from {seat}"):
            try:
                if self._can_rest:
                    planner.prove(end._replace(joints=planner.kinematics.rest), end.joints)
                    return
            except Fault:
                # What blocks the last few millimetres says more than a failed way round it.
                planner.prove_descent(end, grasp.shape.height + planner.rig.clearance)
                raise
            planner.prove_descent(end, grasp.shape.height + planner.rig.clearance)

    def carry(self, grasp: Grasp, source: Seat, target: Seat, scene: list[Solid]) -> None:
        start = Start(self._joints(grasp, source), grasp.closed_width, scene, grasp)
        with self._noting(target, f"When {grasp.name} goes from {source} to {target}"):
            self.planner.prove(start, self._joints(grasp, target))

    @contextmanager
    def _noting(self, seat: Seat, when: str) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            if isinstance(fault, TooClose):
                short, remedy = fault.short, _remedy(seat, fault.obstacle)
                text = f"{when}, {fault.finding}: {short:.1f} mm too close. {remedy}"
            else:
                short, remedy = 0.0, "Move it towards the middle of the arm's reach."
                text = f"{when}, {str(fault)[0].lower()}{str(fault)[1:]} {remedy}"
            key = f"{seat if isinstance(seat, OnPeg) else 'the board'} {remedy}"
            self._worst[key] = max(self._worst.get(key, (short, text)), (short, text))

    def _rest_problems(self, scene: list[Solid]) -> Iterator[str]:
        planner, rig = self.planner, self.planner.rig
        rest, widest = planner.kinematics.rest, rig.arm.jaws.max_width
        overshoot = planner.limits.overshoot(rest, widest)
        for name, beyond in zip(planner.limits.names, overshoot, strict=True):
            if beyond > 1e-6:
                yield (
                    f"The rest pose, with the jaws open, takes {name} {beyond:.1f} past its limit. "
                    "Change the joints' rest, or that limit."
                )
        try:
            planner.require_room(Start(rest, widest, scene))
        except TooClose as fault:
            yield (
                f"In the rest pose, {fault.finding}: {fault.short:.1f} mm too close. "
                "Move that, or change the joints' rest."
            )

    def _joints(self, grasp: Grasp, seat: Seat) -> Array:
        return joints_at(self.planner.body, grasp, np.array(point_of(self.planner.rig, seat)))
