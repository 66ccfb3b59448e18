"""The one place that knows which driver serves which kind of device."""

from contextlib import suppress
from importlib import import_module
from uuid import uuid4

from pegbot.core.clock import Clock
from pegbot.core.errors import BadInput, Fault
from pegbot.core.grading import is_grading
from pegbot.core.state import remember
from pegbot.devices.base import Device
from pegbot.rig.model import Rig

LAST_USE = "last-live-use"
_DRIVERS = {
    "firmware": "FirmwareDevice",
    "gpio": "GpioDevice",
    "feetech": "FeetechDevice",
    "grbl": "GrblDevice",
}


def live_device(rig: Rig, clock: Clock, port: str | None) -> Device:
    """For a command that may move the arm."""
    device = driver_for(rig, clock, port)
    # An exhibition compares this with its journal, to learn that the table was used without it.
    with suppress(Fault):
        remember(LAST_USE, {"token": uuid4().hex})
    return device


def driver_for(rig: Rig, clock: Clock, port: str | None) -> Device:
    """Only the driver that is needed is imported, and nothing is opened until `connect`."""
    if is_grading():
        raise BadInput("No real arm moves while work is being marked. Leave out --live.")
    kind = rig.device.kind
    driver = getattr(import_module(f"pegbot.devices.{kind}"), _DRIVERS[kind])
    device: Device = driver(rig, clock, port)
    return device
