"""Look at the device, the panel and the table, going on past each problem."""

from collections.abc import Iterator

from pegbot.core.clock import RealClock
from pegbot.devices.base import Finding
from pegbot.devices.kinds import driver_for
from pegbot.devices.panel import examine_panel
from pegbot.motion.survey import survey
from pegbot.rig.model import Rig
from pegbot.setup.trial import was_tried


def examine(rig: Rig, port: str | None) -> Iterator[Finding]:
    yield from driver_for(rig, RealClock(), port).examine()
    yield from examine_panel(rig.panel)
    problems = survey(rig)
    yield from (Finding("problem", problem) for problem in problems)
    if not problems:
        yield Finding("ok", "The arm can reach and clear the table that the rig file describes.")
    if not was_tried(rig):
        yield Finding("warning", "This table has had no trial yet. The first live run makes one.")
