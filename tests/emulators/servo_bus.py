"""The simulated servo bus, with a record of what it was told."""

from pegbot.sim.kit.bus import ServoBus


class LoggingBus(ServoBus):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.writes = []
        """(id, address, bytes) of every write that a servo took."""

    def _write(self, servo, address, data):
        self.writes.append((servo["id"], address, data))
        super()._write(servo, address, data)
