"""Trees, treebanks and examples: how they are held, written and edited."""
