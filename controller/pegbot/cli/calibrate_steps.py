"""One calibration from the command line, up to the file that it writes."""

import json
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from pegbot.arm.arm import Arm
from pegbot.cli.asking import say
from pegbot.cli.calibrate_report import Report
from pegbot.cli.interrupts import graceful_interrupts
from pegbot.cli.stage import load_world
from pegbot.core.clock import RealClock, SimulatedClock
from pegbot.core.errors import BadInput, Fault
from pegbot.devices.base import Device
from pegbot.devices.kinds import live_device
from pegbot.rig.calibration import FORMAT, NO_ZEROS, Calibration, Zeros, geometry_of
from pegbot.rig.calibration_file import CalibrationFiles
from pegbot.rig.model import Rig
from pegbot.rig.table import Table
from pegbot.setup.calibration.fit import Fit
from pegbot.setup.calibration.joints import prepare_joints
from pegbot.setup.calibration.marks import marks_of
from pegbot.setup.calibration.simulated import SimulatedPerson
from pegbot.setup.calibration.table import measure_table
from pegbot.setup.trial import note_tried
from pegbot.sim.device import SimulatedDevice


class Calibrator:
    def __init__(self, rig: str, *, as_json: bool) -> None:
        self._name, self._as_json = rig, as_json
        self._files, self._report = CalibrationFiles(rig), Report()

    def on_the_simulator(self, world: str | None, noise: float, seed: int) -> None:
        files, rig, clock = self._files, self._files.rig, SimulatedClock()
        true = load_world(self._name, rig, world) if world else rig
        if [mark.seat for mark in marks_of(true)] != [mark.seat for mark in marks_of(rig)]:
            raise BadInput(f"--world {world} has other puzzles than {self._name}. Extend that rig.")
        files.require_writable(files.simulated)
        say(f"A dry run: a simulated person touches each point, with {noise:g} mm of noise.")
        person = SimulatedPerson(true, noise, seed)
        try:
            device = SimulatedDevice(rig, clock, person.world)
            self._save(measure_table(rig, device, person, self._report), NO_ZEROS, simulated=True)
        except Fault as fault:
            self._conclude(None, fault)
            raise
        effort = {"prompts": person.prompts, "keys": person.keys, "seconds": round(clock.now(), 2)}
        self._conclude(files.simulated, None, **effort)
        say("It applies only to dry runs with --world. To calibrate a real table, add --live.")

    def on_the_arm(self, port: str | None) -> None:
        from pegbot.cli.calibrate_person import Operator

        files, rig, clock = self._files, self._files.rig, RealClock()
        files.require_writable(files.real)
        say(f"Calibrating {self._name}. Answer q at any time to give up.")
        with ExitStack() as resources:

            def make_device(rig: Rig) -> Device:
                return resources.enter_context(closing(live_device(rig, clock, port)))

            person: Operator | None = None
            try:
                idle = Arm(rig, make_device(rig), Table({}), lambda event: None)
                person = Operator(rig, idle, clock, resources, lambda: finishing())
                with graceful_interrupts(person.stop) as finishing:
                    known, tell = files.earlier_zeros(), self._report
                    zeros = prepare_joints(rig, known, make_device, person, tell, files.keep_zeros)
                    zeroed = zeros.applied_to(rig)
                    fit = measure_table(zeroed, make_device(zeroed), person, tell)
                note_tried(fit.layout().applied_to(zeroed))
                self._save(fit, zeros, simulated=False)
            except BaseException as error:
                # The cause comes first: the hold that follows can last a minute.
                if isinstance(error, Fault):
                    say(str(error), f"Nothing was written to {files.real}.")
                    self._conclude(None, error)
                if person:
                    person.end_hold()
                if isinstance(error, Fault):
                    raise SystemExit(error.exit_status) from None
                raise
        self._conclude(files.real, None)

    def _save(self, fit: Fit, zeros: Zeros, *, simulated: bool) -> None:
        self._files.save(
            Calibration(
                format=FORMAT,
                geometry=geometry_of(self._files.rig),
                zeros=zeros,
                simulated=simulated,
                table=fit.layout(),
            )
        )

    def _conclude(self, file: Path | None, fault: Fault | None, **effort: float) -> None:
        if self._as_json:
            result = {
                "completed": fault is None,
                "file": file and str(file),
                "points": self._report.points(),
                "fault": fault and {"code": fault.code, "message": str(fault), **fault.figures},
            }
            say(json.dumps(result | effort), stream=sys.stdout)
        elif file:
            say(f"The trial passed. Wrote {file}.", stream=sys.stdout)
