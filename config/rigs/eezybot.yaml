# An EEZYbotARM MK2 on an Arduino Uno or Nano, with three discs and a 5x5 board on plinths.
# Millimetres, degrees and seconds. The origin is on the table under the base axis:
# x forward, y left, z up. Every key is described in docs/rig-file.md.
format: 1

device:
  kind: firmware
  port: auto
  settle: 0.1             # hobby servos trail their pulses, and report nothing
  # Each zero depends on how the horn was fitted: see docs/wiring.md.
  servos:
    base:     {channel: 0, zero: 0, direction: -1, gearing: 2.05}
    shoulder: {channel: 1, zero: 90, direction: -1}
    elbow:    {channel: 2, zero: -45, plus: shoulder}
    grip:     {channel: 3, zero: 30, gearing: 2}

# Lengths and limits are those that meisben/easyEEZYbotARM gives.
# The sizes of links, hand and jaws are estimates: measure yours.
arm:
  shoulder: {up: 92}
  upper_arm: 135
  forearm: 147
  links: {width: 40, height: 20}
  accuracy: 4             # about a degree and a half of a servo
  hand:
    length: 87
    pitch: 0
    body: {across: 50, side: 24}
  jaws:
    max_width: 48
    speed: 100
    gap: 4
    tip: 6
    depth: 40
    finger_tip: {across: 5, side: 8}
    finger_root: {across: 6, side: 8}
  joints:
    base:     {role: base, min: -30, max: 30, rest: 0, speed: 70, acceleration: 300}
    shoulder: {role: shoulder, min: 39, max: 120, rest: 110, speed: 120, acceleration: 500}
    elbow:    {role: elbow, min: -152, max: -41, rest: -130, speed: 120, acceleration: 500}
  linkage:
    - {sum: {shoulder: 0.6755, elbow: 1}, min: -70.768}
    - {sum: {shoulder: 0.7165, elbow: 1}, max: -13.144}

hanoi:
  pegs:                   # 280 mm out and 51 mm apart
    - {x: 247.23, y: 131.45, z: 135}
    - {x: 267.04, y: 84.20, z: 135}
    - {x: 277.91, y: 34.12, z: 135}
  peg_height: 45
  peg_diameter: 6
  discs: {diameters: [20, 26, 32], thickness: 12, hole: 11}

board:                    # 240 mm out; seen from the arm, a1 is near and on the left
  columns: 5
  rows: 5
  pitch: 20
  centre: {x: 229.51, y: -70.17, z: 125}
  angle: -107
  knight: {diameter: 14, height: 36}
