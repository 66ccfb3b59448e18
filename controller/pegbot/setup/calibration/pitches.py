"""Touch each mark at several pitches of the hand, and redo what the arm's fit cannot trust."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from pegbot.core.errors import Fault
from pegbot.motion.limits import Limits
from pegbot.motion.trajectory import Array
from pegbot.rig.model import Rig
from pegbot.setup.calibration.arm_fit import Touched, fit_arm
from pegbot.setup.calibration.fit import Fit
from pegbot.setup.calibration.marks import Mark, Probe, marks_of
from pegbot.setup.calibration.person import Tell
from pegbot.setup.calibration.verdict import Again, misplaced, refusal

_LEANS = (20.0, 45.0, -20.0, -45.0)
"""From the pitch of play, best first. A positive one brings the wrist towards the base."""
_FLATTEST = -45.0
"""Any flatter, and the fingers would lie on the board."""
_PITCHES, _MOST_REDOS = 3, 3
_LARGEST_ZERO = 20.0


def pitches_for(rig: Rig, mark: Mark) -> list[float]:
    """The pitch of play, and two more that the arm can reach there. Failing those, it repeats."""
    play, probe, limits = rig.arm.hand.pitch, Probe(rig), Limits(rig)
    leaning = [play + lean for lean in _LEANS if lean < 0 or play + lean <= _FLATTEST]
    point = mark.point(rig)
    reachable = [pitch for pitch in leaning if limits.allow(probe.joints(point, pitch), 0)]
    return [play, *reachable, play, play][:_PITCHES]


def measure_arm(rig: Rig, touch: Callable[[Mark, float], Array], tell: Tell) -> Fit:
    """`touch` has a mark touched at a pitch, and gives the joints' readings."""

    def touched(mark: Mark, pitches: list[float]) -> list[Touched]:
        return [Touched(mark, pitch, touch(mark, pitch)) for pitch in pitches]

    touches = {mark: touched(mark, pitches_for(rig, mark)) for mark in marks_of(rig)}
    redone: Counter[Mark] = Counter()
    pegs_confirmed = False
    while True:
        listed = [each for own in touches.values() for each in own]
        tell(fit := fit_arm(rig, listed))
        if again := _worst_mark(fit, listed):
            [mark] = again.marks
            if redone[mark] >= _MOST_REDOS:
                raise refusal(again)
            tell(again)
            slips = [listed[n] for n, _ in fit.strays if listed[n].mark == mark]
            # After a second doubt, the touches that were kept may be the wrong ones.
            if again.why == "slipped" and not redone[mark]:
                others = [each for each in touches[mark] if each is not slips[0]]
                touches[mark] = others + touched(mark, [slips[0].pitch])
            else:
                touches[mark] = touched(mark, pitches_for(rig, mark))
            redone[mark] += 1
        elif any(point.alone for point in fit.points) and not pegs_confirmed:
            # A tip that slipped and stayed there looks the same, on any of the three.
            pegs = [mark for mark in touches if mark.feature == "peg"]
            tell(Again(pegs, "apart"))
            for peg in pegs:
                touches[peg] += touched(peg, [rig.arm.hand.pitch])
                redone[peg] = max(redone[peg], 1)
            pegs_confirmed = True
        else:
            _require_likely_zeros(fit, listed)
            return fit


def _worst_mark(fit: Fit, touches: list[Touched]) -> Again | None:
    if again := misplaced(fit):
        return again
    if not fit.strays:
        return None
    worst = max(fit.strays, key=lambda stray: stray.distance)
    mark = touches[worst.touch].mark
    is_lone = sum(touches[stray.touch].mark == mark for stray in fit.strays) == 1
    return Again([mark], "slipped" if is_lone else "astray", worst.distance)


def _require_likely_zeros(fit: Fit, touches: list[Touched]) -> None:
    joint, degrees = max(fit.arm.offsets.items(), key=lambda item: abs(item[1]))
    if abs(degrees) <= _LARGEST_ZERO:
        return
    probe = Probe(fit.rig)
    misses = [np.linalg.norm(probe.point(t.joints) - t.mark.point(fit.rig)) for t in touches]
    raise Fault(
        "bad_fit",
        f"The fit is refused: it puts the zero of {joint} {abs(degrees):.0f} degrees from the rig "
        "file's. Check that the arm and the puzzles stand as the rig file says. Then calibrate "
        "again, and sweep that joint fully to both its stops.",
        point=str(touches[int(np.argmax(misses))].mark),
        distance=round(float(max(misses)), 1),
    )
