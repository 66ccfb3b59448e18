"""Setting a new arm up: ids, which are all that pegbot ever stores in a servo, and zeros."""

import numpy as np

from pegbot.core.clock import Clock
from pegbot.core.errors import Fault
from pegbot.devices.feetech import faults, health, torque
from pegbot.devices.feetech import registers as reg
from pegbot.devices.feetech.bus import Bus
from pegbot.devices.feetech.calibration import UNSWEPT, WRAPPED, Calibration, jaws_travel, servos_of
from pegbot.devices.feetech.registers import COUNTS, Servo, Snapshots
from pegbot.devices.feetech.scale import COUNTS_PER_DEGREE
from pegbot.motion.trajectory import Array
from pegbot.rig.feetech import Sweep
from pegbot.rig.model import Rig

_MIDDLE = COUNTS // 2 - 1
_STORING = 0.05
"""Seconds allowed for a write to reach the EEPROM."""


class ServoChain:
    _first: Array
    _now: Array
    _low: Array
    _high: Array
    """Encoder counts with no offset, which run on past the wrap instead of jumping."""

    def __init__(self, rig: Rig, bus: Bus, clock: Clock, *, files: bool) -> None:
        self._rig, self._bus, self._clock, self._servos = rig, bus, clock, servos_of(rig)
        self._files = files
        self._answered: Snapshots = {}

    def silent(self) -> list[str]:
        self._answered = self._bus.read(reg.SETTINGS, self._servos)
        return [servo.name for servo in self._servos if servo not in self._answered]

    def silence(self) -> Fault:
        return faults.no_answer(self._bus.name, self._servos, self._answered, calibrating=True)

    def give_id(self, servo: str) -> Fault | None:
        bus, new = self._bus, next(each for each in self._servos if each.name == servo)
        if len(heard := bus.roll_call()) != 1:
            return faults.not_alone(new, len(heard))
        old = Servo(heard[0], servo)
        if not (settings := bus.read(reg.SETTINGS, [old]).get(old)):
            return faults.not_alone(new, 0)
        if (model := settings.value(reg.MODEL)) != reg.STS3215:
            return faults.wrong_model(old, model)
        if old == new:
            return None
        # Unless it is surely unlocked, the new id would answer now and be gone at power-off.
        torque.write_surely(bus, {old: {reg.LOCK: 0}}, "unlock its settings")
        bus.write({old: {reg.ID: new.id}})
        self._clock.sleep(_STORING)
        took = bool(bus.read(reg.SETTINGS, [new]))
        torque.write_surely(bus, {new if took else old: {reg.LOCK: 1}}, "lock its settings")
        return None if took else faults.write_ignored(old, f"take the id {new.id}")

    def has_zeros(self) -> bool:
        settings = self._read(reg.SETTINGS)
        try:
            found = Calibration.find(self._rig, settings, files=self._files)
        except Fault as fault:
            # Those two are a slip in the rig file, which a sweep would only hide.
            if fault.code in ("calibration_not_found", "calibration_ambiguous"):
                raise
            return False
        low, high = np.array([motor[3:] for motor in found.motors.values()]).T
        # Ranges that are all centred were lent by an earlier run, and will go with the power.
        passing = not found.lent and (low + high == 2 * _MIDDLE).all()
        return not (passing or self._short(high - low) or any(found.problems(self._rig, settings)))

    def relax(self) -> None:
        settings, seconds = self._read(reg.SETTINGS), self._rig.device.feetech.relax_seconds
        for servo, snapshot in settings.items():
            for problem in health.setup_problems(servo, snapshot):
                raise problem
        torque.fade_out(self._bus, self._clock, settings, self._read(reg.STATE), seconds)

    def begin_sweep(self) -> None:
        self._first = self._now = self._low = self._high = self._encoders()

    def watch(self) -> None:
        self._now = self._now + _shortest(self._encoders() - self._now)
        self._low, self._high = np.minimum(self._low, self._now), np.maximum(self._high, self._now)

    def unswept(self) -> list[str]:
        return self._short(self._high - self._low)

    def zeros(self) -> dict[str, Sweep]:
        """Each offset puts the middle of its joint's travel half a turn from the wrap."""
        zeros = {}
        for servo, first, low, high in zip(
            self._servos, self._first, self._low, self._high, strict=True
        ):
            joint = self._rig.arm.joints.get(servo.name)
            if joint and joint.role == "roll":  # it has no stops to find
                zero = first + joint.offset * joint.direction * COUNTS_PER_DEGREE
                low, high = zero - _MIDDLE, zero + _MIDDLE
            elif high - low > WRAPPED:
                raise faults.sweep_too_long(servo, (high - low) / COUNTS_PER_DEGREE)
            middle, half = round((low + high) / 2), round((high - low) / 2)
            zeros[servo.name] = Sweep(
                drive_mode=int(not joint and first > middle),
                homing_offset=min(middle % COUNTS - _MIDDLE, _MIDDLE),
                range_min=_MIDDLE - half,
                range_max=_MIDDLE + half,
            )
        return zeros

    def _short(self, ranges: Array) -> list[str]:
        joints = self._rig.arm.joints.values()
        needed = [-1 if j.role == "roll" else j.max - j.min - UNSWEPT for j in joints]
        short = ranges / COUNTS_PER_DEGREE <= [*needed, jaws_travel(self._rig)]
        return [servo.name for servo, is_short in zip(self._servos, short, strict=True) if is_short]

    def _encoders(self) -> Array:
        offsets = [each.value(reg.HOMING_OFFSET) for each in self._read(reg.SETTINGS).values()]
        positions = [each.value(reg.POSITION) for each in self._read(reg.STATE).values()]
        return np.array(np.add(positions, offsets), dtype=float)

    def _read(self, block: range) -> Snapshots:
        if len(found := self._bus.read(block, self._servos)) < len(self._servos):
            raise faults.no_answer(self._bus.name, self._servos, found)
        return found


def _shortest(turn: Array) -> Array:
    return (turn + COUNTS / 2) % COUNTS - COUNTS / 2
