"""A USB serial cable that can go wrong: a pty for the host, and callbacks for an emulator."""

import fcntl
import math
import os
import random
import select
import struct
import tempfile
import termios
import threading
import time
import tty
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


class Cable:
    """Faults act on frames: what the host wrote at once, or one call of `send`."""

    def __init__(self, on_bytes: Callable[[bytes], None], on_open: Callable[[], None]) -> None:
        self.received: list[tuple[float, bytes]] = []
        """What the host wrote, before any damage, and when by time.perf_counter."""
        self.damaged = 0
        self._on_bytes, self._on_open = on_bytes, on_open
        self._folder = tempfile.TemporaryDirectory(prefix="cable-")
        self._plugs = 0
        self._plugged = False
        self._lock = threading.Lock()
        self._outbox: deque[tuple[float, bytes]] = deque()
        self.damage(0)
        self.delay_replies(0)
        self.plug()

    def plug(self) -> None:
        """Each time, `port` is a new name."""
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        # A pty has no DTR. pyserial flushes its input on opening, and packet mode shows that.
        fcntl.ioctl(self._master, termios.TIOCPKT, struct.pack("i", 1))
        # A link, because a freed pty's own name may go to another test at once.
        self.port = f"{self._folder.name}/ttyACM{self._plugs}"
        Path(self.port).symlink_to(os.ttyname(self._slave))
        self._plugs += 1
        self._plugged = True
        self._thread = threading.Thread(target=self._carry, daemon=True)
        self._thread.start()

    def pull(self) -> None:
        with self._lock:
            was_plugged, self._plugged = self._plugged, False
            self._outbox.clear()
        if was_plugged:
            self._thread.join()
            Path(self.port).unlink()
            os.close(self._master)
            os.close(self._slave)

    def close(self) -> None:
        self.pull()
        self._folder.cleanup()

    def damage(self, share: float, seed: int = 0) -> None:
        """In that share of the frames, either way, flip a bit, drop a byte or drop them all."""
        self._share, self._random = share, random.Random(seed)

    def delay_replies(self, seconds: float, count: float = math.inf) -> None:
        """Hold back the next `count` replies. Later ones never overtake them."""
        self._delay, self._to_delay = seconds, count

    def send(self, frame: bytes) -> None:
        with self._lock:
            if self._plugged:
                self._post(frame, time.perf_counter())
        self._deliver()

    def _post(self, frame: bytes, now: float) -> None:
        delay = self._delay if self._to_delay > 0 else 0
        self._to_delay -= 1
        self._outbox.append((now + delay, self._spoil(frame)))

    def _deliver(self) -> None:
        with self._lock:
            while self._outbox and self._outbox[0][0] <= time.perf_counter():
                with suppress(BlockingIOError):  # nobody is reading
                    os.write(self._master, self._outbox.popleft()[1])

    def _carry(self) -> None:
        while self._plugged:
            if select.select([self._master], [], [], 0.005)[0]:
                self._collect()
            self._deliver()

    def _collect(self) -> None:
        packet = os.read(self._master, 2048)
        if packet[0] & termios.TIOCPKT_FLUSHREAD:
            self._on_open()
        elif packet[1:]:
            self.received.append((time.perf_counter(), packet[1:]))
            self._on_bytes(self._spoil(packet[1:]))

    def _spoil(self, frame: bytes) -> bytes:
        if self._random.random() >= self._share:
            return frame
        self.damaged += 1
        at = self._random.randrange(len(frame))
        flipped = bytes([frame[at] ^ 1 << self._random.randrange(8)])
        before, after = frame[:at], frame[at + 1 :]
        return self._random.choice([before + flipped + after, before + after, b""])
