import io
import json
import os
import subprocess
import sys
from functools import partial

import pytest

from tests.support import PEGBOT


@pytest.fixture
def solve(pegbot):
    return partial(pegbot, "solve")


def test_hanoi_defaults_to_three_discs_and_the_course_s_peg(solve):
    status, out, err = solve("hanoi --json")
    moves = [json.loads(line) for line in out.splitlines()]
    assert (status, err) == (0, "")
    assert moves[0] == {"index": 0, "disc": 1, "from": 1, "to": 2, "letter": "A"}
    assert "".join(move["letter"] for move in moves) == "AcBACbA"


def test_hanoi_as_text_gives_the_length_and_then_a_line_a_move(solve):
    assert solve("hanoi --position 3,1 --to 2").out.splitlines() == [
        "2 discs to peg 2 in 2 moves",
        "0  A  disc 2: 1 -> 2",
        "1  b  disc 1: 3 -> 2",
    ]


def test_a_solved_position_needs_no_move(solve):
    assert solve("hanoi --position 2,2 --to 2 --json") == (0, "", "")


@pytest.mark.parametrize("discs", [1, 2])
@pytest.mark.parametrize("source", [1, 2, 3])
def test_the_default_target_is_never_the_starting_peg(solve, source, discs):
    assert len(solve(f"hanoi --discs {discs} --from {source} --json").out.splitlines()) == (
        2**discs - 1
    )


@pytest.mark.parametrize(
    ("arguments", "index", "move"),
    [
        ("--discs 64", 2**63 - 1, (64, 1, 3)),
        ("--discs 10000 --from 3 --to 2", 2**9999 - 1, (10000, 3, 2)),
        ("--position 3,1 --to 2", 1, (1, 3, 2)),
    ],
    ids=["64 discs", "10000 discs", "position"],
)
def test_index_gives_one_move(solve, arguments, index, move):
    answer = json.loads(solve(f"hanoi {arguments} --index {index} --json").out)
    assert (answer["index"], answer["disc"], answer["from"], answer["to"]) == (index, *move)


def test_the_knight_defaults_to_8x8_from_a1(solve):
    status, out, err = solve("knight --json")
    answer = json.loads(out)
    assert (status, err) == (0, "")
    assert (answer["tour"][0], len(answer["tour"])) == ([0, 0], 64)
    assert answer["pushes"] - answer["pops"] == 63


def test_a_tour_is_drawn_as_a_numbered_grid_with_a1_at_the_bottom_left(solve):
    assert solve("knight --board 5x5 --order textbook").out.splitlines() == [
        "Tour of 5x5 from a1 to a5 (14,008 pushes, 13,984 pops)",
        "",
        "5 | 25  6 15 12 23",
        "4 | 16 11 24  7 14",
        "3 |  5  2 13 22 19",
        "2 | 10 17 20  3  8",
        "1 |  1  4  9 18 21",
        "  +---------------",
        "     a  b  c  d  e",
    ]


def test_a_board_wider_than_the_alphabet_is_labelled_from_zero(solve):
    *_, bottom_row, _, labels = solve("knight --board 30x3").out.splitlines()
    assert bottom_row.split()[:3] == ["0", "|", "1"]
    assert labels.split() == [str(x) for x in range(30)]


@pytest.mark.parametrize("start", ["b3", "B3", "1,2"])
def test_a_start_is_a_name_in_either_case_or_x_y(solve, start):
    tour = json.loads(solve(f"knight --board 5X6 --start {start} --closed --json").out)["tour"]
    assert (tour[0], max(tour), len(tour)) == ([1, 2], [4, 5], 30)


@pytest.mark.parametrize(
    ("arguments", "status", "gave_up", "pushes", "pops"),
    [("--board 4x4", 1, False, 2222, 2223), ("--budget 5", 3, True, 5, 0)],
)
def test_no_tour_and_giving_up_differ_in_status_and_in_json(
    solve, arguments, status, gave_up, pushes, pops
):
    result = solve(f"knight --order textbook --json {arguments}")
    assert result.status == status
    assert json.loads(result.out) == {
        "tour": None,
        "reason": result.err.strip(),
        "gave_up": gave_up,
        "pushes": pushes,
        "pops": pops,
    }


@pytest.mark.parametrize(
    ("arguments", "cause", "fix"),
    [
        ("hanoi --discs 0", "--discs is 0", "from 1 to 10000"),
        ("hanoi --discs 99999999999", "--discs is 99999999999", "from 1 to 10000"),
        ("hanoi --from 0", "--from is 0", "1, 2 or 3"),
        ("hanoi --to 4", "--to is 4", "1, 2 or 3"),
        ("hanoi --from 2 --to 2", "starts on peg 2", "different pegs"),
        ("hanoi --to 1", "starts on peg 1", "different pegs"),
        ("hanoi --position 1,4", '"1,4"', "3,1,1"),
        ("hanoi --position=", '""', "3,1,1"),
        ("hanoi --position 1,2 --discs 3", "places 2", "leave out --discs"),
        ("hanoi --position 1,2 --from 1", "already says", "Leave out --from"),
        ("hanoi --index 7", "no move 7", "from 0 to 6"),
        ("hanoi --index -1", "no move -1", "from 0 to 6"),
        ("hanoi --position 2 --index 0", "already on peg 2", "--to"),
        ("knight --board 8", '"8"', "8x8"),
        ("knight --board 0x5", "0 squares", "1 to 100,000"),
        ("knight --board 9999x9999", "99,980,001 squares", "1 to 100,000"),
        ("knight --start i1", "off the 8x8 board", "a1 to h8"),
        ("knight --start a0", "off the 8x8 board", "a1 to h8"),
        ("knight --start -1,0", "off the 8x8 board", "0,0 to 7,7"),
        ("knight --start middle", '"middle"', "like b3"),
        ("knight --budget 0", "--budget is 0", "1 push or more"),
    ],
)
def test_a_bad_argument_is_told_its_cause_and_its_fix(solve, arguments, cause, fix):
    status, out, err = solve(f"{arguments} --json")
    assert (status, out) == (2, "")
    assert cause in err
    assert fix in err


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_search_shows_progress_only_on_a_terminal(solve, monkeypatch, terminal):
    class Stderr(io.StringIO):
        def isatty(self) -> bool:
            return terminal

    stderr = Stderr()
    with monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr(sys, "stderr", stderr)
        result = solve("knight --order textbook --budget 150000 --json")
    assert json.loads(result.out)["gave_up"]
    assert ("100,000 of at most 150,000 pushes" in stderr.getvalue()) == terminal


def test_64_discs_end_quietly_when_the_reader_leaves():
    command = [*PEGBOT, "solve", "hanoi", "--discs", "64", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["letter"] == "A"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("puzzle", ["hanoi", "knight"])
def test_solving_prints_ascii_and_imports_no_heavy_library(puzzle):
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252", "PYTHONPROFILEIMPORTTIME": "1"}
    result = subprocess.run(
        [*PEGBOT, "solve", puzzle], env=environment, capture_output=True, check=True
    )
    imported = {line.split()[-1] for line in result.stderr.decode().splitlines()}
    assert result.stdout.isascii()
    assert "typer" in imported
    # Not pydantic: recent versions of typer load it themselves, to convert arguments.
    assert not imported & {"numpy", "yaml", "rich", "pegbot.rig"}
