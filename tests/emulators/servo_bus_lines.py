"""Two ways to reach a ServoBus, with the same faults: over a pty, or in this process."""

import time

from tests.emulators.cable import Cable


class BusCable(Cable):
    """Needs a real clock."""

    def __init__(self, bus):
        self._bus = bus
        super().__init__(self._answer, on_open=lambda: None)

    def _answer(self, data):
        for reply in self._bus.receive(data):
            self.send(reply)


class DirectLine(BusCable):
    """Stands in for an open serial port. A wait for bytes passes on the given clock."""

    is_open = True
    _TIMEOUT = 0.004

    def __init__(self, bus, clock):
        self._clock, self._arrived = clock, b""
        super().__init__(bus)

    def plug(self):
        self.port, self._plugged = "a virtual line", True

    def pull(self):
        self._plugged = False

    def send(self, frame):
        self._post(frame, self._clock.now())

    @property
    def in_waiting(self):
        self._require_plug()
        while self._outbox and self._outbox[0][0] <= self._clock.now():
            self._arrived += self._outbox.popleft()[1]
        return len(self._arrived)

    def read(self, size):
        if self.in_waiting < size:
            self._clock.sleep(self._TIMEOUT)
        data, self._arrived = self._arrived[:size], self._arrived[size:]
        return data

    def write(self, data):
        self._require_plug()
        self.received.append((time.perf_counter(), data))
        self._answer(self._spoil(data))

    def _require_plug(self):
        if not self._plugged:
            raise OSError("The line is unplugged.")
