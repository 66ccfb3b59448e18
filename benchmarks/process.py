"""Measure pegbot as a whole process."""

import json
import os
import subprocess
import sys
import time
from typing import Any

from pegbot.core.errors import Fault


def run_pegbot(*arguments: str) -> tuple[dict[str, Any], float, float]:
    """Its JSON, the seconds that it took, and its peak megabytes."""
    command = [sys.executable, "-m", "pegbot", *arguments, "--json"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - began
    # A fault is in the JSON, for the caller to judge.
    if process.returncode not in (0, Fault.exit_status) or not printed:
        raise subprocess.CalledProcessError(process.returncode, command)
    return json.loads(printed), seconds, usage.ru_maxrss / 1024
