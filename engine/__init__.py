"""Sentree's Python API: treebanks, models, training and analysis."""

__lazy_modules__ = [
    "sentree.engine.analysis.contributions",
    "sentree.engine.analysis.graphs",
    "sentree.engine.analysis.neighbours",
    "sentree.engine.analysis.projection",
    "sentree.engine.analysis.swaps",
    "sentree.engine.analysis.units",
    "sentree.engine.learning.step",
]

from ..kernels.devices import DeviceError
from ..kernels.ops import Weights
from .analysis.contributions import integrated_gradients, leave_one_out
from .analysis.graphs import from_networkx, to_networkx, write_graphml
from .analysis.neighbours import PhraseIndex
from .analysis.projection import PhraseMap
from .analysis.swaps import strongest_swaps
from .analysis.units import UnitIndex
from .data import edits
from .data.bracketed import parse_trees
from .data.download import download_treebank
from .data.examples import Examples
from .data.predictions import Prediction, Predictions
from .data.trees import Tree, Treebank
from .data.variants import load_variants, save_variants
from .data.writing import format_tree, write_treebank
from .errors import InputError, Problem
from .evaluation.metrics import Accuracy, Scores
from .evaluation.report import Report
from .evaluation.search import Pattern, Query, Search
from .inspection.inspection import Inspection
from .inspection.questions import LossChoice, Question
from .learning.step import learn_from
from .networks.predictor import Predictor, gradient_flow, inspect, inspect_sequence
from .networks.recurrent import RecurrentNetwork
from .networks.settings import Settings
from .networks.trees import TreeNetwork, children
from .pictures import notebook as _notebook  # noqa: F401 - it registers how trees are shown
from .readers.importing import read_treebank
from .tasks.encoder_decoder.model import EncoderDecoder
from .tasks.examples import make_sequence_plan, read_examples
from .tasks.language.model import LanguageModel
from .tasks.model_files import load_model, save_model
from .tasks.sentiment.model import Model
from .tasks.sentiment.scoring import evaluate
from .tasks.sentiment.spelling import add_spelling
from .tasks.sentiment.task import make_plan, measure_gains
from .tasks.tagging import Tagger
from .tasks.train import train
from .text.parser import load_parser
from .text.sentences import parse_text
from .text.tokens import tokenise
from .training.parser import train_parser
from .training.run import TrainingRun
from .training.trainer import DivergedError

__all__ = [
    "Accuracy",
    "DeviceError",
    "DivergedError",
    "EncoderDecoder",
    "Examples",
    "InputError",
    "Inspection",
    "LanguageModel",
    "LossChoice",
    "Model",
    "Pattern",
    "PhraseIndex",
    "PhraseMap",
    "Prediction",
    "Predictions",
    "Predictor",
    "Problem",
    "Query",
    "Question",
    "RecurrentNetwork",
    "Report",
    "Scores",
    "Search",
    "Settings",
    "Tagger",
    "TrainingRun",
    "Tree",
    "TreeNetwork",
    "Treebank",
    "UnitIndex",
    "Weights",
    "add_spelling",
    "children",
    "download_treebank",
    "edits",
    "evaluate",
    "format_tree",
    "from_networkx",
    "gradient_flow",
    "inspect",
    "inspect_sequence",
    "integrated_gradients",
    "learn_from",
    "leave_one_out",
    "load_model",
    "load_parser",
    "load_variants",
    "make_plan",
    "make_sequence_plan",
    "measure_gains",
    "parse_text",
    "parse_trees",
    "read_examples",
    "read_treebank",
    "save_model",
    "save_variants",
    "strongest_swaps",
    "to_networkx",
    "tokenise",
    "train",
    "train_parser",
    "write_graphml",
    "write_treebank",
]
