"""How late the paced loop wakes for its setpoints."""

import sys

import numpy as np

from benchmarks.figure import Figure
from pegbot.core.clock import RealClock
from pegbot.devices.paced import paced_rows


class TimingClock(RealClock):
    """Notes how late each sleep of `paced_rows` ends, and ignores every other."""

    def __init__(self) -> None:
        self.lateness: list[float] = []

    def sleep(self, seconds: float) -> None:
        due = self.now() + seconds
        super().sleep(seconds)
        if sys._getframe(1).f_code is paced_rows.__code__:
            self.lateness.append(self.now() - due)


def lateness_figure(what: str, lateness: list[float]) -> Figure:
    if not lateness:
        raise RuntimeError(f"No setpoint was timed ({what}): paced_rows must call sleep itself.")
    late = np.percentile(lateness, 99) * 1000
    measured = f"99 % under {late:.1f} ms, worst {max(lateness) * 1000:.1f} ms"
    return f"lateness of {len(lateness):,} setpoints, {what}", measured, "under 5 ms", late < 5
