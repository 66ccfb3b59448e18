"""An SO-101 as LeRobot leaves it, and simple mechanics for it that act on the witness."""

import math

import numpy as np

from pegbot.core.errors import Fault
from pegbot.motion.trajectory import TICK
from pegbot.sim.kit.servo import COUNTS, Shaft, VirtualServo

CLOSED_ANGLE, CLOSED_WIDTH, WIDTH_PER_DEGREE = -11.25, 0.0, 1.35

# Made up, but as uneven as real ones. name: homing offset, range
_CALIBRATED = {
    "shoulder_pan": (-1411, 742, 3398),
    "shoulder_lift": (1187, 836, 3196),
    "elbow_flex": (-96, 905, 3133),
    "wrist_flex": (1903, 884, 3178),
    "wrist_roll": (-655, 0, 4095),
    "gripper": (1290, 2031, 3283),
}


def lerobot_calibration():
    return {
        name: {
            "id": n,
            "drive_mode": 0,
            "homing_offset": offset,
            "range_min": low,
            "range_max": high,
        }
        for n, (name, (offset, low, high)) in enumerate(_CALIBRATED.items(), 1)
    }


def so101_servos():
    """With LeRobot's gain, and the factory's cap on acceleration."""
    servos = []
    for n, (name, (offset, low, high)) in enumerate(_CALIBRATED.items(), 1):
        zero = low - CLOSED_ANGLE * COUNTS / 360 if name == "gripper" else (low + high) / 2
        stored = {"homing_offset": offset, "min_position": low, "max_position": high}
        servos.append(VirtualServo(n, (zero + offset) % COUNTS, p_gain=16, **stored))
    servos[-1].store(max_torque=500)
    servos[-1].restart()
    return servos


def jaw_width(angle):
    return CLOSED_WIDTH + (angle - CLOSED_ANGLE) * WIDTH_PER_DEGREE


def jaw_angle(width):
    return CLOSED_ANGLE + (width - CLOSED_WIDTH) / WIDTH_PER_DEGREE


class LaggingArm:
    """Each shaft closes on its goal with a lag and a top speed. A limp one stays where it is."""

    _FULL_LOAD_AT = 10.0
    _TOP_SPEED = 270.0
    _BATCH = 4

    def __init__(self, world):
        self.lag = 0.025
        self.angles = np.append(world.joints, jaw_angle(world.width))
        self.sag = np.zeros(len(self.angles))
        """Degrees by which each powered shaft settles below its goal."""
        self.blocked = set()
        """The columns of the shafts that cannot turn."""
        self.grips_to_miss = 0
        """The piece is away for this many closings of the jaws: math.inf for all."""
        self._world, self._mishap = world, None
        self._rest = self.angles[:-1].copy()
        self._speeds = self._loads = np.zeros(len(self.angles))
        self._unseen, self._unseen_for = [], 0.0
        self._width_before_miss = None
        self._piece_is_gone = False

    def take_piece(self):
        """Out of the jaws. The witness sees nothing after this."""
        self._show()
        self._piece_is_gone = True

    def pose(self):
        return np.append(self.angles[:-1], jaw_width(self.angles[-1]))

    def witness(self):
        self._note()
        self._show()
        if self._mishap:
            raise self._mishap
        return self._world

    def shafts(self):
        return list(map(Shaft, self.angles.tolist(), self._speeds.tolist(), self._loads.tolist()))

    def run(self, seconds, drives):
        goals, torques, speeds, _, _ = np.array(drives).T
        free = torques > 0
        free[list(self.blocked)] = False
        steps = math.ceil(seconds / TICK - 1e-6) or 1
        step = seconds / steps
        most = np.minimum(speeds, self._TOP_SPEED) * step
        for _ in range(steps):
            before = self.angles
            pull = (goals - self.sag - before) * -math.expm1(-step / self.lag)
            self.angles = before + free * np.clip(pull, -most, most)
            self._move_jaws(before[-1], goals[-1])
            self._speeds = (self.angles - before) / step
            if not self._speeds.round(3).any():
                break
            self._unseen_for += step
            if self._unseen_for > 0.9 * TICK:
                self._note()
            if len(self._unseen) >= self._BATCH:
                self._show()
        self._loads = np.clip((goals - self.angles) / self._FULL_LOAD_AT, -torques, torques)

    def _move_jaws(self, before, goal):
        world, away = self._world, np.abs(self.angles[:-1] - self._rest).max() > 5
        if self._width_before_miss is not None:
            if jaw_width(min(goal, self.angles[-1])) > self._width_before_miss - 0.5:
                self._width_before_miss = None
        elif self.grips_to_miss and away and not world.load and goal < before - 0.5:
            self.grips_to_miss -= 1
            self._width_before_miss = jaw_width(before)
        elif not self._piece_is_gone and self.angles[-1] < before - 1e-3:
            if not world.load:  # only the witness knows whether they are meeting a piece
                self._note()
                self._show()
            if world.load:
                self.angles[-1] = max(self.angles[-1], min(jaw_angle(world.jaw_gap), before))
        self.angles[-1] = max(self.angles[-1], CLOSED_ANGLE)

    def _note(self):
        pose = self.pose()
        # While the piece is away, the witness is shown open jaws, so that it leaves the piece be.
        pose[-1] = self._width_before_miss or pose[-1]
        self._unseen.append(pose)
        self._unseen_for = 0.0

    def _show(self):
        poses, self._unseen = np.array(self._unseen), []
        if len(poses) and not self._mishap and not self._piece_is_gone:
            try:
                for _ in self._world.play(poses[:, :-1], poses[:, -1]):
                    pass
            except Fault as mishap:
                self._mishap = mishap
