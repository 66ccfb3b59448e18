"""Files that pegbot keeps: written whole, and read strictly."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any


def write_atomically(path: Path, text: str) -> None:
    """A power cut leaves either the old file or the new one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":
        # The new name is only safe once its folder has reached the disk too.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def read_json(path: Path) -> Any:
    """Raises a ValueError that says what is wrong with the file."""
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"it is damaged at line {error.lineno} ({error.msg})") from None
    except (UnicodeError, RecursionError):
        raise ValueError("it is not JSON text") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f'it is damaged, and gives "{key}" twice')
    return dict(pairs)
