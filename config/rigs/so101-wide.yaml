# An SO-101 with parts made for its errors, on the same peg and board positions as so101.
# Millimetres, degrees and seconds. Every key is described in docs/rig-file.md.
format: 1
extends: so101

arm:
  jaws: {gap: 4}

hanoi:
  peg_height: 56          # leaves the wrist some travel, wherever its zero is
  discs:
    # The hinged jaw meets a wider disc at such a slant that it can squeeze it out.
    diameters: [28, 31, 34, 37, 40]
    hole: 16

board:
  stud: 8                 # steep enough for the knight to slide home on rough prints
  # Any wider, and the hinged jaw would pinch it by its top edge, from which it swings.
  knight: {diameter: 15.5, height: 24}
