"""Training: the steps, the worker thread, checkpoints and what is kept for plots."""
