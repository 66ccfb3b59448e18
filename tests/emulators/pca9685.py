"""A PCA9685's registers, on an I2C bus that the real smbus2 reaches through its ioctl calls."""

import errno
import os
import tempfile
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from smbus2 import smbus2

MODE1, MODE2, LED0, LAST_LED, ALL_LED, PRE_SCALE = 0x00, 0x01, 0x06, 0x45, 0xFA, 0xFE
RESTART, AI, SLEEP = 0x80, 0x20, 0x10
INVRT, OCH, OUTDRV = 0x10, 0x08, 0x04
FULL = 0x10


class Pca9685:
    """`changed` is called whenever the outputs may have."""

    def __init__(self, oscillator_mhz, changed):
        self.oscillator_mhz, self.changed = oscillator_mhz, changed
        self.oe_high = False
        self.writes = 0
        self._power_up()

    def brown_out(self):
        self._power_up()
        self.changed()

    def set_oe(self, high):
        self.oe_high = high
        self.changed()

    @property
    def count(self):
        """Microseconds for one of a frame's 4096 counts."""
        return (self.registers[PRE_SCALE] + 1) / self.oscillator_mhz

    def widths(self):
        """Microseconds high in each frame, for each channel; NaN where it stays low."""
        counts = np.array([_high_counts(*channel) for channel in self._latched], dtype=float)
        if self.registers[MODE2] & INVRT:
            counts = 4096 - counts
        if self.oe_high or self.registers[MODE1] & SLEEP or not self.registers[MODE2] & OUTDRV:
            counts[:] = 0
        return np.where(counts > 0, counts * self.count, np.nan)

    def read(self, register):
        return 0 if ALL_LED <= register < PRE_SCALE else self.registers[register]

    def write(self, register, values):
        """One transfer, up to and including its STOP."""
        self.writes += 1
        for value in values:
            self._store(register, value)
            if self.registers[MODE1] & AI:
                register = 0 if register in (LAST_LED, PRE_SCALE) else register + 1
        if not self.registers[MODE2] & OCH:
            for channel in range(16):
                self._latch(channel)
        self.changed()

    def _store(self, register, value):
        if LAST_LED < register < ALL_LED or register > PRE_SCALE:
            raise OSError(errno.EREMOTEIO, "Remote I/O error")
        if register == PRE_SCALE:
            if self.registers[MODE1] & SLEEP:
                self.registers[PRE_SCALE] = max(value, 3)
        elif register >= ALL_LED:
            for channel in range(16):
                self._store(LED0 + 4 * channel + register - ALL_LED, value)
        elif register >= LED0:
            channel, byte = divmod(register - LED0, 4)
            self.registers[register] = value & (0x1F if byte % 2 else 0xFF)
            self._loaded[channel].add(byte)
            if self.registers[MODE2] & OCH and len(self._loaded[channel]) == 4:
                self._latch(channel)
        else:
            self.registers[register] = value & ~RESTART if register == MODE1 else value

    def _latch(self, channel):
        self._latched[channel] = self.registers[LED0 + 4 * channel :][:4]
        self._loaded[channel].clear()

    def _power_up(self):
        self.registers = bytearray(256)
        self.registers[: LAST_LED + 1] = [0x11, 0x04, 0xE2, 0xE4, 0xE8, 0xE0, *[0, 0, 0, FULL] * 16]
        self.registers[PRE_SCALE] = 0x1E
        self._latched = [(0, 0, 0, FULL)] * 16
        self._loaded = [set() for _ in range(16)]


def _high_counts(on_low, on_high, off_low, off_high):
    if off_high & FULL:
        return 0
    return 4096 if on_high & FULL else ((off_high - on_high) * 256 + off_low - on_low) % 4096


class I2cBus:
    def __init__(self, number, chips):
        self.path, self.chips = f"/dev/i2c-{number}", chips
        self.open_error = self.error = None
        """An errno for opening the bus, and one for every transfer."""
        self.break_after = lambda values: None
        """How many bytes of a write arrive before it fails; None for all."""
        self.transfers = 0
        self._addresses = {}

    @contextmanager
    def installed(self):
        """Meanwhile smbus2 can open nothing else. A plain file stands in for the device node."""
        system = SimpleNamespace(open=self._open, close=os.close, O_RDWR=os.O_RDWR)
        with (
            tempfile.NamedTemporaryFile() as self.node,
            patch.multiple(smbus2, os=system, ioctl=self._ioctl),
        ):
            yield self

    def _open(self, path, flags):
        _fail(self.open_error if path == self.path else errno.ENOENT)
        return os.open(self.node.name, flags)

    def _ioctl(self, fd, request, argument):
        if request == smbus2.I2C_SLAVE:
            self._addresses[fd] = argument
        elif request == smbus2.I2C_SMBUS:
            self.transfers += 1
            chip = self.chips.get(self._addresses[fd])
            _fail(self.error if chip else errno.EREMOTEIO)
            self._transfer(chip, argument)
        elif request != smbus2.I2C_FUNCS:
            raise NotImplementedError(request)

    def _transfer(self, chip, message):
        kind, data = (message.read_write, message.size), message.data.contents
        if kind == (smbus2.I2C_SMBUS_READ, smbus2.I2C_SMBUS_BYTE_DATA):
            data.byte = chip.read(message.command)
        elif kind == (smbus2.I2C_SMBUS_WRITE, smbus2.I2C_SMBUS_I2C_BLOCK_DATA):
            values = data.block[1 : data.block[0] + 1]
            arrived = self.break_after(values)
            chip.write(message.command, values[:arrived])
            _fail(None if arrived is None else errno.EREMOTEIO)
        else:
            raise NotImplementedError(kind)


def _fail(code):
    if code:
        raise OSError(code, os.strerror(code))
