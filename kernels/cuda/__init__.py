"""The CUDA backend: hand-written kernels, launched through PyCUDA."""
