"""Wording that several layers share."""

from enum import StrEnum


class Language(StrEnum):
    EN = "en"
    FR = "fr"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
