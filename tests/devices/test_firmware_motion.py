"""Engaging, following and relaxing, judged by the pulses on the emulated Uno's pins."""

import time

import numpy as np
import pytest

from pegbot.motion.trajectory import TICK, Trajectory
from tests.firmware.bench_arm import (
    OPEN,
    REST,
    RIG,
    at_row,
    device_on,
    engaged,
    fault,
    holds_still,
    measured,
    motion,
    pulses_of,
    sweep,
)
from tests.support import ignore


def with_servos(**changes):
    servos = {n: s.model_copy(update=changes.get(n)) for n, s in RIG.device.servos.items()}
    return RIG.model_copy(update={"device": RIG.device.model_copy(update={"servos": servos})})


def test_there_is_no_pulse_before_engaging_and_the_first_is_the_rest_pose(uno):
    with device_on(uno) as device:
        connection = device.connect()
        assert (connection.feedback, connection.powered, connection.doubt) == (False, False, None)
        assert device.read().joints is None
        with fault("not_engaged"):
            device.follow(sweep(5), ignore)
        uno.wait(0.1)
        assert len(uno.frames()) == 0
        device.engage()
        uno.wait(0.06)
        assert abs(measured(uno) - pulses_of(sweep(0))).max() < 1
        reading = device.read()
        assert (list(reading.joints), reading.grip, reading.measured) == (list(REST), OPEN, False)


@pytest.mark.parametrize("rows", [1, 25, 90])
def test_follow_returns_only_when_every_row_has_been_pulsed(uno, rows):
    trajectory, readings = sweep(rows), []
    with engaged(uno) as device:
        uno.wait(0.04)
        device.follow(trajectory, readings.append)
        assert motion(measured(uno)) == pytest.approx(pulses_of(trajectory), abs=1)
        assert device.read().joints == pytest.approx(trajectory.joints[-1])
    assert np.array([reading.joints for reading in readings]) == pytest.approx(
        trajectory.joints[1:]
    )
    assert np.diff([reading.time for reading in readings]) == pytest.approx(TICK)


def test_a_row_is_not_reported_before_the_board_plays_it(uno):
    seen = []
    with engaged(uno) as device:
        uno.wait(0.04)
        device.follow(sweep(30), lambda _: seen.append(len(motion(measured(uno))) - 1))
    # The row being reported may be the one on its way out.
    assert all(pulsed >= row - 1 for row, pulsed in enumerate(seen, 1))
    assert seen[0] < 30


def test_servos_may_be_on_any_channels_in_any_order(uno):
    rig = with_servos(base={"channel": 5}, elbow={"channel": 4}, grip={"channel": 0})
    with engaged(uno, rig) as device:
        uno.wait(0.04)
        device.follow(sweep(10), ignore)
    assert motion(measured(uno, rig=rig)) == pytest.approx(pulses_of(sweep(10)), abs=1)
    uno.reset_on_open = False
    with device_on(uno, rig) as next_run:
        assert next_run.connect().powered
        assert next_run.read().joints == pytest.approx(sweep(10).joints[-1], abs=0.05)


def test_a_slow_report_and_a_late_host_leave_no_mark_on_the_motion(uno):
    trajectory, late = sweep(90), at_row(10, lambda: time.sleep(0.3))
    with engaged(uno) as device:
        uno.wait(0.04)
        device.follow(trajectory, lambda reading: (late(reading), time.sleep(1.5 * TICK)))
    assert motion(measured(uno)) == pytest.approx(pulses_of(trajectory), abs=1)


def test_a_host_that_freezes_finds_the_arm_held_by_the_watchdog(uno):
    with engaged(uno) as device:
        with fault("watchdog", "heard nothing"):
            device.follow(sweep(120), at_row(10, lambda: uno.wait(1)))
        assert holds_still(uno, uno.now() - 0.1)


def test_an_error_in_report_stops_the_arm(uno):
    with engaged(uno) as device:
        with pytest.raises(ZeroDivisionError):
            device.follow(sweep(120), at_row(5, lambda: 1 / 0))
        device.read()
        assert holds_still(uno, uno.now())
        with fault("stopped"):
            device.follow(sweep(5), ignore)


@pytest.mark.parametrize(
    ("code", "base"),
    [
        ("wrong_start", [1, 1.1]),
        ("servo_speed", [0, 0.1, 5]),
        ("servo_range", np.arange(60.0)),
        ("servo_range", [0, np.nan]),
    ],
)
def test_a_motion_that_cannot_be_played_whole_is_not_begun(uno, code, base):
    joints = REST + np.outer(base, [1, 0, 0])
    with engaged(uno) as device:
        with fault(code, "base servo"):
            device.follow(Trajectory(joints, np.full(len(base), OPEN)), ignore)
        assert holds_still(uno, 0)


def test_a_rest_pose_outside_a_servos_range_gets_no_pulse(uno):
    with device_on(uno, with_servos(shoulder={"zero": -20})) as device:
        device.connect()
        with fault("servo_range", "shoulder.zero"):
            device.engage()
    assert len(uno.frames()) == 0


def test_an_arm_still_held_under_other_settings_is_not_taken_over(uno):
    with engaged(uno):
        uno.reset_on_open = False
    with device_on(uno, with_servos(base={"zero": 5})) as device:
        device.connect()
        with fault("other_rig"):
            device.engage()
        assert holds_still(uno, 0)


def test_relaxing_in_the_rest_pose_leaves_no_doubt(uno):
    out = sweep(10)
    with engaged(uno) as device:
        device.follow(out, ignore)
        device.follow(Trajectory(out.joints[::-1], out.grip[::-1]), ignore)
        device.relax()
        relaxed = uno.now()
        assert device.connect().doubt is None
    assert len(uno.frames(relaxed + TICK)) == 0


@pytest.mark.parametrize("ending", ["relax", "power cut"])
def test_after_going_limp_away_from_rest_there_is_no_pulse_until_a_person_confirms(uno, ending):
    with engaged(uno) as device:
        device.follow(sweep(10), ignore)
        device.relax() if ending == "relax" else uno.brownout()
    limp = uno.now() + TICK
    with device_on(uno) as device:
        for _ in range(2):
            assert "away from the rest pose" in device.connect().doubt
            with fault("pose_lost"):
                device.engage()
        assert len(uno.frames(limp)) == 0
        device.clear()
        device.engage()
        uno.wait(0.06)
    assert abs(measured(uno, limp) - pulses_of(sweep(0))).max() < 1
