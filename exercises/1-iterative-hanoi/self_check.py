if __name__ == "__main__":
    raise SystemExit("Run in / Lancez dans exercises/ : python check.py 1")

from collections.abc import Callable, Iterator
from itertools import islice

from hints import Hint

import pegbot

FUNCTION = "moves"
Move = tuple[int, int]
PEGS = [(1, 2), (1, 3), (2, 3)]
"""The two that each row of the sheet's table joins."""


def check(moves: Callable[[int], Iterator[Move]]) -> None:
    if not isinstance(moves(1), Iterator):
        raise Hint(
            "moves must be a generator: yield each move, in place of print or return.",
            "moves doit être un générateur : utilisez yield à la place de print ou de return.",
        )
    for discs in range(1, 6):
        fewest = 2**discs - 1
        with pegbot.Hanoi(discs) as game:
            for move in islice(moves(discs), fewest):
                play(game, discs, move)
        if not game.solved:
            check_rows(discs, game.moves)
        if not game.solved or list(islice(moves(discs), fewest, fewest + 1)):
            raise Hint(
                f"moves({discs}) must move the whole tower and stop after k = {fewest - 1}. "
                "Does k run from 0 to 2**discs - 2?",
                f"moves({discs}) doit déplacer toute la tour et s'arrêter après k = {fewest - 1}. "
                "k va-t-il bien de 0 à 2**discs - 2 ?",
                game,
            )
    try:
        next(moves(5000))
    except RecursionError:
        raise Hint(
            "The moves are right, but 5000 discs overflow the call stack. Use a loop over k.",
            "Les mouvements sont justes, mais avec 5000 disques la pile d'appels déborde. "
            "Remplacez la récursivité par une boucle sur k.",
        ) from None


def play(game: pegbot.Hanoi, discs: int, move: Move) -> None:
    k = len(game.moves)
    english, french = naming(discs, k, move)
    try:
        game.play([move])
    except pegbot.BadInput:
        raise Hint(
            f"{english} Yield a pair of pegs, which are numbered 1, 2 and 3.",
            f"{french} Produisez un couple de piquets, qui sont numérotés 1, 2 et 3.",
        ) from None
    except pegbot.IllegalMove as error:
        check_rows(discs, [*game.moves, move])
        raise Hint(
            f"{english} Work out U[{k}] by hand: should it go the other way?",
            f"{french} Calculez U[{k}] à la main : faut-il le jouer dans l'autre sens ?",
            # pegbot counts moves from 1, and the sheet from 0.
            str(error).removeprefix(f"Move {k + 1}: "),
        ) from None


def check_rows(discs: int, played: list[Move]) -> None:
    for k, move in enumerate(played):
        a, b = PEGS[k % 3]
        if set(move) != {a, b}:
            english, french = naming(discs, k, move)
            raise Hint(
                f"{english} As k mod 3 = {k % 3}, it must be between pegs {a} and {b}.",
                f"{french} Comme k mod 3 = {k % 3}, il doit relier les piquets {a} et {b}.",
            )


def naming(discs: int, k: int, move: Move) -> tuple[str, str]:
    return (
        f"In moves({discs}), the move for k = {k} is {move!r}.",
        f"Dans moves({discs}), le mouvement k = {k} est {move!r}.",
    )
