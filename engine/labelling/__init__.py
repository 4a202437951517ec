"""A user's own labels: laid over an open treebank, and kept apart from its file."""
