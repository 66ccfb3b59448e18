"""The firmware and its driver, on the emulated Uno."""

from collections.abc import Iterator

from benchmarks.figure import Figure
from tests.emulators.toolchain import firmware_elf, run
from tests.emulators.uno import Uno
from tests.firmware.bench_arm import engaged, pulse_errors, stop_in_a_blocked_read, time_to_notice

NANO_FLASH = 30720
RAM = 2048
STACK = 512


def figures() -> Iterator[Figure]:
    with Uno() as uno:
        error = float(abs(pulse_errors(uno)).max())
    yield "worst pulse error, six channels, busy link", f"{error:.2f} µs", "under 1 µs", error < 1

    with Uno() as uno, engaged(uno) as device:
        delay = max(stop_in_a_blocked_read(uno, device) for _ in range(10)) * 1000
    yield "stop() to the wire, worst of 10", f"{delay:.1f} ms", "under 50 ms", delay < 50

    with Uno() as uno:
        seconds = time_to_notice(uno, "link_lost", uno.cable.pull)
    yield "noticing a pulled cable", f"{seconds:.3f} s", "under 1 s", seconds < 1

    with Uno() as uno:
        seconds = time_to_notice(uno, "no_answer", lambda: uno.cable.damage(1))
    yield "noticing a link that is dead but open", f"{seconds:.3f} s", "under 1 s", seconds < 1

    code, data, zeroed = map(int, run("avr-size", firmware_elf()).splitlines()[1].split()[:3])
    flash, ram = code + data, data + zeroed
    yield "firmware flash", f"{flash} bytes", f"under {NANO_FLASH}", flash < NANO_FLASH
    yield "firmware RAM, without stack", f"{ram} bytes", f"under {RAM - STACK}", ram < RAM - STACK
