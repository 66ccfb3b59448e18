"""The servos' own control loops, acting on MuJoCo's joints."""

import math
from collections import deque
from collections.abc import Sequence

import mujoco
import numpy as np

from pegbot.motion.trajectory import Array
from pegbot.sim.kit.flaws import CONTROL_PERIOD, Flaws
from pegbot.sim.physics.model import BEARING_FRICTION

_SEIZED = 100.0


class Servos:
    """Each heads for its goal within its acceleration limit, with a proportional controller.

    Angles are the links' turns in radians, with a column for each servo in the bus's order.
    """

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, roles: Sequence[str], flaws: Flaws
    ) -> None:
        self._model, self._data, self._flaws = model, data, flaws
        joints = [flaws.of(role) for role in roles]
        # Every hinge of the arm comes before the pieces, so its two addresses are the same.
        self._motors = np.array([int(model.joint(role).dofadr[0]) for role in roles])
        self._is_loose = bool(joints[0].backlash)
        self._gears = self._motors + self._is_loose
        self._actuators = [model.actuator(role).id for role in roles]
        hinges = len(roles) * (3 if self._is_loose else 1)
        self._hinges, self._hinge_speeds = data.qpos[:hinges], data.qvel[:hinges]
        self._to_shafts = np.zeros((len(roles), hinges))
        self._to_shafts[range(len(roles)), self._motors] = 1
        self._to_shafts[range(len(roles)), self._gears] = 1
        self._to_actuators = np.eye(len(roles))[:, self._actuators]
        self._stiffness = np.array([flaws.motor.stiffness * joint.strength for joint in joints])
        self._dead_band = np.radians([joint.dead_band for joint in joints])
        self._friction = np.array([joint.friction - BEARING_FRICTION for joint in joints])
        self._load_friction = np.array([joint.load_friction for joint in joints])
        self._backlash = np.radians([joint.backlash for joint in joints])
        self._hidden = np.radians([joint.hidden_backlash for joint in joints])
        self._goals: deque[Array] = deque(maxlen=round(flaws.delay / CONTROL_PERIOD) + 1)
        self._gains = np.zeros((len(roles), len(roles)))
        self._setpoints, self._rates = np.zeros(len(roles)), np.zeros(len(roles))
        self._goal, self._accelerations, self._speeds = np.zeros((3, len(roles)))
        self._powered = np.zeros(len(roles), bool)

    def shafts(self) -> Array:
        return np.asarray(self._to_shafts @ self._hinges)

    def shaft_speeds(self) -> Array:
        return np.asarray(self._to_shafts @ self._hinge_speeds)

    def links(self) -> Array:
        return self.shafts() + (self._hinges[self._gears + 1] if self._is_loose else 0)

    def loads(self) -> Array:
        """Signed shares of the stall torque."""
        torques: Array = self._data.actuator_force[self._actuators]
        return torques / self._flaws.motor.stall_torque

    @property
    def are_still(self) -> bool:
        """Whether nothing would change if time passed."""
        arrived = not (self._powered * (self._goal - self._setpoints)).any()
        return arrived and bool(np.abs(self._hinge_speeds).max() < 1e-4)

    def pose(self, links: Array, slack: Array) -> None:
        """Put the links there, with each hidden backlash at a share from -0.5 to 0.5."""
        hidden = slack * self._hidden
        self._hinges[:] = self._hinge_speeds[:] = 0
        self._hinges[self._motors] = links - hidden
        if self._is_loose:
            self._hinges[self._gears + 1] = hidden

    def block(self, column: int) -> None:
        self._friction[column] = _SEIZED

    def command(
        self, goals: Array, torques: Array, speeds: Array, gains: Array, accelerations: Array
    ) -> None:
        """`torques` are shares of the stall torque, and `gains` the P registers."""
        starting = (torques > 0) & ~self._powered
        if starting.any():
            self._setpoints[starting], self._rates[starting] = self.shafts()[starting], 0
            for waiting in self._goals:
                waiting[starting] = goals[starting]
        self._goal, self._speeds, self._accelerations = goals, speeds, accelerations
        self._powered = torques > 0
        self._gains = (gains * self._stiffness)[:, None] * self._to_actuators
        most = (torques * self._flaws.motor.stall_torque) @ self._to_actuators
        self._model.actuator_forcerange[:, 0], self._model.actuator_forcerange[:, 1] = -most, most

    def update(self) -> None:
        """Once a control period: move the setpoints on, and set the gears' friction."""
        self._goals.append(self._goal.copy())
        if len(self._goals) == 1:
            self._goals.extend(self._goal.copy() for _ in range(self._goals.maxlen or 0))
        limits = self._goals[0].tolist(), self._speeds.tolist(), self._accelerations.tolist()
        states = zip(self._setpoints.tolist(), self._rates.tolist(), *limits, strict=True)
        self._setpoints, self._rates = np.array([_approach(*state) for state in states]).T
        loads = np.abs(self._data.qfrc_constraint[self._gears])
        self._model.dof_frictionloss[self._motors] = self._friction + self._load_friction * loads

    def drive(self) -> None:
        """Once a step: push each motor in proportion to its error beyond the dead band."""
        errors = self._setpoints - self._to_shafts @ self._hinges
        errors -= np.minimum(np.maximum(errors, -self._dead_band), self._dead_band)
        self._data.ctrl = errors @ self._gains


def _approach(
    setpoint: float, rate: float, goal: float, speed: float, acceleration: float
) -> tuple[float, float]:
    """One period of a trapezoidal profile that can always brake to a stop at its goal."""
    to_go, change = goal - setpoint, acceleration * CONTROL_PERIOD
    arriving = to_go / CONTROL_PERIOD
    if abs(arriving) <= min(change, speed) and abs(arriving - rate) <= change:
        return goal, arriving
    braking = math.sqrt(change**2 / 4 + 2 * acceleration * abs(to_go)) - change / 2
    wanted = math.copysign(min(braking, speed), to_go)
    rate += min(max(wanted - rate, -change), change)
    return setpoint + rate * CONTROL_PERIOD, rate
