"""A sentiment model, which classifies every node of a tree."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....kernels.graph import Floats, Graph, Ints
from ....kernels.program import Program
from ....kernels.work import Work
from ...data.predictions import Predictions, softmax
from ...data.trees import Tree, Treebank
from ...errors import InputError
from ...networks.architecture import CLASSIFIER, CLASSIFIER_BIAS, WORD_TABLE, Targets
from ...networks.network import Network
from ...networks.spelling import Spelling
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...progress import Progress, no_progress
from ...text.sentences import Sentences, as_treebank

_NO_TARGETS = Targets()
_NODES_AT_ONCE = 100_000  # a recurrent network's graph has many rows for each


@dataclass(frozen=True, eq=False, repr=False)
class Model(Network):
    spelling: Spelling | None = None  # gives vectors to words outside the vocabulary

    @cached_property
    def program(self) -> Program:
        return self.architecture.program(self.settings, len(self.vocabulary), self.classes)

    def rows_in(self, data: Treebank) -> int:
        return len(data.labels)

    def predict(
        self, trees: Sentences, *, device: str = "auto", threads: int | None = None, progress: Progress = no_progress
    ) -> Predictions:
        """Class probabilities for every node. Text is parsed, into one tree for each string."""
        treebank = as_treebank(trees, self.classes)
        return Predictions(
            treebank, self._infer(treebank, device, threads, roots=False, vectors=False, progress=progress)
        )

    def predict_roots(self, trees: Sentences, *, device: str = "auto", threads: int | None = None) -> Floats:
        """Class probabilities for whole sentences alone, which for a recurrent network is far less work."""
        return self._infer(as_treebank(trees, self.classes), device, threads, roots=True, vectors=False)

    def root_vectors(self, trees: Sentences, *, device: str = "auto", threads: int | None = None) -> Floats:
        return self._infer(as_treebank(trees, self.classes), device, threads, roots=True, vectors=True)

    def node_vectors(self, trees: Sentences, *, device: str = "auto", threads: int | None = None) -> Floats:
        """A row for every node, in the order of `predict`'s probabilities."""
        return self._infer(as_treebank(trees, self.classes), device, threads, roots=False, vectors=True)

    def classify(self, vectors: Floats) -> Floats:
        """Class probabilities for vectors such as `root_vectors` gives."""
        return softmax(np.einsum("ij,kj->ik", vectors, self.weights[CLASSIFIER]) + self.weights[CLASSIFIER_BIAS])

    def unknown_words(self, tree: Tree) -> list[int]:
        """The places of the tokens that have no trained vector."""
        return [place for place, token in enumerate(tree.tokens) if token not in self.vocabulary]

    def suited_to(self, trees: Treebank) -> "Model":
        """A model for just these trees, with a vector spelled out for each word that this one does not know."""
        return self._narrowed(trees)[0]

    def root_graph(self, trees: Treebank) -> tuple[Graph, Ints]:
        return self.architecture.root_graph(self.settings, trees, self.vocabulary.encode(trees))

    def graph(self, trees: Treebank, lesson: Targets = _NO_TARGETS) -> Graph:
        return self.architecture.graph(self.settings, trees, self.vocabulary.encode(trees), lesson)

    def check_scale(self, trees: Treebank) -> None:
        """Label 1 is negative among five classes, neutral among three and positive among two."""
        if trees.classes != self.classes or trees.labels.max(initial=0) >= self.classes:
            found = max(trees.classes, int(trees.labels.max(initial=0)) + 1)
            raise InputError(
                f"{trees.source}: its labels are on a scale of {found} classes, but the model has {self.classes}; "
                "to compare them by polarity give --map polarity, or if that scale is misjudged, --classes"
            )

    def _narrowed(self, trees: Treebank) -> tuple["Model", Ints]:
        """Loading a whole table would be most of the work. Also gives each lexicon entry's row in the new one."""
        used = trees.words_used()[0]
        words = list(map(trees.lexicon.__getitem__, used.tolist()))
        rows = np.concatenate([[UNKNOWN], self.vocabulary.rows(words)])
        table = self.weights[WORD_TABLE].take(rows, axis=0)
        unknown = np.flatnonzero(rows[1:] == UNKNOWN)
        if self.spelling and len(unknown):
            table[1 + unknown] = self.spelling.vectors([words[place].lower() for place in unknown.tolist()])
        new_rows = np.zeros(len(trees.lexicon) + 1, np.int32)  # the last is for nodes that are not words
        new_rows[used] = np.arange(1, len(rows))
        vocabulary = Vocabulary([self.vocabulary.words[UNKNOWN], *words])
        return replace(
            self, vocabulary=vocabulary, weights={**self.weights, WORD_TABLE: table}, spelling=None
        ), new_rows

    def _infer(
        self,
        trees: Treebank,
        device: str,
        threads: int | None,
        roots: bool,
        vectors: bool,
        progress: Progress = no_progress,
    ) -> Floats:
        (model, rows) = self._narrowed(trees)
        network = self.architecture
        outputs = []
        output = model.program.stages[-1].values[0] if vectors else None
        with model.open(device, threads, output, work=Work(self.rows_in(trees))) as executor:
            for part in trees.batches(_NODES_AT_ONCE, progress) if len(trees) else [trees]:
                given = (self.settings, part, rows.take(part.words))
                graph, wanted = (
                    network.root_graph(*given) if roots else (network.graph(*given, _NO_TARGETS), slice(None))
                )
                outputs.append(executor.infer(graph)[wanted])
        return outputs[0] if len(outputs) == 1 else np.concatenate(outputs)


def for_sentiment(model: Network) -> Model:
    if not isinstance(model, Model):
        raise model.wrong_task("sentiment")
    return model
