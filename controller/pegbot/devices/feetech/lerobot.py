"""Find and read the calibration files that LeRobot writes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pegbot.core.files import read_json
from pegbot.devices.feetech import faults
from pegbot.devices.feetech.registers import Servo

_ROBOTS = ("so_follower", "so101_follower")
_BOUNDS = {
    "id": (0, 253),
    "drive_mode": (0, 1),
    # LeRobot subtracts 2047 from a position, and the register holds 11 bits and a sign.
    "homing_offset": (-2047, 2047),
    "range_min": (0, 4095),
    "range_max": (0, 4095),
}


class Motor(NamedTuple):
    id: int
    drive_mode: int
    homing_offset: int
    range_min: int
    range_max: int


Motors = dict[Servo, Motor]


def folder() -> Path:
    """Each variable defaults to a place under the next."""
    for variable, below in (
        ("HF_LEROBOT_CALIBRATION", "robots"),
        ("HF_LEROBOT_HOME", "calibration/robots"),
        ("HF_HOME", "lerobot/calibration/robots"),
        ("XDG_CACHE_HOME", "huggingface/lerobot/calibration/robots"),
    ):
        if base := os.environ.get(variable):
            return _expanded(base) / below
    return _expanded("~/.cache/huggingface/lerobot/calibration/robots")


def find(named: str | None) -> list[Path]:
    """`named` is a file, or the id that the arm has in LeRobot."""
    files = [path for robot in _ROBOTS for path in sorted((folder() / robot).glob("[!.]*.json"))]
    if named is None:
        return files
    if chosen := [path for path in files if named in (path.stem, path.name)]:
        return chosen
    if os.path.isfile(_expanded(named)):  # noqa: PTH113 - Path.is_file raises on odd names
        return [_expanded(named)]
    raise faults.calibration_not_found(named, folder(), files)


def read(path: Path, servos: Sequence[Servo]) -> Motors:
    try:
        document = read_json(path)
        if isinstance(document, dict) and isinstance(document.get("homing_offset"), list):
            raise faults.old_format(path)
        return {servo: _motor(document, servo) for servo in servos}
    except ValueError as error:
        raise faults.calibration_malformed(path, str(error)) from None


def _motor(document: object, servo: Servo) -> Motor:
    entry = document.get(servo.name) if isinstance(document, dict) else None
    if not isinstance(entry, dict):
        raise ValueError(f"it has no entry for {servo.name}")
    for key, (low, high) in _BOUNDS.items():
        value = entry.get(key)
        if type(value) not in (int, float) or value not in range(low, high + 1):
            found = json.dumps(value) if key in entry else "missing"
            raise ValueError(
                f"{servo.name}.{key} is {found}, and must be a whole number from {low} to {high}"
            )
    if entry["id"] != servo.id:
        raise ValueError(f"{servo.name}.id is {entry['id']}, and that joint is servo {servo.id}")
    return Motor(**{key: int(entry[key]) for key in _BOUNDS})


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises when there is no home
