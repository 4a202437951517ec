"""A tree cell: how a phrase's vector is made from its two children's.

Sentree reloads this file each time you save it. You write only the forward pass; the gradients follow from it.
The manual's page "Your own cell" lists every operation.
"""

from sentree.engine import TreeNetwork, children


def phrase(ops, settings):
    # The two children's vectors, side by side. Each has settings.dim units.
    x = children(ops, settings.dim)

    # affine is W·x + b. You name the matrix and the bias, and every phrase shares them.
    # Whatever you give a name appears in the inspector.
    candidate = ops.tanh(ops.affine(x, settings.dim, "W", "b")).named("candidate")

    # A gate is a number from 0 to 1 for each unit, which says how much of the candidate to let through.
    gate = ops.sigmoid(ops.affine(x, settings.dim, "G", "g")).named("gate")

    # What you return is the phrase's vector. It must have settings.dim units too.
    return ops.multiply(gate, candidate).named("output")


# Sentree looks for the name CELL. `defaults` are the settings that it trains with, unless you choose others.
CELL = TreeNetwork(title="Gated", phrase=phrase, defaults={"dim": 32})
