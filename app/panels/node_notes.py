"""What the inspector's tooltips say about each thing that it draws."""

from ...engine.networks.ablation import OFF_MARK
from ...kernels.ops import Primitive

PROBABILITIES = "How likely the model finds each class for this phrase. They add up to 100%."
GOLD = "The gold label is the class that the data gives this phrase."
LIKELIEST = "The answers that the model finds likeliest at this step, with their probabilities."
SURPRISAL = "−log₂ of the right answer’s probability. At 0 bits the model was certain of it; each bit halves that."
KEY = (
    "A strip is a vector, with one patch for each of its units.\n"
    "A value has its full colour at ±1. A gradient has it at that strip’s own largest entry."
)
VECTOR = "All that the network knows of this phrase. The classifier reads it, and so does the next node."
CELL = "The named steps by which this node’s vector is computed, in order."
VALUE = "What the forward pass computed here."
GRADIENT = "How fast the loss would grow if each unit grew. Learning pushes the other way."
NORM = "The norm is the vector’s length: the square root of the sum of its units’ squares."
SHARE_FORMULA = "|tensor term| ÷ (|tensor term| + |matrix term|)"
SHARES = f"One bar for each unit: how much of it comes from its slice of the tensor.\n{SHARE_FORMULA}"

_TERMS = {
    Primitive.LOOKUP: "This word’s row in the table of word vectors, which is learned.",
    Primitive.GATHER: "Taken as it is from what the network computed before this node.",
    Primitive.CONCAT: "Two vectors set end to end.",
    Primitive.AFFINE: "A learned matrix times a vector, plus a learned bias.",
    Primitive.BILINEAR: "Each unit multiplies the inputs by each other, in pairs, through its own slice of a tensor.",
    Primitive.ADD: "Two vectors added unit by unit.",
    Primitive.MULTIPLY: "Two vectors multiplied unit by unit.",
    Primitive.TANH: "Squashed by tanh, so each unit lies between −1 and 1.",
    Primitive.SIGMOID: "Squashed by the sigmoid, to between 0 and 1. As a gate, 0 is shut and 1 is open.",
    Primitive.RELU: "With every unit below zero set to zero.",
    Primitive.DROPOUT: "In training, some of its units are set to zero at random. Here none is.",
}


def about_term(name: str, primitive: Primitive) -> str:
    if name.endswith(OFF_MARK):
        return f"{name}\nSwitched off, so it is zero at every node."
    return f"{name}\n{_TERMS.get(primitive, '')}".strip()
