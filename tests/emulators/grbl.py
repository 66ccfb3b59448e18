"""A gantry behind a pty: the model of GRBL, a serial line at 115200 baud, and a servo's jaws."""

import select
import threading
import time
from collections import deque

from pegbot.core.clock import SimulatedClock
from pegbot.motion.trajectory import TICK
from tests.emulators.cable import Cable
from tests.emulators.grbl_board import Board

# fmt: off
SETTINGS = {
    1: 255, 11: 0.05, 20: 1, 21: 1, 22: 1, 24: 300, 25: 3000, 26: 25, 27: 2,
    100: 80, 101: 80, 102: 400, 110: 6000, 111: 6000, 112: 3600,
    120: 500, 121: 500, 122: 400, 130: 300, 131: 280, 132: 92,
}
"""Those of docs/gantry.md: no more speed or acceleration than the shipped rig asks for."""
# fmt: on
_STEP = 0.002
_BYTE = 10 / 115_200
_JUNK = b"\x00\xf8\x14\x10ok\r\n\xe0<Id\xff"
_PWM_SHUT, _PWM_OPEN, _WIDEST = 9, 36, 56.0
_SERVO_SPEED = 150
_SLACK_AFTER = 0.15
"""With no signal for this long the jaws spring open, which is the worst that real ones do."""


class Gantry:
    """Give the driver `clock`. If that is simulated, the machine runs in step with its sleeps.

    Take `lock` to change `board` while it runs in real time.
    """

    def __init__(self, clock, place, settings):
        self.boot_seconds, self.reset_on_open = 0.05, True
        self.lock = threading.RLock()
        self.board = Board(self._say, settings, place, switches=(0, 0, 0))
        self.width = _WIDEST
        self.rows = []
        """X, Y, Z and the jaws' width, every 20 ms."""
        self._time, self._now = clock, clock.now()
        self._simulated = isinstance(clock, SimulatedClock)
        self.clock = _InStep(clock, self) if self._simulated else clock
        self._inbound, self._outbound = deque(), deque()
        self._boots_at, self._sampled, self._signalled = self._now, self._now, self._now

    def __enter__(self):
        self.cable = _PromptCable(self._hear, self._opened, self.lock)
        self._step(0)
        self._running = not self._simulated
        self._thread = threading.Thread(target=self._keep_time, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        self.cable.close()

    def brownout(self):
        with self.lock:
            self.board.power_off()
            self._outbound.clear()
            self._boots_at = self._now + self.boot_seconds

    def press(self, byte):
        """The board's hold, resume and reset buttons do what `!`, `~` and ctrl-x do."""
        with self.lock:
            self.board.receive(ord(byte))

    def catch_up(self):
        with self.lock:
            now = self._time.now()
            while (seconds := min(now - self._now, _STEP)) > 1e-9:
                self._now += seconds
                self._step(seconds)

    def _step(self, seconds):
        if self._boots_at is not None and self._now >= self._boots_at:
            self._boots_at = None
            self._say(_JUNK)
            self.board.power_on()
        while self._inbound and self._inbound[0][0] <= self._now:
            self.board.receive(self._inbound.popleft()[1])
        self.board.tick(seconds)
        while self._outbound and self._outbound[0][0] <= self._now:
            self.cable.send(self._outbound.popleft()[1])
        self._turn_servo(seconds)
        if self._now - self._sampled > TICK - 1e-9:
            self._sampled += TICK
            self.rows.append([*self.board.place, self.width])

    def _turn_servo(self, seconds):
        if pwm := self.board.pwm:
            self._signalled = self._now
            aim = min(max((pwm - _PWM_SHUT) / (_PWM_OPEN - _PWM_SHUT), 0), 1) * _WIDEST
        else:
            aim = _WIDEST if self._now - self._signalled > _SLACK_AFTER else self.width
        most = _SERVO_SPEED * seconds
        self.width += min(max(aim - self.width, -most), most)

    def _hear(self, data):
        for byte in data:
            free = self._inbound[-1][0] if self._inbound else 0
            self._inbound.append((max(free, self._time.now()) + _BYTE, byte))

    def _say(self, line):
        free = self._outbound[-1][0] if self._outbound else 0
        self._outbound.append((max(free, self._now) + len(line) * _BYTE, line))

    def _opened(self):
        if self.reset_on_open:
            self.brownout()

    def _keep_time(self):
        while self._running:
            self.catch_up()
            time.sleep(_STEP / 2)


class _InStep:
    def __init__(self, clock, gantry):
        self.now, self._clock, self._gantry = clock.now, clock, gantry

    def sleep(self, seconds):
        self._gantry.cable.drain()
        self._clock.sleep(seconds)
        self._gantry.catch_up()


class _PromptCable(Cable):
    """Any thread can collect what the host has written, so simulated time never outruns it."""

    def __init__(self, on_bytes, on_open, lock):
        self._draining = lock
        super().__init__(on_bytes, on_open)

    def drain(self):
        with self._draining:
            while self._plugged and select.select([self._master], [], [], 0)[0]:
                self._collect()

    def _carry(self):
        while self._plugged:
            select.select([self._master], [], [], 0.005)
            self.drain()
            self._deliver()
        with self._draining:  # the pty is about to be closed, perhaps under another thread
            pass
