"""Numbers in options, with advice for the slips that people make in them."""

import re

from typer import BadParameter


def decimal(given: str | float) -> float:
    try:
        return float(given)
    except ValueError:
        if re.fullmatch(r"\d+,\d+", str(given)):
            raise BadParameter(
                f"write decimals with a point: {str(given).replace(',', '.')}"
            ) from None
        raise BadParameter(f'"{given}" is not a number. Write it alone, with no unit.') from None


def peg(given: str) -> int:
    try:
        return int(given)
    except ValueError:
        raise BadParameter(f'"{given}" is no peg. Here the pegs are 1, 2 and 3.') from None
