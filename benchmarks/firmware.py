"""The firmware and its driver, on the emulated Uno."""

import threading
import time
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.figure import Figure
from pegbot.devices.firmware import FirmwareDevice
from pegbot.motion.trajectory import Trajectory
from tests.emulators.toolchain import firmware_elf, run
from tests.emulators.uno import Uno
from tests.firmware.bench_arm import at_row, engaged, fault, pulse_errors, stop_delay, sweep

NANO_FLASH = 30720
RAM = 2048
STACK = 512


def figures() -> Iterator[Figure]:
    with Uno() as uno:
        error = float(abs(pulse_errors(uno)).max())
    yield "worst pulse error, six channels, busy link", f"{error:.2f} µs", "under 1 µs", error < 1

    with Uno() as uno, engaged(uno) as device:
        delay = max(_stop_in_a_blocked_read(uno, device) for _ in range(10)) * 1000
    yield "stop() to the wire, worst of 10", f"{delay:.1f} ms", "under 50 ms", delay < 50

    with Uno() as uno:
        seconds = _time_to_notice(uno, "link_lost", uno.cable.pull)
    yield "noticing a pulled cable", f"{seconds:.3f} s", "under 1 s", seconds < 1

    with Uno() as uno:
        seconds = _time_to_notice(uno, "no_answer", lambda: uno.cable.damage(1))
    yield "noticing a link that is dead but open", f"{seconds:.3f} s", "under 1 s", seconds < 1

    code, data, zeroed = map(int, run("avr-size", firmware_elf()).splitlines()[1].split()[:3])
    flash, ram = code + data, data + zeroed
    yield "firmware flash", f"{flash} bytes", f"under {NANO_FLASH}", flash < NANO_FLASH
    yield "firmware RAM, without stack", f"{ram} bytes", f"under {RAM - STACK}", ram < RAM - STACK


def _stop_in_a_blocked_read(uno: Uno, device: FirmwareDevice) -> float:
    """Stop `follow` from a second thread while it waits for a reply. Returns the stop's delay."""
    here, asked = device.read(), []
    waiting = Trajectory(here.joints[None], np.array([here.grip])).held_for(5)
    stopper = threading.Timer(0.08, lambda: (asked.append(time.perf_counter()), device.stop()))
    with fault("stopped"):
        device.follow(
            waiting, at_row(1, lambda: (uno.cable.delay_replies(0.3, 1), stopper.start()))
        )
    stopper.join()
    device.clear()
    return stop_delay(uno, asked[0])


def _time_to_notice(uno: Uno, code: str, mishap: Callable[[], object]) -> float:
    """From a mishap in mid-motion to `follow` raising that fault."""
    happened = []
    report = at_row(5, lambda: (mishap(), happened.append(time.perf_counter())))
    with engaged(uno) as device:
        with fault(code, "USB cable"):
            device.follow(sweep(120), report)
        return time.perf_counter() - happened[0]
