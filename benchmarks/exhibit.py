"""Days of exhibition on a simulated clock, and kills at random moments."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.process import run_pegbot
from tests.exhibit.kills import kill_many_times
from tests.exhibit.support import SMALL


def figures() -> Iterator[Figure]:
    peaks = []
    for hours in (8, 80):
        result, seconds, megabytes = run_pegbot("exhibit", "--soak", str(hours))
        peaks.append(megabytes)
        yield (
            f"a soak of {hours} hours",
            f"{result['games']:,} games, {result['moves']:,} moves, {result['faults']} faults; "
            f"{megabytes:.0f} MB; a journal of {result['journal_bytes'] / 1e6:.1f} MB; "
            f"in {seconds / 60:.0f} minutes",
            "no faults, memory flat, journal bounded",
            not result["faults"] and megabytes < peaks[0] * 1.1 and result["journal_bytes"] < 3e6,
        )
    yield _kills()


def _kills() -> Figure:
    with tempfile.TemporaryDirectory() as folder:
        # Short games, so that kills also land between them.
        rig = Path(folder, "small.yaml")
        rig.write_text(f"format: 1\nextends: so101\n{SMALL}")
        tally = kill_many_times(rig, Path(folder), kills=200, seed=0)
    return (
        "200 kills",
        f"{tally.resumed} resumed and {tally.asked} asked, over {tally.moves:,} moves; "
        f"{len(tally.wrongs)} wrong {tally.wrongs[:1] or ''}",
        "none wrong",
        not tally.wrongs,
    )
