"""Pulses as whole steps. One may move the jaws a millimetre, so the way matters."""

from itertools import product

import numpy as np

from pegbot.motion.body import Body
from pegbot.motion.kinematics import HandFrame
from pegbot.motion.servos import ServoMap
from pegbot.motion.trajectory import Array
from pegbot.rig.model import Rig

_DIP = 0.3
"""How much lower than they closed, against the plan, the jaws may be while they stay closed."""
_DIP_COST = 100


class Rounding:
    """Each servo goes up or down, whichever together bring the jaws nearest to the plan.

    Jaws that closed a little high must stay a little high, or they press their load into its seat.
    They centre a load only across the pads. Along them the errors would add up from move to move,
    so each carry makes up for the last.
    """

    def __init__(self, rig: Rig, step: float) -> None:
        self._map, self._kinematics, self._step = ServoMap(rig), Body(rig.arm).kinematics, step
        self._lowest = np.ceil([servo.min_pulse / step for servo in self._map.servos])
        self._highest = np.floor([servo.max_pulse / step for servo in self._map.servos])
        self._ups = np.array([(*up, 0) for up in product((0, 1), repeat=len(rig.arm.joints))])
        self._floor = -np.inf
        self._off_centre = 0.0
        """How far along the pads the load is from the tool point."""
        self._left_at: dict[float, float] = {}
        """How far from its place each load was let go, by the width that holds it."""

    def counts(self, widths: Array, grip: Array) -> list[list[int]]:
        """For the next motion, in which the jaws have these widths."""
        choices = np.floor(widths / self._step)[:, None] + self._ups
        choices[..., -1] = np.rint(widths[:, -1:] / self._step)
        choices = choices.clip(self._lowest, self._highest)
        planned = self._hand(widths)
        misses = self._hand(choices * self._step).point - planned.point[:, None]
        along_pads = np.cross(planned.axes[:, 0], (0, 0, 1))
        errors = np.linalg.norm(misses + self._off_centre * along_pads[:, None], axis=-1)
        best = (errors + _DIP_COST * np.maximum(self._floor - misses[..., 2], 0)).argmin(axis=1)
        miss = misses[-1, best[-1]]
        self._note_jaws(grip, float(miss[2]), float(miss @ along_pads[-1]))
        counts: list[list[int]] = choices[np.arange(len(best)), best].astype(int).tolist()
        return counts

    def _note_jaws(self, grip: Array, high: float, along: float) -> None:
        before, after = round(float(grip[0]), 2), round(float(grip[-1]), 2)
        if after < before:
            self._floor, self._off_centre = high - _DIP, self._left_at.get(after, 0) - along
        elif after > before:
            self._left_at[before] = self._off_centre + along
            self._floor, self._off_centre = -np.inf, 0

    def _hand(self, widths: Array) -> HandFrame:
        return self._kinematics.hand(self._map.pose(widths)[0])
