"""What a run's options come to: the rigs, checked together, and the simulator that they ask for."""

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


def load_rigs(rig: str, world: str | None) -> tuple[Rig, Rig]:
    """The table as the controller believes it to be, and as the simulator lays it out."""
    files = CalibrationFiles(rig)
    true = load_world(rig, files.rig, world) if world else None
    calibrated = files.load(for_a_world=true is not None)
    if calibrated.notice:
        say(calibrated.notice)
    return calibrated.rig, true or calibrated.rig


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
    if not (options.physics or options.sloppy):
        world = World(true, table)
        return SimulatedDevice(believed, clock, world), world
    try:
        from pegbot.sim.physics.device import PhysicsDevice
        from pegbot.sim.physics.flaws import Flaws, sloppy
        from pegbot.sim.physics.world import PhysicsWorld
    except ImportError as error:
        raise BadInput(
            f'The physics needs MuJoCo ({error}). Run pip install ".[physics]" in the checkout.'
        ) from None
    physics = PhysicsWorld(true, table, sloppy(options.seed or 0) if options.sloppy else Flaws())
    return PhysicsDevice(believed, clock, physics), physics
