"""Sentree's Python API: treebanks, models, training and analysis."""

from ..kernels.devices import DeviceError
from .analysis.inspection import Inspection, LossChoice, gradient_flow, inspect
from .analysis.metrics import Accuracy, Scores, evaluate
from .errors import InputError, Problem
from .models.files import load_model, save_model
from .models.model import Model
from .models.predictions import Prediction, Predictions
from .models.settings import Settings
from .training.blocking import train
from .training.plan import make_plan
from .training.run import TrainingRun
from .training.trainer import DivergedError
from .treebank.brackets import format_tree
from .treebank.download import download_treebank
from .treebank.sources import parse_trees, read_treebank, write_treebank
from .treebank.trees import Tree, Treebank

__all__ = [
    "Accuracy",
    "DeviceError",
    "DivergedError",
    "InputError",
    "Inspection",
    "LossChoice",
    "Model",
    "Prediction",
    "Predictions",
    "Problem",
    "Scores",
    "Settings",
    "TrainingRun",
    "Tree",
    "Treebank",
    "download_treebank",
    "evaluate",
    "format_tree",
    "gradient_flow",
    "inspect",
    "load_model",
    "make_plan",
    "parse_trees",
    "read_treebank",
    "save_model",
    "train",
    "write_treebank",
]
