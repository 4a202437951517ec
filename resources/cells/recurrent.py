"""A recurrent cell: how the state changes as each word is read.

Sentree reloads this file each time you save it. You write only the forward pass; the gradients follow from it.
The manual's page "Your own cell" lists every operation.
"""

from sentree.engine import RecurrentNetwork


def minimal_step(ops, step):
    # Each gate is a letter. step.from_input is its W·x + b, step.from_state its U·h + c, and step.both their sum.
    # Whatever you give a name appears in the inspector.
    update = ops.sigmoid(step.both("z")).named("update gate")
    candidate = ops.tanh(step.both("n")).named("candidate")

    # step.state is the state before this word. Move it toward the candidate, as far as the gate allows.
    difference = ops.add(candidate, step.state, factor=-1)
    return ops.add(step.state, ops.multiply(update, difference)).named("state")


# Sentree looks for the name CELL. `gates` lists the letters that the step uses.
CELL = RecurrentNetwork(title="Minimal GRU", gates="zn", step=minimal_step)
