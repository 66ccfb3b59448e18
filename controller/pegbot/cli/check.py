"""`pegbot check`."""

import json

from pegbot.cli.asking import say
from pegbot.cli.puzzle_options import JsonOption
from pegbot.cli.rig_options import DEFAULT_RIG, RigOption
from pegbot.core.errors import BadInput
from pegbot.core.words import counted


def check(rig: RigOption = DEFAULT_RIG, as_json: JsonOption = False) -> None:
    """Prove that the arm can reach and clear every peg and square. Nothing moves.

    Example: pegbot check --rig table.yaml
    """
    from pegbot.motion.survey import survey
    from pegbot.rig.calibration_file import CalibrationFiles

    try:
        calibrated = CalibrationFiles(rig).load()
    except BadInput as error:
        if as_json:
            print(json.dumps({"ok": False, "problems": str(error).splitlines(), "rig": None}))
        raise
    if calibrated.notice:
        say(calibrated.notice)
    problems = survey(loaded := calibrated.rig)
    if as_json:
        resolved = loaded.model_dump(mode="json")
        print(json.dumps({"ok": not problems, "problems": problems, "rig": resolved}))
    if problems:
        count = counted(len(problems), "problem")
        raise BadInput("\n".join([f"{rig} has {count}:", *(f"- {text}" for text in problems)]))
    if not as_json:
        print(f"{rig} can play, keeping {loaded.clearance:g} mm clear:")
        if loaded.hanoi:
            print(f"- {loaded.disc_count} discs, at every level of all 3 pegs")
        if board := loaded.board:
            print(f"- every square and knight's move of the {board.columns}x{board.rows} board")
        if hours := loaded.exhibit.hours:
            print(f"An exhibition is open {hours}.")
