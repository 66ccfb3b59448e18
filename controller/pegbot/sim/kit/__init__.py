"""Simulated SO-101 kits, which sit behind the real Feetech driver."""
