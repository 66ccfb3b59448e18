"""The wall clock, which only opening hours and the daily budget may use."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import get_args

from pegbot.rig.exhibit import Day, Hours

_KEEPERS = (Path("/dev/rtc0"), Path("/run/systemd/timesync/synchronized"))
_STEP_BACK = 120


def has_timekeeper() -> bool:
    """A Raspberry Pi with no battery clock and no network starts at the time it last shut down."""
    return sys.platform != "linux" or any(path.exists() for path in _KEEPERS)


def clock_warning(hours: Hours | None) -> str | None:
    if not hours or has_timekeeper():
        return None
    return (
        "The opening hours are not applied until this computer's clock is set from the network. "
        "Without a network, fit a battery clock."
    )


@dataclass(frozen=True)
class Calendar:
    wall: Callable[[], float] = time.time
    kept: Callable[[], bool] = has_timekeeper

    def now(self, latest_seen: float) -> datetime | None:
        """None if the clock cannot be trusted."""
        seconds = self.wall()
        trusted = seconds >= latest_seen - _STEP_BACK and self.kept()
        return datetime.fromtimestamp(seconds) if trusted else None


def is_open(hours: Hours, now: datetime) -> bool:
    """Hours that pass midnight belong to the day on which they begin."""
    at = now.strftime("%H:%M")
    if hours.open < hours.close:
        within, began = hours.open <= at < hours.close, now
    else:
        within, began = not hours.close <= at < hours.open, now - timedelta(days=at < hours.close)
    return within and get_args(Day)[began.weekday()] not in hours.closed_on
