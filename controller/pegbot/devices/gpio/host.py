"""The Raspberry Pi's libraries and pins. Nothing is imported or opened until it is asked for."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from pegbot.core.errors import PegbotError
from pegbot.core.state import state_folder, unwritable
from pegbot.devices.gpio import faults


def library(name: str) -> Any:
    if sys.platform != "linux":
        raise faults.not_linux()
    try:
        return import_module(name)
    except ImportError:
        raise faults.no_library(name) from None


def pin_factory() -> Any:
    """gpiozero's choice, which is mock pins only if the environment or the program says so."""
    device = library("gpiozero").Device
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # one for each library that it tries in vain
            device.ensure_pin_factory()
    except Exception as error:
        raise faults.no_pins(error) from error
    return device.pin_factory


def is_a(kind: type, name: str) -> bool:
    """By name, since a factory's class cannot be imported without its library."""
    return any(base.__name__ == name for base in kind.__mro__)


def is_mock(factory: Any) -> bool:
    return is_a(type(factory), "MockFactory")


@contextmanager
def pin_faults(what: str) -> Iterator[None]:
    """The libraries under gpiozero have no exception class in common."""
    try:
        yield
    except PegbotError:
        raise
    except Exception as error:
        raise faults.pin_failed(what, error) from error


def close_quietly(device: Any) -> None:
    """A pin that fails on the way out must not hide the fault that ended the run."""
    with suppress(Exception):
        device.close()


@contextmanager
def sole_use(name: str, what: str) -> Iterator[None]:
    """Keep a second pegbot out. The kernel frees the lock however this process ends."""
    fcntl, path = library("fcntl"), state_folder() / f"{name}.lock"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a")
    except OSError as error:
        raise unwritable(path, error) from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            raise faults.busy(what) from None
        yield
