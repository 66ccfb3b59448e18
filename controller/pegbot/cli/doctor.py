"""`pegbot doctor`."""

import json
from dataclasses import asdict
from itertools import chain

from pegbot.cli.asking import say
from pegbot.cli.puzzle_options import JsonOption
from pegbot.cli.rig_options import DEFAULT_RIG, PortOption, RigOption
from pegbot.core.errors import Fault
from pegbot.core.words import counted


def doctor(
    rig: RigOption = DEFAULT_RIG, port: PortOption = None, as_json: JsonOption = False
) -> None:
    """Say what is connected, what is wrong and what to do. Nothing moves or is changed.

    Example: pegbot doctor --rig so101 --port COM3
    """
    from pegbot.devices.base import Finding
    from pegbot.exhibit.calendar import clock_warning
    from pegbot.rig.calibration_file import CalibrationFiles
    from pegbot.setup.doctor import examine

    calibrated, findings = CalibrationFiles(rig).load(), []
    if calibrated.notice:
        say(calibrated.notice)
    clock = clock_warning(calibrated.rig.exhibit.hours)
    for finding in chain(
        examine(calibrated.rig, port), [Finding("warning", clock)] if clock else []
    ):
        findings.append(finding)
        if not as_json:
            print(f"{finding.level:8} {finding.text}", flush=True)
    problems = sum(finding.level == "problem" for finding in findings)
    if as_json:
        print(json.dumps({"ok": not problems, "findings": list(map(asdict, findings))}))
    if problems:
        count = counted(problems, "problem")
        raise Fault("not_ready", f"{rig} cannot play yet: {count} to fix.")
    if not as_json:
        print(f"Nothing that can be seen from here stops {rig} from playing.")
