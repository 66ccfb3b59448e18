"""The Device that sends the servos a goal each tick, and measures what they do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from pegbot.core.clock import Clock
from pegbot.core.errors import Fault, Stopped
from pegbot.devices.base import Connection, Finding, NotConnected, NotEngaged, Reading, Report
from pegbot.devices.feetech import faults, health, torque, travel
from pegbot.devices.feetech import registers as reg
from pegbot.devices.feetech.bus import BAUD, READ_TIMEOUT, Bus, Writes
from pegbot.devices.feetech.calibration import Calibration, servos_of
from pegbot.devices.feetech.chain import ServoChain
from pegbot.devices.feetech.checkup import checkup
from pegbot.devices.feetech.lerobot import Motors
from pegbot.devices.feetech.offsets import lend_offsets
from pegbot.devices.feetech.registers import Register, Servo, Snapshots
from pegbot.devices.feetech.scale import COUNTS_PER_DEGREE, Scale
from pegbot.devices.feetech.tracking import Sample, Tracking
from pegbot.devices.feetech.tuning import tune
from pegbot.devices.line import OpenPort
from pegbot.devices.paced import paced_rows
from pegbot.devices.ports import Port
from pegbot.motion.trajectory import TICK, Array, Trajectory
from pegbot.rig.model import Rig

USB_IDS = {(0x1A86, 0x55D3)}  # CH343
_LINK_FAULTS = ("link_lost", "no_answer")
_STALE = 0.25
"""Seconds after which a stop looks first, in case the servos have lost their torque."""
_SECONDS_TO_RELAX_AT_REST = 0.2


class FeetechDevice:
    """Between calls nothing is sent, and the servos hold their last goal."""

    _settings: Snapshots
    _scale: Scale
    _sample: Sample

    def __init__(
        self,
        rig: Rig,
        clock: Clock,
        port: str | None = None,
        *,
        line: OpenPort | None = None,
        lerobot: bool = True,
    ) -> None:
        """A `line` is already open and takes the port's place. Its owner closes it.

        Without `lerobot`, none of LeRobot's files on this computer is looked at.
        """
        self._rig, self._limits, self._clock = rig, rig.device.feetech, clock
        self._servos = servos_of(rig)
        self._line, self._lerobot = line, lerobot
        self._port = Port(
            port or rig.device.port,
            usb_ids=USB_IDS,
            serial_number=rig.device.serial_number,
            what="servo bus board",
        )
        self._open_bus: Bus | None = None
        self._health = health.Health(self._limits)
        self._hold: dict[Servo, int] = {}
        """The goals that a stop sends. Only servos that are known to have torque are in it."""
        self._lent: Motors = {}
        self._engaged = self._stopped = False

    def connect(self) -> Connection:
        self._open()
        try:
            self._identify()
            states = self._measure()
        except BaseException:
            self.close()
            raise
        return Connection(
            f"{len(states)} STS3215 servos on {self._bus.name}",
            feedback=True,
            powered=any(map(health.is_powered, states.values())),
        )

    def examine(self) -> Iterator[Finding]:
        try:
            self._open()
            yield from checkup(self._rig, self._bus, files=self._lerobot)
        except Fault as fault:
            yield Finding("problem", str(fault))
        finally:
            self.close()

    @contextmanager
    def chain(self) -> Iterator[ServoChain]:
        self._open()
        try:
            yield ServoChain(self._rig, self._bus, self._clock, files=self._lerobot)
        finally:
            self.close()

    def close(self) -> None:
        bus, self._open_bus = self._open_bus, None
        self._engaged, self._hold = False, {}
        if bus and not self._line:
            bus.close()

    def read(self) -> Reading:
        if self._lent and not self._engaged:  # a limp servo may have restarted unnoticed
            lend_offsets(self._bus, self._lent, self._read_all(reg.SETTINGS))
        self._watch()
        # The next call may be a long way off, so find out now whether the heat is real.
        while self._hold and any(code == "overheated" for _, code in self._health.ailments):
            self._clock.sleep(TICK)
            self._watch()
        return self._reading()

    def engage(self) -> None:
        self._refuse_if_stopped()
        self._identify()
        states = self._measure()
        _raise_first(self._health.ailments.values())
        _raise_first(travel.misplaced(self._servos, self._scale, self._sample.positions))
        tune(self._bus, self._settings, self._limits.p_gain)
        # Enabling torque makes a servo chase its old goal, so aim it where it already is.
        goals = self._sample.positions.copy()
        if health.is_powered(states[self._servos[-1]]):
            goals[-1] = self._sample.goals[-1]  # they may be holding a piece
        goals = self._scale.goals(goals)
        torque.switch_on(self._bus, self._setpoint(goals), unless=lambda: self._stopped)
        self._refuse_if_stopped()
        self._hold = dict(zip(self._servos, map(int, goals), strict=True))
        self._engaged = True

    def relax(self) -> None:
        bus = self._bus
        self._engaged, self._hold = False, {}
        states = bus.read(reg.STATE, self._servos)
        seconds = self._limits.relax_seconds
        if len(states) == len(self._servos) and self._is_at_rest(_column(states, reg.POSITION)):
            seconds = min(seconds, _SECONDS_TO_RELAX_AT_REST)
        torque.fade_out(bus, self._clock, self._settings, states, seconds)

    def follow(self, trajectory: Trajectory, report: Report) -> None:
        self._refuse_if_stopped()
        if not self._engaged:
            raise NotEngaged
        # A goal would switch on a servo that has restarted since the last look.
        if self._clock.now() - self._sample.answered > TICK / 2:
            self._watch()
        while self._health.ailments:  # until it has either passed or lasted
            _raise_first(self._health.lasting())
            self._clock.sleep(TICK)
            self._watch()
        goals = travel.goals_of(self._servos, self._scale, trajectory)
        self._require_start(goals[0])
        tracking = Tracking(self._limits, self._servos, self._scale, goals, self._sample)
        try:
            if trajectory.seconds:
                self._play(trajectory, goals, tracking, report)
            self._refuse_if_stopped()
        except BaseException as error:
            self._insist_on_hold()
            if self._stopped and isinstance(error, Fault) and error.code in _LINK_FAULTS:
                raise Stopped(f"Stopped on request. {error}") from error
            raise

    def stop(self) -> None:
        self._stopped = True
        bus = self._open_bus
        if not bus or not self._hold:
            return
        if self._clock.now() - self._sample.answered > _STALE:
            self._forget(health.limp(bus.glance(self._servos)))
        bus.write_urgently(self._hold_here)

    def clear(self) -> None:
        self._stopped = False

    def _play(
        self, trajectory: Trajectory, goals: Array, tracking: Tracking, report: Report
    ) -> None:
        last = len(goals) - 1
        for row in paced_rows(trajectory, self._clock):
            self._aim(goals[row])
            self._track(tracking, row - 1)
            if row > 1:
                report(self._reading())
        for ticks_left in reversed(range(round(self._limits.arrival_seconds / TICK))):
            self._track(tracking, last)
            report(self._reading())
            if not (unfinished := tracking.unfinished()):
                self._keep(self._servos, goals[last])
                return
            if not ticks_left:
                raise unfinished
            self._aim(goals[last])  # the last one may have been damaged
            self._clock.sleep(TICK)

    def _aim(self, goals: Array) -> None:
        # A stop leaves the jaws' goal alone: their position would not squeeze a piece.
        self._keep(self._servos[-1:], goals[-1:])
        self._bus.write(self._setpoint(goals), unless=lambda: self._stopped)
        self._refuse_if_stopped()

    def _track(self, tracking: Tracking, row: int) -> None:
        self._watch()
        self._refuse_if_stopped()
        try:
            tracking.note(self._sample, row)
        finally:
            self._keep(self._servos[:-1], tracking.here()[:-1])
        _raise_first(self._health.lasting())

    def _keep(self, servos: list[Servo], goals: Array) -> None:
        """Change what a stop would send, unless one has been sent."""
        if not self._stopped:
            new = dict(zip(servos, map(int, goals), strict=True))
            self._hold = {servo: new.get(servo, old) for servo, old in self._hold.items()}

    def _forget(self, servos: Iterable[Servo]) -> None:
        gone = set(servos)
        self._hold = {servo: goal for servo, goal in self._hold.items() if servo not in gone}

    def _hold_here(self) -> Writes:
        return {servo: {reg.GOAL: goal} for servo, goal in self._hold.items()}

    def _insist_on_hold(self) -> None:
        """The bus is half duplex, so a stop's own packet may have collided with a reply."""
        with suppress(Fault):
            torque.write_surely(self._bus, self._hold_here(), "stop")

    def _setpoint(self, goals: Array) -> Writes:
        """Each carries the torque limit, so that the jaws never move without their cap."""
        limits = [settings.value(reg.MAX_TORQUE) for settings in self._settings.values()]
        limits[-1] = min(limits[-1], self._limits.grip_torque_percent * 10)
        return {
            servo: {reg.GOAL: int(goal), reg.GOAL_TIME: 0, reg.GOAL_SPEED: 0, reg.TORQUE_LIMIT: cap}
            for servo, goal, cap in zip(self._servos, goals, limits, strict=True)
        }

    def _watch(self) -> None:
        """Measure, and raise if the servos can no longer hold the arm."""
        states = self._measure()
        limp = health.limp(states)
        self._forget(limp)
        if self._engaged and self._lent:
            # A restart loses a lent offset, so a goal that has woken the servo means another angle.
            self._bus.write({servo: {reg.TORQUE_ENABLE: 0} for servo in limp})
        for fault in self._health.lasting() if self._hold else ():
            if fault.code == "overheated":
                self._insist_on_hold()
                self.relax()
                raise fault
        if self._engaged and limp:
            self._engaged = False
            _raise_first(f for (servo, _), f in self._health.ailments.items() if servo in limp)
            raise faults.servo_reset(limp[0], states[limp[0]].value(reg.VOLTAGE) / 10)

    def _measure(self) -> Snapshots:
        asked, states = self._clock.now(), self._read_all(reg.STATE)
        now = self._clock.now()
        self._sample = Sample(asked, now, _column(states, reg.POSITION), _column(states, reg.GOAL))
        self._health.note(now, self._settings, states)
        return states

    def _reading(self) -> Reading:
        pose = self._scale.pose(self._sample.positions)
        return Reading(
            self._sample.answered,
            pose[:-1],
            float(pose[-1]),
            measured=True,
            too_hot=self._health.too_hot,
        )

    def _read_all(self, block: range) -> Snapshots:
        found = self._bus.read(block, self._servos)
        if silent := [servo for servo in self._servos if servo not in found]:
            self._engaged = False
            self._forget(silent)  # they may come back limp
            raise faults.no_answer(self._bus.name, self._servos, found)
        return found

    def _identify(self) -> None:
        settings = self._read_all(reg.SETTINGS)
        for servo, snapshot in settings.items():
            _raise_first(health.setup_problems(servo, snapshot))
        calibration = Calibration.find(self._rig, settings, files=self._lerobot)
        _raise_first(calibration.problems(self._rig, settings))
        self._lent = calibration.motors if calibration.lent else {}
        lend_offsets(self._bus, self._lent, settings)
        self._settings, self._scale = settings, calibration.scale(self._rig, settings)

    def _require_start(self, first: Array) -> None:
        sample = self._sample
        gaps = np.minimum(np.abs(first - sample.positions), np.abs(first - sample.goals))[:-1]
        if gaps.max() > self._limits.arrival_error * COUNTS_PER_DEGREE:
            worst = int(gaps.argmax())
            found, wanted = self._scale.pose(np.array([sample.positions, first]))[:, worst]
            raise faults.wrong_start(self._servos[worst], float(found), float(wanted))

    def _is_at_rest(self, positions: Array) -> bool:
        rest = [joint.rest for joint in self._rig.arm.joints.values()]
        away = np.abs(self._scale.pose(positions)[:-1] - rest)
        return bool(away.max() <= self._limits.arrival_error)

    def _open(self) -> None:
        self.close()
        self._open_bus = Bus(self._line or self._port.open(BAUD, READ_TIMEOUT), self._clock)

    @property
    def _bus(self) -> Bus:
        if not (bus := self._open_bus):
            raise NotConnected
        return bus

    def _refuse_if_stopped(self) -> None:
        if self._stopped:
            raise Stopped


def _column(states: Snapshots, register: Register) -> Array:
    return np.array([state.value(register) for state in states.values()], dtype=float)


def _raise_first(problems: Iterable[Fault]) -> None:
    for problem in problems:
        raise problem
