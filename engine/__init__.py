"""Sentree's Python API: treebanks, models, training and analysis."""

from ..kernels.devices import DeviceError
from .analysis.contributions import integrated_gradients, leave_one_out
from .analysis.graphs import from_networkx, to_networkx, write_graphml
from .analysis.inspection import Inspection, LossChoice, Question, gradient_flow, inspect
from .analysis.metrics import Accuracy, Scores, evaluate
from .analysis.neighbours import PhraseIndex
from .analysis.projection import PhraseMap
from .analysis.report import Report
from .analysis.search import Pattern, Query, Search
from .analysis.swaps import strongest_swaps
from .editing import edits
from .editing.pins import load_variants, save_variants
from .errors import InputError, Problem
from .model_files import load_model, save_model
from .models.model import Model
from .models.predictions import Prediction, Predictions
from .models.settings import Settings
from .reading.importing import read_treebank
from .sequences.encoder_decoder import EncoderDecoder
from .sequences.examples import Examples
from .sequences.inspection import inspect_sequence
from .sequences.language import LanguageModel
from .sequences.reading import read_examples
from .sequences.tagging import Tagger
from .text.parser import load_parser
from .text.sentences import parse_text
from .text.tokens import tokenise
from .training.blocking import train
from .training.parser import train_parser
from .training.plan import make_plan
from .training.run import TrainingRun
from .training.sequence_plan import make_sequence_plan
from .training.spelling import add_spelling
from .training.trainer import DivergedError
from .treebank.bracketed import parse_trees
from .treebank.download import download_treebank
from .treebank.trees import Tree, Treebank
from .treebank.writing import format_tree, write_treebank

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
    "Problem",
    "Query",
    "Question",
    "Report",
    "Scores",
    "Search",
    "Settings",
    "Tagger",
    "TrainingRun",
    "Tree",
    "Treebank",
    "add_spelling",
    "download_treebank",
    "edits",
    "evaluate",
    "format_tree",
    "from_networkx",
    "gradient_flow",
    "inspect",
    "inspect_sequence",
    "integrated_gradients",
    "leave_one_out",
    "load_model",
    "load_parser",
    "load_variants",
    "make_plan",
    "make_sequence_plan",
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
