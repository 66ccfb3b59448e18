if __name__ == "__main__":
    raise SystemExit("Run in / Lancez dans exercises/ : python check.py 2")

from collections.abc import Callable, Iterator
from itertools import product

from hints import Hint

FUNCTION = "search"
Square = tuple[int, int]
Search = Callable[[int, int, Square], Iterator[tuple[str, Square]]]
PUSHES = {3: 14, 4: 2_222, 5: 14_008}
"""From a1 on each square board, as `pegbot solve knight --order textbook` counts them."""


def check(search: Search) -> None:
    for side, expected in PUSHES.items():
        path, pushes = replay(search, side)
        if 0 < len(path) < side * side:
            raise Hint(
                f"On {side}x{side} the search ends with the path {path}, which is neither full "
                "nor empty. At a dead end, pop both stacks, yield that pop and carry on.",
                f"Sur {side}x{side}, la recherche s'arrête avec le parcours {path}, ni complet "
                "ni vide. Dans une impasse, dépilez les deux piles, produisez ce pop et continuez.",
            )
        if pushes != expected:
            raise wrong_count(side, pushes)


def replay(search: Search, side: int) -> tuple[list[Square], int]:
    path, pushes = [(0, 0)], 0
    untried = [free_jumps(side, path)]
    for action, square in search(side, side, (0, 0)):
        if len(path) == side * side:
            raise Hint(
                f"On {side}x{side} the search goes on after a tour. Stop at the first full path.",
                f"Sur {side}x{side}, la recherche doit s'arrêter au premier parcours complet.",
            )
        if action == "pop" and path[-1:] == [square] and not untried[-1]:
            del path[-1], untried[-1]
        elif action == "push" and path and square in untried[-1]:
            untried[-1].remove(square)
            path.append(square)
            untried.append(free_jumps(side, path))
            pushes += 1
        else:
            english, french = diagnose(side, action, square, path, untried)
            raise Hint(
                f"On {side}x{side}, at push {pushes} of {PUSHES[side]}, the path is {path} and "
                f"{(action, square)} cannot come next. {english}",
                f"Sur {side}x{side}, à l'empilement {pushes} sur {PUSHES[side]}, le parcours est "
                f"{path} et {(action, square)} est impossible. {french}",
            )
        if pushes > PUSHES[side]:
            raise wrong_count(side, f"{pushes}+")
    return path, pushes


def free_jumps(side: int, path: list[Square]) -> list[Square]:
    (x, y), board = path[-1], product(range(side), repeat=2)
    return [(u, v) for u, v in board if abs((u - x) * (v - y)) == 2 and (u, v) not in path]


def diagnose(
    side: int, action: str, square: Square, path: list[Square], untried: list[list[Square]]
) -> tuple[str, str]:
    if action == "pop" and path[-1:] == [square]:
        return (
            f"{untried[-1][0]} is still to try from there. When you pop path, pop untried too.",
            f"Il reste à essayer {untried[-1][0]}. Quand vous dépilez path, dépilez aussi untried.",
        )
    if action == "pop":
        return (
            "A pop yields the square that leaves the path, and both stacks keep one height.",
            "Un pop indique la case retirée, et les deux piles gardent la même hauteur.",
        )
    if action == "push" and any(square in left for left in untried) and not free_jumps(side, path):
        return (
            'A pop was not yielded. Yield ("pop", square) for each square that leaves the path.',
            'Il manque un pop. Produisez ("pop", case) pour chaque case qui sort du parcours.',
        )
    return (
        'Yield "pop", or "push" with a candidate taken off its stack, so that it is tried once.',
        'Produisez "pop", ou "push" avec un candidat retiré de sa pile : il ne sert qu\'une fois.',
    )


def wrong_count(side: int, pushes: int | str) -> Hint:
    return Hint(
        f"On {side}x{side} there should be {PUSHES[side]} pushes, and you make {pushes}. "
        "Keep the order of JUMPS, and take each candidate off the top of its stack.",
        f"Sur {side}x{side}, il faut {PUSHES[side]} empilements, et vous en faites {pushes}. "
        "Gardez l'ordre de JUMPS, et retirez chaque candidat du sommet de sa pile.",
    )
