"""Getting a table ready: its rig file, parts, doctor, calibration and first trial."""
