"""Check your work on an exercise. / Vérifiez votre travail sur un exercice."""

import argparse
import io
import os
import runpy
import subprocess
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from hints import Hint

FOLDERS = {path.name[0]: path for path in sorted(Path(__file__).resolve().parent.glob("[0-9]-*"))}
PASSED = {"en": "Passed.", "fr": "Réussi."}
NOT_YET = {"en": "Not yet.", "fr": "Pas encore."}
TOO_SLOW = {"en": "Stopped at the time limit.", "fr": "Arrêté à la limite de temps."}
CRASHED = {"en": "Python ended without a verdict.", "fr": "Python s'est arrêté sans verdict."}


def check(folder: Path, file: Path) -> None:
    sys.path.insert(0, str(folder))
    self_check = runpy.run_path(str(folder / "self_check.py"))
    name = self_check["FUNCTION"]
    try:
        work = runpy.run_path(str(file))
        if not callable(work.get(name)):
            raise Hint(
                f"{file.name} must define the function {name}.",
                f"{file.name} doit définir la fonction {name}.",
            )
        self_check["check"](work[name])
    except Hint:
        raise
    except SystemExit:
        raise Hint(
            "Your code called exit() before the check was over. Take that call out.",
            "Votre code a appelé exit() avant la fin de la vérification. Retirez cet appel.",
        ) from None
    except Exception as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename == str(file)]
        raise Hint(
            "Your code raised an error, or gave a value of another form than the sheet asks for.",
            "Votre code a levé une exception, ou son résultat n'a pas la forme demandée.",
            "".join(report.format()),
        ) from None


def verdict_apart(file: Path, options: argparse.Namespace) -> str:
    """From a process of its own, so that no student's file can hold up or upset the next."""
    command = [sys.executable, __file__, options.exercise, str(file.resolve())]
    try:
        return (
            subprocess.run(
                [*command, "--brief", "--lang", options.lang],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # As under `pegbot grade`, a file that says live=True opens no device.
                env={**os.environ, "PEGBOT_GRADING": os.devnull, "PYTHONIOENCODING": "utf-8"},
                encoding="utf-8",
                errors="replace",
                timeout=options.timeout,
                check=False,
            ).stdout.strip()
            or CRASHED[options.lang]
        )
    except subprocess.TimeoutExpired:
        return TOO_SLOW[options.lang]


def check_class(files: list[Path], options: argparse.Namespace) -> int:
    width, verdicts = max(len(file.name) for file in files), set()
    for file in files:
        verdicts.add(verdict := verdict_apart(file, options))
        print(f"{file.name:{width}}  {verdict}", flush=True)
    return int(verdicts != {PASSED[options.lang]})


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercise", choices=FOLDERS)
    parser.add_argument(
        "file", nargs="?", type=Path, help="or a folder / ou un dossier (starter.py)"
    )
    parser.add_argument("--lang", choices=PASSED, default="en")
    parser.add_argument(
        "--timeout", type=int, default=30, help="s per file of a folder / par fichier (30)"
    )
    parser.add_argument("--brief", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    if options.timeout < 1:
        parser.error("--timeout: 1 s or more / 1 s ou plus")
    folder = FOLDERS[options.exercise]
    file = options.file or folder / "starter.py"
    if file.is_dir() and (files := sorted(filter(Path.is_file, file.glob("*.py")))):
        return check_class(files, options)
    if not file.is_file():
        parser.error(f"no Python file at / aucun fichier Python ici : {file}")
    try:
        with (
            Path(os.devnull).open("w", encoding="utf-8") as nowhere,
            redirect_stdout(nowhere if options.brief else sys.stdout),
        ):
            check(folder, file)
    except Hint as hint:
        text = f"{NOT_YET[options.lang]} {hint.texts[options.lang]}"
        print(" ".join(text.split()) if options.brief else f"{text}\n\n{hint.detail}".rstrip())
        return 1
    print(PASSED[options.lang])
    return 0


if __name__ == "__main__":
    sys.exit(main())
