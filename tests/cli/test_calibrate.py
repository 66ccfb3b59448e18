"""Calibration on the simulator, and what the other commands make of its file."""

import json
import os
import select
import shutil
import sys
import termios
from pathlib import Path

import pytest

from benchmarks.calibration import moved_table
from pegbot.cli.calibrate_keys import ENTER, console_keys, keyboard
from pegbot.core.state import state_folder
from pegbot.rig.calibration_file import CalibrationFiles

VERSION_1 = Path(__file__).with_name("calibration-1")


@pytest.fixture
def world(tmp_path):
    def write(name="so101"):
        (path := tmp_path / "world.yaml").write_text(moved_table(name, -8j, 3))
        return path

    return write


@pytest.fixture
def stored(tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "stored")
    return tmp_path / "stored" / "table.yaml", tmp_path / "stored" / "table.calibration.json"


@pytest.mark.parametrize("name", ["so101", "eezybot", "gantry"])
def test_a_shifted_table_fails_before_calibration_and_plays_after_it(pegbot, world, name):
    options = (f"--json --rig {name} --world", world(name))
    assert pegbot("run hanoi --discs 3", *options).status == 3
    done = pegbot("calibrate", *options)
    assert (done.status, len(done.json["points"])) == (0, 7)
    assert (done.json["keys"] > 0) == (name != "so101")
    hanoi = pegbot("run hanoi --discs 3", *options)
    assert (hanoi.json["pegs"], "simulated calibration" in hanoi.err) == ([[], [3, 2, 1], []], True)
    assert len(pegbot("run knight --board 4x3", *options).json["visited"]) == 12


def test_a_simulated_calibration_cannot_reach_a_real_arm(pegbot, rig_file):
    rig = rig_file("board: null")
    made = Path(pegbot("calibrate --json --noise 0 --rig", rig).json["file"])
    assert list(state_folder().iterdir()) == [made]  # so the first live run still has its trial
    assert CalibrationFiles(str(rig)).load().file is None
    shutil.copy(made, rig.with_suffix(".calibration.json"))
    refused = pegbot("run hanoi --live --port none --rig", rig)
    assert (refused.status, "made on the simulator" in refused.err) == (2, True)


def test_a_refused_calibration_keeps_the_old_file(pegbot, rig_file):
    rig = rig_file("board: null")
    made = Path(pegbot("calibrate --json --rig", rig).json["file"])
    before = made.read_bytes()
    pegs = [{"x": p.x, "y": p.y, "z": p.z + 25} for p in CalibrationFiles(str(rig)).rig.hanoi.pegs]
    high = rig_file(f"hanoi: {json.dumps({'pegs': pegs})}", extends=rig.name)
    for options, code in ((("--noise 15",), "bad_fit"), (("--world", high), "fit_unplayable")):
        refused = pegbot("calibrate --json --rig", rig, *options)
        assert (refused.status, refused.json["fault"]["code"]) == (3, code)
    assert made.read_bytes() == before


@pytest.mark.parametrize("words", ["--live --world so101", "--live --noise 1", "--noise nan"])
def test_options_that_make_no_sense_are_refused(pegbot, words):
    result = pegbot("calibrate", words)
    assert (result.status, words.split()[-2] in result.err) == (2, True)


def test_a_stored_version_1_file_is_used_and_each_command_says_so(pegbot, stored):
    rig, file = stored
    checked = pegbot("check --json --rig", rig)
    assert checked.json["rig"]["hanoi"]["pegs"][0] == {"x": 249.5, "y": 128.25, "z": 136}
    assert checked.json["rig"]["board"]["angle"] == -106.5
    assert checked.json["rig"]["device"]["servos"]["shoulder"]["zero"] == 93
    played = pegbot("run hanoi --discs 1 --rig", rig)
    assert (checked.status, played.status) == (0, 0)
    for result in (checked, played, pegbot("doctor --port none --rig", rig)):
        assert f"Using the calibration in {file}." in result.err


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"format": 1', '"format": 3', "newer pegbot"),
        ('"format": 1,', "", "damaged"),
        ('"rise"', "", "damaged at line"),
        ('"x": 249.5', '"x": NaN', "table.pegs.0.x"),
        ('"x": 249.5', '"x": 249.5, "x": 1', '"x" twice'),
        ('"x": 249.5,', "", "table.pegs.0.x"),
        ('"shoulder": {', '"neck": {', "neck"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_with_the_fix(pegbot, stored, old, new, says):
    rig, file = stored
    file.write_text(file.read_text().replace(old, new))
    for command in ("check", "doctor --port none", "run hanoi", "run hanoi --live --port none"):
        result = pegbot(command, "--rig", rig)
        assert (result.status, says in result.err, "calibrate" in result.err) == (2, True, True)


def test_only_a_change_to_the_geometry_outdates_a_calibration(pegbot, stored):
    rig, _ = stored
    rig.write_text(f"{rig.read_text()}hold_seconds: 30\n")
    assert pegbot("run hanoi --discs 1 --rig", rig).status == 0
    rig.write_text(rig.read_text().replace("peg_height: 45", "peg_height: 47"))
    refused = pegbot("run hanoi --discs 1 --rig", rig)
    assert refused.status == 2
    assert "hanoi.peg_height was 45.0 when it was made, and is now 47.0" in refused.err


@pytest.mark.parametrize(("typed", "keys"), [("\xe0H", "w"), ("ww1wA", "1a"), ("\r", ENTER)])
def test_a_windows_console_drops_the_steps_that_piled_up(typed, keys):
    waiting = list(typed)
    assert console_keys(lambda: waiting, lambda: waiting.pop(0)) == keys


def test_a_terminal_gives_single_keys_and_is_put_back(monkeypatch):
    far, near = os.openpty()
    with os.fdopen(far, "wb", 0) as fingers, os.fdopen(near) as terminal:
        monkeypatch.setattr(sys, "stdin", terminal)
        before = termios.tcgetattr(near)
        with keyboard() as typed:
            fingers.write(b"\x1b[A1\x1b[A\x1b[6~")
            assert select.select([near], [], [], 5)[0]
            assert (typed(), typed()) == ("1f", "")
        assert termios.tcgetattr(near) == before
