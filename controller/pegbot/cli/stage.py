"""What a run's options come to: the rigs, checked together, and the simulator that they ask for."""

from typing import TYPE_CHECKING

from pegbot.cli.asking import say
from pegbot.cli.rig_options import RunOptions
from pegbot.core.clock import Clock
from pegbot.core.errors import BadInput
from pegbot.devices.base import Device
from pegbot.rig.calibration_file import CalibrationFiles
from pegbot.rig.load import load_rig
from pegbot.rig.model import Rig
from pegbot.rig.table import Table
from pegbot.sim.device import SimulatedDevice
from pegbot.sim.witness import Witness
from pegbot.sim.world import World

if TYPE_CHECKING:
    from pegbot.sim.kit.kit import Kit

_OLDEST_MUJOCO = (3, 12)
"""Earlier versions' contacts fail games on a table that is right."""
_INSTALL = 'Run pip install --upgrade ".[physics]" in the checkout.'


def load_rigs(rig: str, world: str | None, kit: int | None = None) -> tuple[Rig, Rig]:
    """The table as the controller believes it to be, and as the simulator lays it out."""
    files = CalibrationFiles(rig)
    true = load_world(rig, files.rig, world) if world else None
    calibrated = files.load(for_a_world=true is not None, kit=kit)
    if calibrated.notice:
        say(calibrated.notice)
    elif kit is not None:
        say(f"Kit {kit} is not calibrated. First run: pegbot calibrate --rig {rig} --kit {kit}")
    # A kit's table is astray from the rig file's, and its calibration only says by how much.
    return calibrated.rig, true or (calibrated.rig if kit is None else files.rig)


def load_world(rig: str, believed: Rig, world: str) -> Rig:
    """A world is what its file says: no calibration applies to it."""
    true = load_rig(world)
    if list(true.arm.joints) != list(believed.arm.joints):
        raise BadInput(f"--world {world} has another arm than {rig}. Make it extend {rig}.")
    if true.device.servos != believed.device.servos:
        raise BadInput(
            f"--world {world} has other servos than {rig}, and pulses are not simulated. "
            "To try a badly fitted horn, change that joint's offset instead."
        )
    return true


def simulate(
    options: RunOptions, believed: Rig, true: Rig, table: Table, clock: Clock
) -> tuple[Device, Witness]:
    if options.kit is not None:
        kit = open_kit(options.kit, true, table, clock)
    elif options.sloppy:
        kit = _kits().sloppy(options.seed or 0, true, table, clock)
    elif options.physics:
        kit = _kits().perfect(true, table, clock)
    else:
        world = World(true, table)
        return SimulatedDevice(believed, clock, world), world
    return kit.device(believed), kit.world


def open_kit(number: int, true: Rig, table: Table, clock: Clock) -> "Kit":
    return _kits().numbered(number, true, table, clock)


def _kits() -> "type[Kit]":
    try:
        import mujoco

        from pegbot.sim.kit.kit import Kit
    except ImportError as error:
        raise BadInput(f"The physics needs MuJoCo ({error}). {_INSTALL}") from None
    if tuple(map(int, mujoco.__version__.split(".")[:2])) < _OLDEST_MUJOCO:
        oldest = ".".join(map(str, _OLDEST_MUJOCO))
        raise BadInput(
            f"The physics needs MuJoCo {oldest} or later, and this is {mujoco.__version__}. "
            + _INSTALL
        )
    return Kit
