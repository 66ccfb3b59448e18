"""What people see of a run: the terminal, the record file, plots and the 3D scene."""
