"""Positions in plain ASCII, which any console, traceback or notebook can show."""

from collections.abc import Sequence

from pegbot.core.squares import Square, square_name
from pegbot.puzzles.board import Board


def pegs_picture(stacks: Sequence[Sequence[int]]) -> str:
    largest = max((disc for stack in stacks for disc in stack), default=1)
    width = 2 * largest + 4

    def cell(stack: Sequence[int], level: int) -> str:
        if level >= len(stack):
            return "|".center(width)
        return f"{stack[level]:=^{2 * stack[level] + 1}}".center(width)

    levels = range(max(map(len, stacks)), -1, -1)
    rows = ["".join(cell(stack, level) for stack in stacks) for level in levels]
    rows += ["-" * 3 * width, "".join(peg.center(width) for peg in "123")]
    return "\n".join(row.rstrip() for row in rows)


def board_picture(board: Board, path: Sequence[Square]) -> str:
    """Each square shows when it was visited, and N is the knight."""
    labels = {square: str(number) for number, square in enumerate(path, 1)}
    labels |= dict.fromkeys(path[-1:], "N")
    columns = range(board.columns)
    rows = [
        f"{y + 1:>2} |" + "".join(f"{labels.get((x, y), '.'):>4}" for x in columns)
        for y in reversed(range(board.rows))
    ]
    return "\n".join([*rows, "    " + "".join(f"{square_name((x, 0))[0]:>4}" for x in columns)])
