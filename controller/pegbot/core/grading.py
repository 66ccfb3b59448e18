"""Under `pegbot grade`, what a script plays goes to a file, and no device is ever opened."""

import itertools
import json
import os
from pathlib import Path

VARIABLE = "PEGBOT_GRADING"
_games = itertools.count(1)


def is_grading() -> bool:
    return bool(os.environ.get(VARIABLE))


def begin(puzzle: str, **layout: int) -> int:
    """The number for this game's moves to carry, since a script may have several going."""
    game = next(_games)
    note({"game": game, "puzzle": puzzle, **layout})
    return game


def note(entry: dict[str, object]) -> None:
    """The file is closed each time, so that a script killed for its time loses nothing."""
    if is_grading():
        with Path(os.environ[VARIABLE]).open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")
