"""The simulated servo bus, with a record of what it was told."""

from pegbot.sim.kit.bus import SYNC_READ, ServoBus


class LoggingBus(ServoBus):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.writes = []
        """(id, address, bytes) of every write that a servo took."""
        self.garbles_groups = False
        """Every reply to a sync-read arrives with a wrong checksum."""

    def _obey(self, target, instruction, body):
        garbled = self.garbles_groups and instruction == SYNC_READ
        for reply in super()._obey(target, instruction, body):
            yield reply[:-1] + bytes([reply[-1] ^ 0x55]) if garbled else reply

    def _write(self, servo, address, data):
        self.writes.append((servo["id"], address, data))
        super()._write(servo, address, data)
