"""The CPU backend: Numba, with explicit vectors and a register-blocked matrix product."""
