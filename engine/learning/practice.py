"""Models and steps that are made to be watched."""

import math
from dataclasses import replace

from ..data.trees import Tree, Treebank
from ..inspection.questions import LossChoice
from ..networks.architecture import Architecture
from ..tasks.sentiment.first_model import continued_model
from ..tasks.sentiment.model import Model
from ..tasks.sentiment.task import make_plan
from ..training.division import train_split
from ..training.run import TrainingRun
from .step import LearningStep, learn_from

_MOST_TREES = 2000
_TREES_TO_READ = 20_000  # over all the epochs, which takes about a second
_SAFE_RATES = (0.1, 0.03, 0.01, 0.003, 0.001)
_SHAPE_SETTINGS = ("layers", "bidirectional", "activation", "init")


def small_model(like: Model, architecture: Architecture, trees: Treebank, units: int) -> Model:
    """The same kind of network with so few units that every number can be shown, and trained a little."""
    trees = train_split(trees)
    trees = trees.take(trees.labelled_trees()[:_MOST_TREES])
    settings = {name: getattr(like.settings, name) for name in _SHAPE_SETTINGS}
    settings |= {"dim": units, "embed": units, "dropout": 0.0, "cell_dropout": 0.0, "threads": 1}
    epochs = math.ceil(_TREES_TO_READ / max(len(trees), 1))
    plan = make_plan(trees, trees[:0], arch=architecture, epochs=epochs, **settings)
    return Model.required(TrainingRun(plan, device="cpu").result())


def practice_step(model: Model, tree: Tree, loss: LossChoice, rate: float | None) -> LearningStep:
    """New words get vectors of their own to learn. With no `rate`, it takes the one that lowers the loss most."""
    if model.unknown_words(tree):
        model = continued_model(model, Treebank.of([tree.unlabelled()], model.classes), model.settings, None)
    step = learn_from(model, tree, rate or _SAFE_RATES[0], loss)
    for smaller in () if rate else _SAFE_RATES[1:]:
        shorter = replace(step, rate=smaller)
        if step.loss_after < min(step.loss, shorter.loss_after):
            break
        step = shorter
    return step
