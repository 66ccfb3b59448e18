"""Fit an articulated arm's joint zeros together with the puzzles' poses.

This is kinematic calibration by maximum a posteriori least squares. A touch gives joint readings
q on a mark, and the fit minimises

    sum over touches of |probe(q + zeros) - mark(poses)|^2 / noise^2  +  sum of (value / spread)^2

The second sum is the prior. It settles what touches cannot, such as whether the base joint or the
whole table is turned.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares  # type: ignore[import-untyped]

from pegbot.motion.trajectory import Array
from pegbot.rig.calibration import ArmCorrection
from pegbot.rig.model import Rig
from pegbot.setup.calibration.fit import Fit, Point, Stray
from pegbot.setup.calibration.marks import Mark, Probe

Mask = NDArray[np.bool_]

_ROLES = ("base", "shoulder", "elbow", "wrist")
"""The roll is left out: 5 degrees of it move the probe by less than a touch errs."""
# The priors' standard deviations, in degrees and millimetres.
_ZERO, _SHIFT, _TURN, _LOOSE_PEG = 6.0, 8.0, 4.0, 10.0
_FILED_HEIGHT, _OTHER_HEIGHT = 1.0, 10.0
_OTHER_HEIGHT_COST = 4.0
"""-2 ln of its odds against the rig file's heights."""
_USUAL_NOISE, _LEAST_NOISE, _MOST_NOISE = 1.0, 0.3, 2.0
_GROSS = 10.0
"""A touch this far from a robust fit is left out before the finer test."""
_SLIP, _LEAST_SLIP = 3.8, 4.0
"""A stray is this many standard deviations out, and at least this many millimetres."""
_CORNER_SLIP = 5.0
"""Touches of a corner that agree with each other must be further out, since no board is exact."""


class Touched(NamedTuple):
    mark: Mark
    pitch: float
    """The one that was asked for. The fit takes the true one from the joints."""
    joints: Array


class _Solution(NamedTuple):
    values: Array
    misses: Array
    """A row for each touch, whether or not it was used."""
    leftover: Array
    """I - H, where H is the hat matrix: what the fit leaves of an error in the touches used."""
    cost: float
    """-2 ln of the evidence, by Laplace's approximation. Idle freedoms count against it."""


def fit_arm(rig: Rig, touches: Sequence[Touched]) -> Fit:
    """Touches that the others contradict are left out, and listed as strays."""
    model = _Model(rig, touches)
    # Every peg is loose at first, so that one that stands apart is not taken for three slips.
    loosest = model.spreads(model.pegs, _OTHER_HEIGHT)
    used = np.ones(len(touches), dtype=bool)
    rough = model.solve(loosest, used, _USUAL_NOISE, np.zeros(len(loosest)), robust=True)
    used = np.linalg.norm(rough.misses, axis=1) < _GROSS
    while True:
        best = model.solve(loosest, used, _USUAL_NOISE, rough.values)
        noise = _noise(best, used)
        if (slipped := _slipped(model, best, used)) is None:
            loose, best = _likeliest(model, used, noise, best.values)
            if (slipped := _slipped(model, best, used)) is None:
                break
        used &= ~slipped

    shifts = model.places(best.values) - model.filed
    points = []
    for n, mark in enumerate(model.marks):
        own = model.touched == n
        agreeing = own & used
        residual = best.misses[agreeing if agreeing.any() else own].mean(axis=0)
        points.append(Point(mark, int(agreeing.sum()), shifts[n] + residual, residual, n in loose))
    puzzles = [[peg for peg in model.pegs if peg not in loose], model.corners]
    places = [group for group in puzzles if group] + [[peg] for peg in loose]
    strays = [Stray(int(n), float(np.linalg.norm(best.misses[n]))) for n in np.flatnonzero(~used)]
    zeros = (best.values[: len(_ROLES)].round(3) + 0.0).tolist()
    arm = ArmCorrection(offsets=dict(zip(model.names, zeros, strict=True)))
    return Fit(points, places, places, noise, rig, arm, tuple(strays))


def _likeliest(
    model: "_Model", used: Mask, noise: float, start: Array
) -> tuple[list[int], _Solution]:
    """Which pegs stand apart, if any, and the fit that allows for it."""
    pegs, options = model.pegs, []
    looses = [[], *([peg] for peg in pegs), pegs] if pegs else [[]]
    for loose, height in product(looses, (_FILED_HEIGHT, _OTHER_HEIGHT)):
        solution = model.solve(model.spreads(loose, height), used, noise, start)
        cost = solution.cost + (_OTHER_HEIGHT_COST if height == _OTHER_HEIGHT else 0)
        options.append((cost, loose, solution))
    return min(options, key=lambda option: option[0])[1:]


def _noise(solution: _Solution, used: Mask, squares: float = 0, freedoms: int = 0) -> float:
    """Of a touch in each axis, if so much of the sum of squares is put down to something else."""
    left = max((solution.misses[used] ** 2).sum() - squares, 0)
    return max(math.sqrt(left / max(np.trace(solution.leftover) - freedoms, 1)), _LEAST_NOISE)


def _slipped(model: "_Model", solution: _Solution, used: Mask) -> Mask | None:
    """The touch, or the corner's touches, that the rest contradict most: a mean-shift test."""
    suspects = [(np.arange(len(used)) == n, _LEAST_SLIP) for n in np.flatnonzero(used)]
    suspects += [(used & (model.touched == corner), _CORNER_SLIP) for corner in model.corners]
    worst, most = None, 0.0
    for suspect, least in suspects:
        if not suspect.any():
            continue
        rows, pull = np.kron(suspect[used], np.eye(3)), solution.misses[suspect].sum(axis=0)
        slip = np.linalg.solve(rows @ solution.leftover @ rows.T, pull)
        gain = float(pull @ slip)  # the fall in the sum of squares if they are left out
        noise = np.clip(_noise(solution, used, gain, 3), _USUAL_NOISE, _MOST_NOISE)
        if gain > max(most, (_SLIP * noise) ** 2) and np.linalg.norm(slip) > least:
            worst, most = suspect, gain
    return worst


class _Model:
    """Its values: the zeros; x, y, z and turn of each puzzle; and x, y and z of each mark.

    A spread of 0 holds a value at 0. `places` and `misses` take one row of values or many.
    """

    def __init__(self, rig: Rig, touches: Sequence[Touched]) -> None:
        self.marks = list(dict.fromkeys(touch.mark for touch in touches))
        self.touched = np.array([self.marks.index(touch.mark) for touch in touches])
        self.filed = np.array([mark.point(rig) for mark in self.marks])
        self.pegs = [n for n, mark in enumerate(self.marks) if mark.feature == "peg"]
        self.corners = [n for n in range(len(self.marks)) if n not in self.pegs]
        self._puzzle = np.array([int(n in self.corners) for n in range(len(self.marks))])
        centres = [self.filed[self._puzzle == puzzle].mean(axis=0) for puzzle in self._puzzle]
        self._spokes = self.filed - centres
        joints = rig.arm.joints
        self.names = [name for role in _ROLES for name in joints if joints[name].role == role]
        # Adding to a joint's offset turns its link as a change of this sign in its reading would.
        self._as_readings = np.array(
            [[joints[name].direction * (name == each) for each in joints] for name in self.names]
        )
        self._readings = np.array([touch.joints for touch in touches])
        self._probe = Probe(rig)

    def spreads(self, loose: list[int], height: float) -> Array:
        marks = [_LOOSE_PEG * (n in loose) for n in range(len(self.marks))]
        pose = [_SHIFT, _SHIFT, height, _TURN]
        return np.array([*[_ZERO] * len(_ROLES), *pose, *pose, *np.repeat(marks, 3)])

    def places(self, values: Array) -> Array:
        _, poses, own = np.split(values, [len(_ROLES), len(_ROLES) + 8], axis=-1)
        poses = poses.reshape(*values.shape[:-1], 2, 4)[..., self._puzzle, :]
        turn, (x, y, _) = np.radians(poses[..., 3]), self._spokes.T
        cos, sin = np.cos(turn), np.sin(turn)
        swing = np.stack([x * cos - y * sin - x, x * sin + y * cos - y, 0 * turn], axis=-1)
        places: Array = self.filed + swing + poses[..., :3] + own.reshape(swing.shape)
        return places

    def misses(self, values: Array) -> Array:
        joints = self._readings + (values[..., : len(_ROLES)] @ self._as_readings)[..., None, :]
        return self._probe.point(joints) - self.places(values)[..., self.touched, :]

    def solve(
        self, spreads: Array, used: Mask, noise: float, start: Array, *, robust: bool = False
    ) -> _Solution:
        # The unknowns are the free values, each in units of its spread.
        free = spreads > 0
        scale = np.diag(spreads)[free]

        def residuals(unknowns: Array) -> Array:
            misses = self.misses(unknowns @ scale)[..., used, :] / noise
            if robust:
                # Cauchy's loss on each touch as a whole. scipy's would soften the prior too.
                squares = (misses**2).sum(axis=-1, keepdims=True) / _SLIP**2 + 1e-12
                misses = misses * np.sqrt(np.log1p(squares) / squares)
            return np.concatenate([misses.reshape(*unknowns.shape[:-1], -1), unknowns], axis=-1)

        def jacobian(unknowns: Array) -> Array:
            # All the finite differences at once, which is ten times as quick as scipy's own.
            rows = residuals(unknowns + 1e-6 * np.eye(len(unknowns) + 1, len(unknowns)))
            slopes: Array = (rows[:-1] - rows[-1]).T / 1e-6
            return slopes

        found = least_squares(residuals, start[free] / spreads[free], jacobian, ftol=1e-5)
        information = found.jac.T @ found.jac
        slopes = found.jac[: 3 * used.sum()]
        leftover = np.eye(len(slopes)) - slopes @ np.linalg.solve(information, slopes.T)
        values, cost = found.x @ scale, 2 * found.cost + np.linalg.slogdet(information)[1]
        return _Solution(values, self.misses(values), leftover, float(cost))
