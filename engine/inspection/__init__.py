"""The inside of a model on one text: its outputs, states and gradients."""
