"""How fast the solvers answer. Solvers are timed in CPU seconds, whole processes by the wall."""

import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from random import Random
from statistics import median

from benchmarks.figure import Figure
from pegbot.core.errors import NoTour
from pegbot.core.squares import Square, square_name
from pegbot.puzzles.board import Board
from pegbot.puzzles.tour import GaveUp, Order, find_tour

Case = tuple[Board, Square]


def figures() -> Iterator[Figure]:
    small = [Board(*sides) for sides in product(range(1, 13), repeat=2)]
    every_start = ((board, start) for board in small for start in board.squares)
    yield _slowest("every start up to 12x12", every_start, 0.1)
    yield _slowest("100x100", _some_starts([Board(100, 100)], random_starts=8), 1)
    thin = [
        Board(*sides)
        for narrow, long in product(range(3, 7), range(13, 101))
        for sides in ((narrow, long), (long, narrow))
    ]
    yield _slowest("3 to 6 wide, 13 to 100 long", _some_starts(thin, random_starts=1), 1)
    yield _textbook_8x8()
    for arguments in ("hanoi", f"hanoi --discs 64 --index {2**63 - 1}", "knight"):
        yield _process(arguments)


def _some_starts(boards: list[Board], random_starts: int) -> Iterator[Case]:
    chance = Random(0)
    for board in boards:
        middle = board.columns // 2, board.rows // 2
        for start in ((0, 0), middle, *chance.sample(board.squares, random_starts)):
            yield board, start


def _slowest(what: str, cases: Iterable[Case], target: float) -> Figure:
    timings, gave_up = [], 0
    for (board, start), closed in product(cases, (False, True)):
        began = time.process_time()
        try:
            with suppress(NoTour):
                # A new Board, so that making its tables is timed too.
                find_tour(Board(board.columns, board.rows), start, closed=closed)
        except GaveUp:
            gave_up += 1
        case = f"{board} from {square_name(start)}{', closed' if closed else ''}"
        timings.append((time.process_time() - began, case))
    seconds, case = max(timings)
    return (
        f"knight, {what}, open and closed: slowest of {len(timings):,}",
        f"{seconds:.3f} s ({case}); {gave_up} gave up",
        f"under {target} s",
        seconds < target and not gave_up,
    )


def _textbook_8x8() -> Figure:
    began = time.process_time()
    tour = find_tour(Board(8, 8), (0, 0), order=Order.TEXTBOOK)
    seconds = time.process_time() - began
    return (
        "knight, textbook order on 8x8",
        f"{tour.pushes:,} pushes, {tour.pops:,} pops, in {seconds:.0f} s",
        "27,241,112 pushes, 27,241,049 pops",
        (tour.pushes, tour.pops, tour.squares[-1]) == (27_241_112, 27_241_049, (3, 0)),
    )


def _process(arguments: str) -> Figure:
    command = [sys.executable, "-m", "pegbot", "solve", *arguments.split()]
    timings = []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        timings.append(time.perf_counter() - began)
    seconds = median(timings)
    what = f"`pegbot solve {arguments}` as a process: median of {len(timings)}"
    return what, f"{seconds:.2f} s", "under 0.4 s", seconds < 0.4
