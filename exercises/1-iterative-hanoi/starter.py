"""The Tower of Hanoi without recursion. / Les tours de Hanoï sans récursivité."""

from collections.abc import Iterator

import pegbot


def moves(discs: int) -> Iterator[tuple[int, int]]:
    for k in range(2**discs - 1):
        source, target = [(1, 2), (3, 1), (2, 3)][k % 3]
        # TODO: some moves go the other way. / Certains mouvements vont dans l'autre sens.
        yield source, target


if __name__ == "__main__":
    print(pegbot.Hanoi(3).play(moves(3)))
