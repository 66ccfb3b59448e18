"""Everything that can be learnt about the servos by reading them."""

from collections.abc import Iterator

import numpy as np

from pegbot.core.errors import Fault
from pegbot.devices.base import Finding
from pegbot.devices.feetech import faults, health, travel
from pegbot.devices.feetech import registers as reg
from pegbot.devices.feetech.bus import Bus
from pegbot.devices.feetech.calibration import UNSWEPT, Calibration, servos_of
from pegbot.devices.feetech.registers import Servo, Snapshot, Snapshots
from pegbot.devices.feetech.scale import COUNTS_PER_DEGREE
from pegbot.rig.model import Rig


def checkup(rig: Rig, bus: Bus, *, files: bool) -> Iterator[Finding]:
    servos = servos_of(rig)
    yield Finding("ok", f"Opened {bus.name}.")
    settings = bus.read(reg.SETTINGS, servos)
    states = bus.read(reg.STATE, list(settings)) if settings else {}
    if len(states) < len(servos):
        yield Finding("problem", str(faults.no_answer(bus.name, servos, states)))
    for servo, state in states.items():
        yield from _servo(rig, servo, settings[servo], state)
    if states:
        yield from _calibration(rig, {servo: settings[servo] for servo in states}, states, files)


def _servo(rig: Rig, servo: Servo, settings: Snapshot, state: Snapshot) -> Iterator[Finding]:
    limits, celsius = rig.device.feetech, state.value(reg.TEMPERATURE)
    problems = [
        *health.setup_problems(servo, settings),
        *health.ailments(limits, servo, settings, state),
    ]
    yield from (Finding("problem", str(problem)) for problem in problems)
    if limits.hot_temperature <= celsius < limits.critical_temperature:
        advice = f"Let it cool to {limits.cool_temperature} °C."
        yield Finding("warning", f"{servo} is at {celsius} °C. {advice}")
    elif not problems:
        load = abs(state.value(reg.LOAD)) / 10
        torque = f"holding with {load:g} % load" if health.is_powered(state) else "torque off"
        yield Finding("ok", f"{servo}: {state.value(reg.VOLTAGE) / 10} V, {celsius} °C, {torque}.")


def _calibration(
    rig: Rig, settings: Snapshots, states: Snapshots, files: bool
) -> Iterator[Finding]:
    try:
        calibration = Calibration.find(rig, settings, files=files)
    except Fault as fault:
        yield Finding("problem", str(fault))
        return
    problems = list(calibration.problems(rig, settings))
    if not problems and list(settings) == servos_of(rig):
        yield Finding("ok", f"The calibration comes from {calibration.source}.")
        positions = np.array([state.value(reg.POSITION) for state in states.values()], dtype=float)
        for column, (servo, motor) in enumerate(calibration.motors.items()):
            # As it will read once it has been lent its offset.
            if shift := settings[servo].value(reg.HOMING_OFFSET) - motor.homing_offset:
                positions[column] = (positions[column] + shift) % reg.COUNTS
        problems += travel.misplaced(list(settings), calibration.scale(rig, settings), positions)
        for (servo, motor), joint in zip(
            calibration.motors.items(), rig.arm.joints.values(), strict=False
        ):
            swept = (motor.range_max - motor.range_min) / COUNTS_PER_DEGREE
            if swept < joint.max - joint.min - UNSWEPT:
                short = faults.range_too_short(
                    servo, swept, joint.max - joint.min, calibration.source
                )
                yield Finding("warning", str(short))
    yield from (Finding("problem", str(problem)) for problem in problems)
