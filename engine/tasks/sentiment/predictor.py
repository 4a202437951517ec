"""Anything that gives every node of a tree a sentiment class."""

from abc import abstractmethod

from ....kernels.graph import Floats
from ...data.predictions import Predictions
from ...data.scales import class_names
from ...data.trees import Tree
from ...inspection.change import compare
from ...inspection.inspection import Inspection
from ...inspection.questions import LossChoice, Question, root_loss
from ...inspection.wording import Style, Wording
from ...networks.predictor import Predictor
from ...progress import Progress, no_progress
from ...text.sentences import Sentences, as_treebank


class SentimentPredictor(Predictor):
    task_name = "sentiment"
    activity = "sentiment"
    reads_trees = True

    @abstractmethod
    def predict(
        self, trees: Sentences, /, *, device: str = "auto", threads: int | None = None, progress: Progress = no_progress
    ) -> Predictions:
        """Class probabilities for every node. Text is parsed, into one tree for each string."""

    def predict_roots(self, trees: Sentences, *, device: str = "auto", threads: int | None = None) -> Floats:
        """Class probabilities for whole sentences alone."""
        predictions = self.predict(trees, device=device, threads=threads)
        return predictions.probabilities[predictions.trees.roots]

    def sentence(self, text: str) -> Tree:
        return as_treebank(text, self.classes)[0]

    def inspect(self, question: Question, *, device: str = "cpu") -> Inspection:
        """Without a network there are no states, only what `predict` gives."""
        [now] = self.predict(question.tree, device=device)
        change = compare(self.predict(question.before, device=device)[0], now) if question.before else None
        return Inspection(question.tree, now.probabilities, question.tree, self.wording, change=change)

    def flow_loss(self, tree: Tree) -> LossChoice:
        return root_loss(self.classes, tree, tree.classes or max(self.classes, max(tree.labels) + 1))

    @property
    def wording(self) -> Wording:
        return Wording(Style.SENTIMENT, class_names(self.classes).__getitem__, "Class probabilities")
