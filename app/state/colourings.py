"""The ways in which nodes can be coloured."""

from ...engine import integrated_gradients, leave_one_out

COLOURINGS = {
    "prediction": "Prediction",
    "gold": "Gold label",
    "error": "Error",
    "activation": "Activation norm",
    "saturation": "Saturation",
    "gradient": "Gradient norm",
    "leave-one-out": "Contribution: leave one out",
    "integrated-gradients": "Contribution: integrated gradients",
    "labels": "Labels and suggestions",
    "unit": "One unit",
}
EXPLAINERS = {"leave-one-out": leave_one_out, "integrated-gradients": integrated_gradients}
