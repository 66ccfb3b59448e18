if __name__ == "__main__":
    raise SystemExit("Run in / Lancez dans exercises/ : python check.py 4")

import math
from collections.abc import Callable
from itertools import product

from hints import Hint

import pegbot

FUNCTION = "inverse"
TOLERANCE = 0.1


def check(inverse: Callable[[float, float, float], tuple[float, float, float]]) -> None:
    kinematics = pegbot.Kinematics("eezybot")
    for pose in product((20, 0, -25), (60, 85, 110), (-125, -100)):
        point = kinematics.forward(pose)
        joints = inverse(*point)
        reached = kinematics.forward(joints)
        if math.dist(point, reached) > TOLERANCE or joints[2] > 0:
            detail = f"inverse{brief(point)} = {brief(joints)}\nforward -> {brief(reached)}"
            raise Hint(*diagnose(joints, pose), detail)
    try:
        inverse(600, 0, 100)
    except ValueError:
        return
    raise Hint(
        "(600, 0, 100) is out of reach: raise ValueError when the cosine is not within -1 to 1.",
        "(600, 0, 100) est hors de portée : levez ValueError si le cosinus sort de [-1, 1].",
    )


def diagnose(joints: tuple[float, ...], right: tuple[float, ...]) -> tuple[str, str]:
    if max(map(abs, joints)) < 2 * math.pi:
        return "These look like radians. Return degrees.", "Renvoyez des degrés, pas des radians."
    if abs(joints[0] - right[0]) > 0.01:
        return (
            "The base is wrong. Seen from above, it points at (x, y): atan2 takes y first.",
            "L'angle de la base est faux. Vue de dessus, elle vise (x, y) : utilisez atan2(y, x).",
        )
    if joints[2] > 0:
        return (
            "The elbow is down. Of the two angles with that cosine, take the negative one.",
            "Le coude est en bas. Des deux angles qui ont ce cosinus, prenez le négatif.",
        )
    if abs(joints[2] - right[2]) > 0.01:
        return (
            "The base is right, but not the elbow. Take off the hand's length and the shoulder's "
            "height, then use the law of cosines. A straight arm has an elbow of 0.",
            "La base est juste, mais pas le coude. Retranchez la longueur de la main et la hauteur "
            "de l'épaule, puis appliquez le théorème d'Al-Kashi. Bras tendu, le coude vaut 0.",
        )
    return (
        "Only the shoulder is wrong. Aim it at the wrist, then raise it by the triangle's angle.",
        "Seule l'épaule est fausse. Visez le poignet, puis ajoutez l'angle du triangle à l'épaule.",
    )


def brief(values: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(round(value, 1) for value in values)
