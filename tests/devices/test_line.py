"""The one path by which a stop reaches any serial device."""

import pytest

from pegbot.core.errors import Fault
from pegbot.devices.line import Line


class Port:
    port, is_open, in_waiting = "COM3", True, 0

    def __init__(self):
        self.written, self.in_mid_write = [], lambda: None

    def write(self, data):
        interruption, self.in_mid_write = self.in_mid_write, lambda: None
        interruption()
        self.written.append(data)


def fail_with(error):
    def fail():
        raise error

    return fail


@pytest.fixture
def port():
    return Port()


@pytest.fixture
def line(port):
    return Line(port, lambda name: Fault("link_lost", name))


def test_a_stop_from_a_signal_handler_follows_the_write_that_it_interrupted(port, line):
    port.in_mid_write = lambda: line.write_urgently(lambda: b"stop")
    line.write(b"move")
    assert port.written == [b"move", b"stop"]


def test_a_stop_goes_out_even_if_the_write_that_it_waited_for_is_refused(port, line):
    def stopped_meanwhile():
        line.write_urgently(lambda: b"stop")
        raise Fault("stopped", "")

    with pytest.raises(Fault):
        line.write(b"move", unless=stopped_meanwhile)
    assert port.written == [b"stop"]


@pytest.mark.parametrize("error", [OSError(), TypeError()])
def test_a_port_that_closes_under_a_call_is_a_lost_link_but_a_stop_never_raises(port, line, error):
    port.is_open, port.in_mid_write = False, fail_with(error)
    line.write_urgently(lambda: b"stop")
    port.in_mid_write = fail_with(error)
    with pytest.raises(Fault, match="COM3"):
        line.write(b"move")
    assert port.written == []


def test_a_bug_is_not_taken_for_a_lost_link(port, line):
    port.in_mid_write = fail_with(TypeError())
    with pytest.raises(TypeError):
        line.write(b"move")
