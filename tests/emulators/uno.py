"""An Arduino Uno that runs the real firmware build under simavr, behind a pty."""

import queue
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from pegbot.motion.trajectory import TICK, Array
from tests.emulators.cable import Cable
from tests.emulators.toolchain import SKETCH, firmware_elf, simavr_harness

CHANNELS = 6
_HERTZ = 16e6
_END = 0xC0
_JUNK = b"\x00\xf8\x14\x10\xc0\x81\xdb\xc0boot\r\n\xdb"


@dataclass(frozen=True)
class Frames:
    """What was measured on the pins: a row for each 20 ms frame that had a pulse."""

    times: Array
    """Emulated seconds at each frame's first rising edge."""
    widths: Array
    """Microseconds, a column a channel. NaN is no pulse."""

    def __len__(self) -> int:
        return len(self.times)


class Uno:
    """Faults of the link are on `cable`. The board keeps its power when that is pulled.

    `boot_seconds` is how long a reset leaves it deaf.
    """

    def __init__(self, *, boot_seconds: float = 0.04, sketch: Path = SKETCH) -> None:
        self.boot_seconds = boot_seconds
        self.reset_on_open = True
        self._command = [simavr_harness(), firmware_elf(sketch).with_suffix(".bin")]
        self._pulses: list[tuple[int, float, float]] = []
        self._times: queue.Queue[float] = queue.Queue()
        self._asking = threading.Lock()

    def __enter__(self) -> Self:
        # In a session of its own, so that Ctrl-C for the program under test spares the board.
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self.cable = Cable(lambda data: self._tell("d", *data), self._opened)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        self.wait(0.002)
        return self

    def __exit__(self, *_: object) -> None:
        self.cable.close()
        self._process.kill()
        self._listener.join()
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)

    @property
    def port(self) -> str:
        return self.cable.port

    def now(self) -> float:
        """Emulated seconds. All that was asked of the board before has taken effect."""
        with self._asking:
            self._tell("?", 0)
            return self._times.get(timeout=20)

    def wait(self, seconds: float) -> None:
        """Let that much emulated time pass."""
        end = self.now() + seconds
        while self.now() < end:
            time.sleep(0.005)

    def press_stop(self) -> float:
        """Like the next three, returns the emulated time by which it had happened."""
        return self._do("s", 1)

    def release_stop(self) -> float:
        return self._do("s", 0)

    def blip_stop(self) -> float:
        """Open the stop input for 2 µs."""
        return self._do("b", 2)

    def brownout(self) -> float:
        return self._do("r", round(self.boot_seconds / TICK))

    def frames(self, since: float = 0) -> Frames:
        now = self.now()
        times: list[float] = []
        rows: list[Array] = []
        previous = CHANNELS
        for channel, rise, width in self._pulses[:]:
            if channel <= previous or rise - times[-1] > TICK:
                times.append(rise)
                rows.append(np.full(CHANNELS, np.nan))
            rows[-1][channel], previous = width, channel
        under_way = times and now - times[-1] < TICK
        if under_way and (len(rows) == 1 or np.isnan(rows[-1]).sum() > np.isnan(rows[-2]).sum()):
            del times[-1], rows[-1]
        wanted = np.array(times) >= since
        return Frames(np.array(times)[wanted], np.reshape(rows, (-1, CHANNELS))[wanted])

    def _do(self, command: str, value: int) -> float:
        self._tell(command, value)
        return self.now()

    def _tell(self, command: str, *values: int) -> None:
        self._process.stdin.write(b"".join(bytes([ord(command), value]) for value in values))
        self._process.stdin.flush()

    def _opened(self) -> None:
        if self.reset_on_open:
            self._tell("r", round(self.boot_seconds / TICK))

    def _listen(self) -> None:
        reply = bytearray()
        for line in self._process.stdout:
            match line.split():
                case [b"tx", byte]:
                    reply.append(int(byte))
                    if len(reply) > 1 and reply[-1] == _END:
                        self.cable.send(bytes(reply))
                        reply.clear()
                case [b"pulse", channel, rise, width]:
                    measured = int(channel), int(rise) / _HERTZ, int(width) / _HERTZ * 1e6
                    self._pulses.append(measured)
                case [b"now", cycle]:
                    self._times.put(int(cycle) / _HERTZ)
                case [b"booted"]:
                    reply.clear()
                    self.cable.send(_JUNK)
