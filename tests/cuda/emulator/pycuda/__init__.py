"""Takes PyCUDA's place where it is not installed."""
