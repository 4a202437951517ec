"""How right a set of predictions is, and where it goes wrong."""
