"""The panel that plays one learning step, and the tree that goes with it."""
