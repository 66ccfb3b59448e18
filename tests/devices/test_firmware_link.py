"""What goes wrong between the computer and the board."""

import shutil
from contextlib import closing

import pytest

from pegbot.core.clock import RealClock
from pegbot.devices.firmware import FirmwareDevice, wire
from tests.emulators.cable import Cable
from tests.emulators.toolchain import SKETCH
from tests.emulators.uno import Uno
from tests.firmware.bench_arm import (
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


def test_the_handshake_outlasts_three_deaf_seconds_and_junk():
    with Uno(boot_seconds=3) as uno, device_on(uno) as device:
        assert device.connect().name == f"firmware 1.0 on {uno.port}"
        assert uno.now() > 3
        assert len(uno.frames()) == 0


def test_a_board_with_another_sketch_is_told_how_to_get_ours():
    cable = Cable(lambda data: cable.send(data + b"Hello, world\r\n" * 50), lambda: None)
    with closing(cable), fault("no_firmware", "pegbot export firmware"):
        FirmwareDevice(RIG, RealClock(), cable.port).connect()


def test_firmware_of_another_protocol_version_is_named(tmp_path):
    sketch = shutil.copytree(SKETCH, tmp_path / SKETCH.name)
    header = sketch / "protocol.h"
    header.write_text(header.read_text().replace("PROTOCOL_VERSION 1", "PROTOCOL_VERSION 9"))
    with (
        Uno(sketch=sketch) as uno,
        device_on(uno) as device,
        fault("wrong_firmware", "protocol 9.*pegbot export firmware"),
    ):
        device.connect()


def test_a_second_pegbot_is_refused_and_disturbs_nothing(uno):
    with engaged(uno) as first, device_on(uno) as second:
        with fault("port_busy", "other pegbot"):
            second.connect()
        first.follow(sweep(3), ignore)
    assert measured(uno)[-1] == pytest.approx(pulses_of(sweep(3))[-1], abs=1)


def test_a_brownout_in_mid_move_loses_the_position_and_points_at_the_supply(uno):
    dipped = []
    with engaged(uno) as device:
        with fault("board_reset", "power supply"):
            device.follow(sweep(120), at_row(5, lambda: dipped.append(uno.brownout())))
        assert device.read().joints is None
        with fault("board_reset"):
            device.engage()
        device.relax()
        assert device.connect().doubt
    assert len(uno.frames(dipped[0])) == 0


def test_motion_is_exact_though_one_frame_in_ten_is_damaged(uno):
    with engaged(uno) as device:
        uno.wait(0.04)
        uno.cable.damage(0.1, seed=1)
        device.follow(sweep(120), ignore)
    assert uno.cable.damaged > 5
    assert motion(measured(uno)) == pytest.approx(pulses_of(sweep(120)), abs=1)


def test_a_pulled_cable_is_a_fault_and_the_arm_is_held(uno):
    with engaged(uno) as device, fault("link_lost", "USB cable"):
        device.follow(sweep(120), at_row(5, uno.cable.pull))
    uno.wait(0.8)
    assert holds_still(uno, uno.now())
    assert len(motion(measured(uno))) < 100


def test_a_link_that_goes_dead_without_closing_is_a_fault(uno):
    with engaged(uno) as device, fault("no_answer", "USB cable"):
        device.follow(sweep(120), at_row(5, lambda: uno.cable.damage(1)))


def test_a_cable_pulled_after_the_last_row_was_queued_is_never_an_arrival(uno):
    with engaged(uno) as device, fault("link_lost"):
        device.follow(sweep(25), at_row(1, uno.cable.pull))


def test_the_bytes_are_those_that_the_protocol_page_shows():
    page = (SKETCH.parents[1] / "docs" / "protocol.md").read_text()
    body = wire.queue_body(wire.START_MARK | wire.END_MARK, [[3008]], frames=10)
    for frame in (
        wire.STOP,
        wire.request(wire.Command.HELLO, 1, bytes([wire.VERSION])),
        wire.request(wire.Command.QUEUE, 4, body),
    ):
        assert frame.hex(" ").upper() in page
