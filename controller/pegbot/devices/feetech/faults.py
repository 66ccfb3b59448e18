"""What can go wrong on the bus, in words that name the joint and the remedy."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from pegbot.core.errors import Fault
from pegbot.devices.feetech.registers import ERROR_BITS, OVERLOAD, STS3215, Servo

_CALIBRATE = "`pegbot calibrate --live`"
_LEROBOT = "`lerobot-calibrate --robot.type=so101_follower --robot.port=PORT --robot.id=NAME`"
_KEY = "device.feetech.calibration"
_IF_REFITTED = f"If a servo or its horn has been changed, run {_CALIBRATE}."

GROUP_READS_FAIL = (
    "The servos' replies to a group read are garbled, though each answers when asked alone. "
    "pegbot reads them one at a time, which is slower. Check that all have the same firmware, "
    "and try shorter cables or another bus board."
)


def _about(servo: Servo, code: str, rest: str, **figures: object) -> Fault:
    return Fault(code, f"{servo} {rest}", joint=servo.name, servo=servo.id, **figures)


def _listed(things: Iterable[object]) -> str:
    return ", ".join(map(str, things))


def link_lost(port: str) -> Fault:
    return Fault(
        "link_lost",
        f"The link to the servos on {port} is lost. Check the USB cable. They hold their last "
        "goal for as long as they have power: support the arm, and switch the supply off.",
        port=port,
    )


def no_answer(
    port: str, servos: Sequence[Servo], answered: Collection[Servo], *, calibrating: bool = False
) -> Fault:
    silent = [servo for servo in servos if servo not in answered]
    if not answered:
        message = (
            f"No servo answers on {port}. Check the power supply, since USB does not feed them, "
            f"the cable from the board to {servos[0]}, and that the board's jumpers are set for "
            "USB."
        )
    else:
        first = servos.index(silent[0])
        message = (
            f"No answer from {_listed(silent)}, though there is one from servo "
            f"{_listed(servo.id for servo in answered)}. Check the cable from "
            f"{servos[first - 1] if first else 'the board'} to {silent[0]}, and the power supply."
        )
    if not calibrating:
        message += f" A new servo needs its id: run {_CALIBRATE}."
    return Fault("no_answer", message, port=port, joints=[servo.name for servo in silent])


def not_alone(servo: Servo, heard: int) -> Fault:
    rest = (
        f"is not alone on the bus: {heard} servos answer. Unplug the others."
        if heard
        else "does not answer. Check its cable and the supply, and that no other is plugged in."
    )
    return _about(servo, "not_alone", rest, heard=heard)


def no_zero(servo: Servo) -> Fault:
    rest = f"is missing from device.feetech.zeros. Remove that key, or run {_CALIBRATE}."
    return _about(servo, "not_calibrated", rest)


def powered_with_other_offset(servo: Servo) -> Fault:
    rest = (
        "has torque and another offset or counting mode than pegbot uses, and would jump if "
        "that changed. "
        "Support the arm, and switch the supply off and on."
    )
    return _about(servo, "offset_changed", rest)


def write_ignored(servo: Servo, what: str) -> Fault:
    rest = f"answers, but would not {what}. Support the arm, and switch the supply off and on."
    return _about(servo, "write_ignored", rest)


def wrong_model(servo: Servo, model: int) -> Fault:
    rest = f"is model {model}, and an STS3215 is {STS3215}. Check the port, or fit an STS3215."
    return _about(servo, "wrong_model", rest, model=model)


def wrong_mode(servo: Servo, mode: int) -> Fault:
    rest = f"is in mode {mode}, not in position mode (0). To set it, run {_LEROBOT}."
    return _about(servo, "wrong_mode", rest, mode=mode)


def multi_turn(servo: Servo, count: int) -> str:
    return (
        f"{servo} is in multi-turn mode (bit 4 of register 18), and reads {count}. pegbot turns "
        "that off while it drives the arm. Connecting with a recent LeRobot turns it off for good."
    )


def counts_turns(servo: Servo, count: int) -> Fault:
    rest = (
        f"reads {count}, outside 0 to 4095, so it is in multi-turn mode. Clear bit 4 of its "
        "register 18, as a recent LeRobot does on connecting, and switch the supply off and on."
    )
    return _about(servo, "wrong_mode", rest, count=count)


def supply_voltage(servo: Servo, volts: float, low: float, high: float, whose: str) -> Fault:
    rest = (
        f"has {volts:.1f} V, and {whose} allows {low:.1f} to {high:.1f} V. "
        "Check that the power supply suits these servos: there are 7.4 V and 12 V ones."
    )
    return _about(servo, "supply_voltage", rest, volts=volts, low=low, high=high)


def weak_supply(
    servo: Servo, volts: float, low: float, high: float, unloaded: float | None
) -> Fault:
    fell = f"fell from {unloaded:.1f} V to" if unloaded else "is down to"
    rest = (
        f"{fell} {volts:.1f} V under load, and needs {low:.1f} V. The power supply is too weak: "
        "use one rated for more current, and check its plug and its lead."
    )
    return _about(servo, "supply_voltage", rest, volts=volts, low=low, high=high)


def overheated(servo: Servo, celsius: int, limit: int) -> Fault:
    rest = (
        f"is at {celsius} °C, and may have no torque from {limit} °C. "
        "Support the arm, let it cool, and look for what strains that joint."
    )
    return _about(servo, "overheated", rest, celsius=celsius, limit=limit)


def servo_error(servo: Servo, bits: int) -> Fault:
    names = _listed(name for bit, name in ERROR_BITS.items() if bits & bit) or f"bits {bits}"
    rest = (
        f"reports an error: {names}. Support the arm, switch the supply off, "
        "check that the joint turns freely, and switch on again."
    )
    return _about(servo, "servo_error", rest, bits=bits)


def overload_latched(servo: Servo) -> Fault:
    rest = (
        "has no torque, because its overload protection has tripped. Free whatever it was "
        "pressing on, support the arm, and switch the supply off and on."
    )
    return _about(servo, "servo_error", rest, bits=OVERLOAD)


def servo_reset(servo: Servo, volts: float) -> Fault:
    rest = (
        f"restarted or lost its torque, and now has {volts:.1f} V. The power supply probably "
        "dipped: support the arm, and check the supply's plug and its rated current."
    )
    return _about(servo, "servo_reset", rest, volts=volts)


def _off_course(servo: Servo, code: str, verb: str, found: float, wanted: float, fix: str) -> Fault:
    unit = "mm" if servo.name == "gripper" else "degrees"
    rest = f"{verb} {found:.1f} {unit} when told {wanted:.1f}. {fix}"
    return _about(servo, code, rest, found=round(found, 1), wanted=round(wanted, 1))


def following_error(servo: Servo, found: float, wanted: float) -> Fault:
    fix = "It is blocked, or its encoder has frozen. Clear its way, or try a lower --speed."
    return _off_course(servo, "following_error", "is at", found, wanted, f"{fix} {_IF_REFITTED}")


def not_arrived(servo: Servo, found: float, wanted: float) -> Fault:
    fix = "It is blocked or overloaded, or its encoder has frozen. Check that it turns freely."
    return _off_course(servo, "not_arrived", "ended at", found, wanted, f"{fix} {_IF_REFITTED}")


def wrong_start(servo: Servo, found: float, wanted: float) -> Fault:
    fix = "The motion begins elsewhere than the arm is. Plan it from the pose that is read."
    return _off_course(servo, "wrong_start", "is at", found, wanted, fix)


def not_still(servo: Servo) -> Fault:
    rest = "does not come to rest. Check for loose screws, and that nothing is pushing the arm."
    return _about(servo, "not_still", rest)


def goal_out_of_range(servo: Servo, degrees: float) -> Fault:
    rest = (
        f"would have to go {degrees:.1f} degrees past its calibrated range. Narrow its min and "
        f"max in the rig file, or run {_CALIBRATE} and move it from stop to stop."
    )
    return _about(servo, "servo_range", rest, beyond=round(min(degrees, 360), 1))


def found_out_of_range(servo: Servo, degrees: float) -> Fault:
    rest = (
        f"is {degrees:.1f} degrees outside its calibrated range, and would jump. "
        f"Turn it towards its middle by hand, or run {_CALIBRATE}."
    )
    return _about(servo, "servo_range", rest, beyond=round(degrees, 1))


def at_the_wrap(servo: Servo, count: int) -> Fault:
    rest = (
        f"reads {count}, where its encoder wraps from 4095 to 0. "
        f"Turn it towards its middle by hand, or run {_CALIBRATE}."
    )
    return _about(servo, "encoder_wrap", rest, count=count)


def range_wraps(servo: Servo, low: int, high: int, source: str) -> Fault:
    rest = (
        f"has the range {low} to {high} in {source}, so its travel crosses the encoder's wrap. "
        f"Run {_CALIBRATE}."
    )
    return _about(servo, "encoder_wrap", rest, low=low, high=high)


def range_clipped(servo: Servo, low: int, high: int, source: str) -> Fault:
    rest = (
        f"has the range {low} to {high} in {source}. The end of the encoder cut that short, so "
        f"its middle is not the joint's zero. Run {_CALIBRATE}."
    )
    return _about(servo, "encoder_wrap", rest, low=low, high=high)


def no_range(servo: Servo, source: str) -> Fault:
    rest = (
        f"has the range 0 to 4095 in {source}: it is a new servo, or its travel crosses the "
        f"encoder's wrap. Run {_CALIBRATE}."
    )
    return _about(servo, "encoder_wrap", rest, low=0, high=4095)


def range_too_short(servo: Servo, swept: float, needed: float, source: str) -> Fault:
    rest = (
        f"has a range of {swept:.0f} degrees in {source}, and the rig expects {needed:.0f} or "
        f"more. Run {_CALIBRATE}, and move it from stop to stop."
    )
    return _about(servo, "range_too_short", rest, swept=round(swept), needed=round(needed))


def sweep_too_long(servo: Servo, swept: float) -> Fault:
    rest = f"turned {swept:.0f} degrees, and has no such travel. Check its horn, and sweep again."
    return _about(servo, "encoder_wrap", rest, swept=round(swept))


def offset_changed(
    servo: Servo, found: int, expected: int, source: str, among: Sequence[Path] = ()
) -> Fault:
    others = f" No other calibration fits either: {_listed(among)}." if among else ""
    rest = (
        f"has the homing offset {found}, and {source} has {expected}.{others} "
        f"Name this arm's own file in {_KEY}, or run {_CALIBRATE}."
    )
    return _about(servo, "offset_changed", rest, found=found, expected=expected)


def servo_changed(servo: Servo, evidence: str, found: int, expected: int) -> Fault:
    rest = (
        f"{evidence}, so it has been replaced or refitted since the arm was calibrated (its "
        f"homing offset is {found}, and was {expected}). Run {_CALIBRATE}."
    )
    return _about(servo, "offset_changed", rest, found=found, expected=expected)


def may_have_changed(servo: Servo, evidence: str) -> str:
    return f"{servo} {evidence}. If it was fitted after the arm was calibrated, run {_CALIBRATE}."


def recalibrated_in_place(servos: Sequence[Servo]) -> str:
    return (
        f"Another program has recalibrated {_listed(servo.name for servo in servos)} since pegbot "
        f"did. pegbot keeps its own zeros, which that does not move. {_IF_REFITTED}"
    )


def zero_moved(servo: Servo, degrees: float, source: str) -> Fault:
    rest = (
        f"has its zero in {source} {degrees:.1f} degrees from where it was when this table was "
        f"first played, so LeRobot has recalibrated the arm. Run {_CALIBRATE}."
    )
    return _about(servo, "offset_changed", rest, degrees=round(degrees, 1))


def not_calibrated(folder: Path | None) -> Fault:
    where = f"in {folder}, and none in the servos" if folder else "in the servos"
    return Fault("not_calibrated", f"There is no calibration {where}. Run {_CALIBRATE}.")


def calibration_not_found(named: str, folder: Path, files: Sequence[Path]) -> Fault:
    return Fault(
        "calibration_not_found",
        f'{_KEY} is "{named}", which is no file, and no arm in {folder} (found there: '
        f"{_listed(path.stem for path in files) or 'none'}). Correct the key, or remove it.",
    )


def calibration_ambiguous(files: Sequence[Path]) -> Fault:
    return Fault(
        "calibration_ambiguous",
        f"Several calibrations fit these servos, and they differ: {_listed(files)}. "
        f"Name one in {_KEY}.",
        candidates=[str(path) for path in files],
    )


def old_format(path: Path) -> Fault:
    return Fault(
        "calibration_malformed",
        f"{path} is in LeRobot's old format, with lists such as motor_names and start_pos, and "
        f"has no ranges. Run {_CALIBRATE}.",
        path=str(path),
    )


def calibration_malformed(path: Path, what: str) -> Fault:
    return Fault(
        "calibration_malformed",
        f"{path} is not a usable calibration: {what}. Mend or remove it, or run {_CALIBRATE}.",
        path=str(path),
    )
