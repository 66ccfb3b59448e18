import re
import runpy
import subprocess
import sys

import pytest

import pegbot
from tests.support import ROOT

EXERCISES = ROOT / "exercises"
STARTER_HINTS = {
    1: ("U[1]", "l'autre sens"),
    2: ("pop both stacks", "dépilez les deux piles"),
    3: ("the fewest", "le moins"),
    4: ("law of cosines", "Al-Kashi"),
    5: ("the target is", "objectif"),
}
RECURSIVE = """def moves(n, a=1, b=2, c=3):
    if n:
        yield from moves(n - 1, a, c, b)
        yield a, b
        yield from moves(n - 1, c, b, a)
"""


def solution(number):
    return next((EXERCISES / "solutions").glob(f"{number}-*.py"))


@pytest.fixture
def check(monkeypatch, capsys):
    monkeypatch.syspath_prepend(EXERCISES)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["check.py", *map(str, arguments)])
        return runpy.run_path(str(EXERCISES / "check.py"))["main"](), capsys.readouterr().out

    return run


@pytest.fixture
def rules_only(monkeypatch, tmp_path):
    """A hint about the rules needs no simulated arm, which is most of the time."""
    monkeypatch.setenv("PEGBOT_GRADING", str(tmp_path / "played"))


@pytest.mark.parametrize("number", STARTER_HINTS)
def test_the_solution_passes(number, check):
    assert check(number, solution(number)) == (0, "Passed.\n")


@pytest.mark.parametrize("number", STARTER_HINTS)
def test_the_starter_fails_with_a_hint_in_each_language(number, check, rules_only):
    for language, hint in zip(("en", "fr"), STARTER_HINTS[number], strict=True):
        status, out = check(number, "--lang", language)
        assert status == 1
        assert hint in out


@pytest.mark.parametrize(
    ("number", "right", "wrong", "hint"),
    [
        (1, "if __name__", RECURSIVE + "if __name__", "call stack"),
        (1, "discs - 1", "discs - 2", "stop after k = 0"),
        (1, "2**discs - 1", "2**discs", "stop after k = 0"),
        (
            1,
            "[(1, 2), (3",
            "[(0, 1), (3",
            "In moves(1), the move for k = 0 is (0, 1). Yield a pair",
        ),
        (1, "(3, 1), (2, 3)]", "(2, 3), (3, 1)]", "k mod 3 = 1, it must be between pegs 1 and 3"),
        (1, "if u(k)", "if False", "k = 1 is (3, 1). Work out U[1]"),
        (1, "yield", "return", "must be a generator"),
        (1, "def moves", "def coups", "must define the function moves"),
        (1, "k % 3", "k", "in moves"),
        (2, "untried[-1].pop()", "untried[-1].pop(0)", "14008 pushes, and you make"),
        (2, 'yield "pop", path.pop()', "path.pop()", "A pop was not yielded"),
        (2, "untried.pop()", "pass", "pop untried too"),
        (2, "untried.pop()", "pass", "at push 7 of 14"),
        (2, "untried[-1].pop()", "untried[-1][-1]", "tried once"),
        (2, "0 < len(path) < columns * rows", "path", "Stop at the first full path"),
        (2, 'yield "pop", path.pop()', 'path.pop(); yield "pop", path[-1]', "cannot come next"),
        (3, "min(exits)", "max(exits)", "the fewest"),
        (3, "choices[exits.index(min(exits))]", "min(zip(exits, choices))[1]", "ties with (4, 3)"),
        (3, "return path", "print(path)", "another form"),
        (3, "return path", "return path[:-1]", "stops short"),
        (4, "math.degrees", "float", "radians"),
        (4, "atan2(y, x)", "atan2(x, y)", "base is wrong"),
        (4, "-math.acos", "math.acos", "elbow is down"),
        (4, "- bend", "+ bend", "shoulder is wrong"),
        (4, "raise ValueError", "return str", "raise ValueError"),
        (5, "65.5", "40", "would hit peg"),
        (5, "return rows", "return rows[::2]", "asked for too much"),
        (5, "return rows", "return up", "all the way"),
        (5, "lift=76", "lift=95", "Stay lower"),
    ],
)
def test_a_usual_mistake_gets_its_own_hint(number, right, wrong, hint, check, tmp_path, rules_only):
    text, work = solution(number).read_text(encoding="utf-8"), tmp_path / "work.py"
    assert right in text
    work.write_text(text.replace(right, wrong), encoding="utf-8")
    status, out = check(number, work)
    assert status == 1
    assert hint in out
    assert "Move " not in out


def test_the_exercises_use_only_the_public_api():
    code = "\n".join(path.read_text(encoding="utf-8") for path in EXERCISES.rglob("*.py"))
    assert set(re.findall(r"\bpegbot\.(\w+)", code)) <= set(pegbot.__all__)
    assert not re.findall(r"from pegbot|\w\._\w", code)


def test_a_file_that_calls_exit_does_not_pass(check, tmp_path):
    (file := tmp_path / "mine.py").write_text("import sys\nsys.exit()")
    status, out = check(1, file)
    assert (status, "called exit()" in out) == (1, True)


def test_the_language_may_come_before_the_file(check, rules_only):
    assert check(1, "--lang", "fr", solution(1)) == (0, "Réussi.\n")


def python(*arguments):
    """Without site-packages, and so without pegbot."""
    command = [sys.executable, "-B", "-E", "-S", "-X", "utf8", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    return done.stderr


def test_a_python_without_pegbot_is_told_how_to_get_it():
    assert "python -m pip install ." in python(EXERCISES / "check.py", "3")


@pytest.mark.parametrize("number", STARTER_HINTS)
def test_a_self_check_that_is_run_says_what_to_run(number):
    assert f"python check.py {number}" in python(*EXERCISES.glob(f"{number}-*/self_check.py"))


def test_the_french_has_the_words_of_explain():
    texts = [path.read_text(encoding="utf-8") for path in EXERCISES.glob("*/*.[mp][dy]")]
    assert not re.findall(r"\b(?:tige|coup)s?\b", "\n".join(texts), re.IGNORECASE)


def test_a_class_gets_a_line_each_and_opens_no_device(check, tmp_path):
    right = solution(1).read_text(encoding="utf-8")
    files = {
        "asks.py": "input()",
        "dies.py": "import os\nos._exit(0)",
        "fake.py": "print('Passed.')",
        "live.py": f"{right}\nprint(pegbot.Hanoi(1, live=True, port='none').play(moves(1)))",
        "notes.txt": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    status, out = check(1, tmp_path)
    assert status == 1
    assert [line[:30] for line in out.splitlines()] == [
        "asks.py  Not yet. Your code ra",
        "dies.py  Python ended without ",
        "fake.py  Not yet. fake.py must",
        "live.py  Passed.",
    ]


def test_a_class_passes_if_every_file_does(check, tmp_path):
    (tmp_path / "zoé.py").write_bytes(solution(5).read_bytes())
    assert check(5, tmp_path, "--lang", "fr") == (0, "zoé.py  Réussi.\n")


def test_an_endless_file_in_a_class_is_stopped(check, tmp_path):
    (tmp_path / "loop.py").write_text("while True: print()")
    assert check(2, tmp_path, "--timeout", 1) == (1, "loop.py  Stopped at the time limit.\n")
