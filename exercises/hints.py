"""What a self-check raises when the work is not right yet."""

from collections.abc import Iterator
from contextlib import contextmanager

try:
    import pegbot
except ModuleNotFoundError:
    raise SystemExit(
        "This Python has no pegbot: activate the environment that has it, or run "
        "`python -m pip install .` in pegbot's folder.\n"
        "Ce Python n'a pas pegbot : activez l'environnement qui le contient, ou lancez "
        "`python -m pip install .` dans le dossier de pegbot."
    ) from None


class Hint(Exception):
    def __init__(self, english: str, french: str, detail: object = "") -> None:
        super().__init__(english)
        self.texts = {"en": english, "fr": french}
        self.detail = detail


@contextmanager
def if_refused(english: str, french: str) -> Iterator[None]:
    """Give this hint, above pegbot's own message, if a move breaks the rules."""
    try:
        yield
    except pegbot.IllegalMove as error:
        raise Hint(english, french, error) from None
