if __name__ == "__main__":
    raise SystemExit("Run in / Lancez dans exercises/ : python check.py 3")

from collections.abc import Callable
from itertools import product

from hints import Hint, if_refused

import pegbot

FUNCTION = "tour"
Square = tuple[int, int]
JUMPS = [(2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)]


def check(tour: Callable[[int, int, Square], list[Square]]) -> None:
    for columns, rows, start in ((5, 5, (2, 2)), (6, 5, (0, 0)), (8, 8, (0, 0))):
        board = f"{columns}x{rows}"
        with if_refused(
            f"The path on {board} breaks the rules. Choose only among the candidates.",
            f"Sur {board}, le parcours enfreint les règles. Ne choisissez que parmi les candidats.",
        ):
            game = pegbot.Knight(columns, rows, start=start).play(tour(columns, rows, start))
        free = set(product(range(columns), range(rows))) - {start}
        for here, chosen in zip(game.path, game.path[1:], strict=False):
            exits = {square: len(near(square, free)) for square in near(here, free)}
            if exits and exits[chosen] > min(exits.values()):
                raise Hint(
                    f"On {board} you go from {here} to {chosen}. The free squares onward from "
                    f"each candidate number {exits}: take the one with the fewest.",
                    f"Sur {board}, vous allez de {here} à {chosen}. Voici le nombre d'issues de "
                    f"chaque candidat : {exits}. Prenez celui qui en a le moins.",
                )
            if exits and chosen != (first := min(exits, key=lambda square: exits[square])):
                raise Hint(
                    f"On {board} you go from {here} to {chosen}, which ties with {first}. "
                    "In a tie, take the first in the order of JUMPS.",
                    f"Sur {board}, vous allez de {here} à {chosen}, à égalité avec {first}. "
                    "En cas d'égalité, prenez le premier candidat dans l'ordre de JUMPS.",
                )
            free.discard(chosen)
        if not game.solved:
            raise Hint(
                f"On {board} the path stops short. Go on while there is a candidate.",
                f"Sur {board}, le parcours s'arrête trop tôt. Continuez tant qu'il reste un "
                "candidat.",
                game,
            )


def near(square: Square, free: set[Square]) -> list[Square]:
    return [to for dx, dy in JUMPS if (to := (square[0] + dx, square[1] + dy)) in free]
