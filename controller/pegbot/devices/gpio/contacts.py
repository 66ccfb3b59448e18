"""The panel's inputs. Each is a contact from a pin to ground, against the pin's pull-up."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

from pegbot.core.errors import Fault
from pegbot.devices.gpio.host import close_quietly, library, pin_faults

_STEADY_POLLS = 3
INPUTS = {
    "stop": "stop button",
    "guard": "guard",
    "start": "start button",
    "pause": "pause button",
}
_OPENED = {
    "stop": "The stop button was pressed, or its wire to GPIO{} came loose.",
    "guard": "The guard was opened, or its wire to GPIO{} came loose.",
}
OPEN = {
    "stop": "The stop input is open. Release the stop button, or check its wire to GPIO{}.",
    "guard": "The guard is open. Close it, or check its wire to GPIO{}.",
}


class Opening(NamedTuple):
    input: str
    """Its key in OPEN."""
    reason: str


class Contact:
    def __init__(self, name: str, number: int) -> None:
        self.name, self.number = name, number
        self.what = f"GPIO{number} for the {INPUTS[name]}"

    def __enter__(self) -> Self:
        with pin_faults(self.what):
            self._input = library("gpiozero").InputDevice(self.number, pull_up=True)
        self.pin = self._input.pin
        return self

    def __exit__(self, *_: object) -> None:
        close_quietly(self._input)

    def is_closed(self) -> bool:
        with pin_faults(self.what):
            return not self.pin.state


class StopInput:
    """Normally closed. Opening stops, however briefly; so does a pin that cannot be read."""

    def __init__(self, contact: Contact, on_stop: Callable[[Opening], None]) -> None:
        self._contact, self._on_stop = contact, on_stop
        self._reason = _OPENED[contact.name].format(contact.number)
        self._told = False

    def __enter__(self) -> Self:
        # The pin's own callback: gpiozero's Button drops an edge if the level is back by then.
        with pin_faults(self._contact.what):
            self._contact.pin.bounce = None
            self._contact.pin.edges = "rising"
            self._contact.pin.when_changed = self._opened
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Exception):
            self._contact.pin.when_changed = None

    def blocked(self) -> str | None:
        contact = self._contact
        try:
            return None if contact.is_closed() else OPEN[contact.name].format(contact.number)
        except Fault as fault:
            return str(fault)

    def poll(self) -> None:
        try:
            reason = None if self._contact.is_closed() else self._reason
        except Fault as fault:
            reason = str(fault)
        told, self._told = self._told, reason is not None
        if reason and not told:
            self._on_stop(Opening(self._contact.name, reason))

    def _opened(self, _ticks: object, _level: object) -> None:
        self._told = True
        self._on_stop(Opening(self._contact.name, self._reason))


class Button:
    """Normally open. A press is a steady release and then a steady closure, so noise is none."""

    def __init__(self, contact: Contact) -> None:
        self._contact = contact
        self._down = contact.is_closed()
        self._recent = deque([self._down], maxlen=_STEADY_POLLS)
        self._presses = self._taken = 0

    def poll(self) -> None:
        with suppress(Fault):  # the stop inputs must go on being polled
            self._recent.append(self._contact.is_closed())
        if self._down not in self._recent:
            self._down = not self._down
            self._presses += self._down

    def take_press(self) -> bool:
        taken, self._taken = self._taken, self._presses
        return taken != self._taken
