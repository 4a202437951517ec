"""Finds out whether the GPU can be used, by comparing it with the CPU, and remembers the answer."""
