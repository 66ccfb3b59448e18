if __name__ == "__main__":
    raise SystemExit("Run in / Lancez dans exercises/ : python check.py 5")

import math
from collections.abc import Callable

from hints import Hint
from stop_and_go import Point, Rows, stop_and_go

import pegbot

FUNCTION = "carry"
SHARE = 0.92
REFUSALS = {
    "too_fast": (
        "A joint is asked for too much. A corner in the path needs a stop: round it off.",
        "Une articulation dépasse ses limites. Un angle vif impose un arrêt : arrondissez-le.",
    ),
    "too_close": (
        "The disc must rise 65.5 mm before it moves sideways, and come down as straight.",
        "Le disque doit monter de 65,5 mm avant de s'écarter, et redescendre à la verticale.",
    ),
}
OUT_OF_RANGE = (
    "The arm cannot take that pose. Stay lower, and get each row from kinematics.inverse.",
    "Le bras ne peut pas prendre cette pose. Montez moins haut et utilisez kinematics.inverse.",
)


def check(carry: Callable[[pegbot.Arm, Point], Rows]) -> None:
    for source, target in ((1, 3), (2, 1)):
        game = pegbot.Hanoi(1, start=source)
        game.pick(source)
        arm, goal = game.arm, game.arm.release_point(target)
        start, slow = arm.joints, (len(stop_and_go(arm, goal)) - 1) * arm.tick
        try:
            rows = list(carry(arm, goal))
            moved_already = arm.joints != start
            arm.follow(rows)
        except pegbot.Fault as fault:
            raise Hint(*REFUSALS.get(fault.code, OUT_OF_RANGE), fault) from None
        if moved_already or math.dist(arm.position, goal) > 0.2:
            raise Hint(
                "Return rows that go all the way to the goal, and do not move the arm yourself.",
                "Renvoyez des lignes qui vont jusqu'au but, sans déplacer le bras vous-même.",
            )
        game.place(target)
        if (yours := (len(rows) - 1) * arm.tick) > SHARE * slow:
            raise Hint(
                f"From peg {source} to {target} you take {yours:.2f} s, and the target is "
                f"{SHARE * slow:.2f} s. Can the swing begin while the lift is still braking?",
                f"Du piquet {source} au piquet {target}, vous mettez {yours:.2f} s pour un "
                f"objectif de {SHARE * slow:.2f} s. Et si la base pivotait plus tôt ?",
            )
