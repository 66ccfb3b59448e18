"""A driver for each kind of hardware, behind the Device protocol; and the panel."""
