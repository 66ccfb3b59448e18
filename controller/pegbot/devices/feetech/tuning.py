"""Setting the servos' gain and acceleration for one run."""

from pegbot.devices.feetech import registers as reg
from pegbot.devices.feetech import torque
from pegbot.devices.feetech.bus import Bus
from pegbot.devices.feetech.registers import Snapshots


def tune(bus: Bus, settings: Snapshots, gain: int) -> None:
    # A write to an unlocked servo would outlast the power, and replace LeRobot's setting.
    torque.write_surely(bus, {servo: {reg.LOCK: 1} for servo in settings}, "lock its settings")
    gains = {s: {reg.P_GAIN: gain} for s, now in settings.items() if now.value(reg.P_GAIN) != gain}
    torque.write_surely(bus, gains, "take its gain", block=reg.SETTINGS)
    caps = {
        servo: {reg.MAX_ACCELERATION: 254}
        for servo, now in bus.read(reg.FACTORY, list(settings)).items()
        if 0 < now.value(reg.MAX_ACCELERATION) < 254
    }
    torque.write_surely(bus, caps, "take its acceleration", block=reg.FACTORY)
