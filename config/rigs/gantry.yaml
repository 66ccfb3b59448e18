# A small GRBL machine with a gripper, five discs and an 8x8 board.
# Millimetres and seconds. The origin is on the bed, under the tool at the low end of X and Y.
# Every key is described in docs/rig-file.md and docs/gantry.md.
format: 1

device:
  kind: grbl
  port: auto
  settle: 0.06                          # the jaws' servo lags its signal
  grbl: {s_closed: 33, s_open: 140}     # pulses of 0.6 and 2.4 ms at 61 Hz, with $30=1000

# A joint's value is GRBL's machine coordinate, which is negative. Homing with $27=2 ends at
# -2 on each axis, and resting there keeps the next homing short.
# These sizes describe no particular machine: measure yours.
arm:
  accuracy: 1             # mostly that of the touches in a calibration
  hand:
    length: 120
    pitch: -90
    body: {across: 40, side: 70}
  jaws:
    max_width: 56
    speed: 100
    squeeze: 2.5                        # more than one step of GRBL's 8-bit PWM
    tip: 5
    depth: 70
    finger_tip: {across: 5, side: 10}
    finger_root: {across: 8, side: 14}
  joints:
    x_axis: {role: x, offset: 300, min: -298, max: -2, rest: -2, speed: 100, acceleration: 500}
    y_axis: {role: y, offset: 280, min: -278, max: -2, rest: -2, speed: 100, acceleration: 500}
    z_axis: {role: z, offset: 95, min: -90, max: -2, rest: -2, speed: 60, acceleration: 400}

hanoi:
  pegs:
    - {x: 90, y: 240}
    - {x: 150, y: 240}
    - {x: 210, y: 240}
  peg_height: 60
  peg_diameter: 8
  discs: {diameters: [24, 29, 34, 39, 44], thickness: 10, hole: 13}

board:
  columns: 8
  rows: 8
  pitch: 20
  centre: {x: 150, y: 100, z: 4}
  knight: {diameter: 14, height: 24}
