"""A network that classifies every node of a tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ....kernels.executor import Executor
from ....kernels.graph import Floats, Graph, Ints
from ....kernels.program import Program
from ....kernels.work import Work
from ...data.predictions import Prediction, Predictions, softmax
from ...data.trees import Tree, Treebank, check_scale
from ...errors import InputError
from ...inspection.change import compare
from ...inspection.inspection import Inspection
from ...inspection.questions import ALL_OUTPUTS, LossChoice, Question
from ...inspection.states import NodeStates, rows_of_parents
from ...networks.architecture import CLASSIFIER, CLASSIFIER_BIAS, WORD_TABLE, Targets, classified_vector
from ...networks.network import Network
from ...networks.recurrent import RecurrentNetwork
from ...networks.spelling import Spelling
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...progress import Progress, no_progress
from ...tensor_files import Tensors, in_group
from ...text.sentences import Sentences, as_treebank
from .chains import trace_chain
from .long_texts import needs_pieces, of_any_length
from .predictor import SentimentPredictor

_NO_TARGETS = Targets()
_NODES_AT_ONCE = 100_000  # a recurrent network's graph has many rows for each
_TRACED_NODES_AT_ONCE = 1000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(Network, SentimentPredictor):
    spelling: Spelling | None = None  # gives vectors to words outside the vocabulary

    @cached_property
    def program(self) -> Program:
        return self.architecture.program(self.settings, len(self.vocabulary), self.classes)

    @property
    def has_chain(self) -> bool:
        return isinstance(self.architecture, RecurrentNetwork)

    def predict(
        self, trees: Sentences, *, device: str = "auto", threads: int | None = None, progress: Progress = no_progress
    ) -> Predictions:
        treebank = as_treebank(trees, self.classes)
        predict_nodes = partial(
            self._infer, device=device, threads=threads, roots=False, vectors=False, progress=progress
        )
        if not self.has_chain:
            return Predictions(treebank, predict_nodes(treebank))
        predict_roots = partial(self.predict_roots, device=device, threads=threads)
        return Predictions(treebank, of_any_length(treebank, predict_nodes, predict_roots))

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
        return [place for place, token in enumerate(tree.tokens) if token not in self.vocabulary]

    def unknown_word_remark(self) -> str:
        return "unknown word, read by its spelling" if self.spelling else "unknown word"

    def inspect(self, question: Question, *, device: str = "cpu") -> Inspection:
        trees = Treebank.of(tree.unlabelled() for tree in (question.tree, question.before) if tree)
        if self.has_chain and needs_pieces(trees).any():
            wording = replace(self.wording, notes=("predictions only: too long to trace",))
            return replace(SentimentPredictor.inspect(self, question, device=device), wording=wording)
        model = self.suited_to(trees)
        with model.open(device, threads=1) as executor:
            return model.inspect_on(executor, question)

    def inspect_on(self, executor: Executor, question: Question) -> Inspection:
        tree = question.tree
        [inspection] = self._traced(executor, [tree], question.loss)
        if question.chain and self.has_chain:
            chain, probabilities, states = trace_chain(executor, self, tree, question.loss.targets(tree)[-1])
            inspection = replace(inspection, chain=Inspection(tree, probabilities, chain, self.wording, states))
        if question.before:
            before = Prediction(question.before, executor.infer(self.graph(Treebank.of(question.before))))
            inspection = replace(inspection, change=compare(before, inspection))
        return inspection

    def inspect_each(self, trees: Treebank, *, device: str = "auto") -> Iterator[Inspection]:
        """Many trees in bounded memory, each with the loss of all its labelled nodes."""
        model = self.suited_to(trees)
        with model.open(device, threads=1, work=Work(trees.rows)) as executor:
            for some in trees.batches(_TRACED_NODES_AT_ONCE):
                yield from model._traced(executor, list(some), ALL_OUTPUTS)

    def suited_to(self, trees: Treebank) -> "Model":
        """A model for just these trees, with a vector spelled out for each word that this one does not know."""
        return self._narrowed(trees)[0]

    def root_graph(self, trees: Treebank) -> tuple[Graph, Ints]:
        return self.architecture.root_graph(self.program, self.settings, trees, self.vocabulary.encode(trees))

    def graph(self, trees: Treebank, targets: Targets = _NO_TARGETS) -> Graph:
        return self.architecture.graph(self.program, self.settings, trees, self.vocabulary.encode(trees), targets)

    def file_description(self) -> dict[str, Any]:
        return {**super().file_description(), "alphabet": self.spelling.alphabet if self.spelling else None}

    def helper_tensors(self) -> Tensors:
        return in_group("spelling", self.spelling.weights) if self.spelling else {}

    def _traced(self, executor: Executor, trees: Sequence[Tree], loss: LossChoice) -> list[Inspection]:
        treebank = Treebank.of(trees, self.classes)
        if loss.node == "all" or loss.label is None:  # it follows gold labels
            check_scale(treebank, self.classes)
        labels = np.array([label for tree in trees for label in loss.targets(tree)], np.int32)
        if labels.max() >= self.classes:
            raise InputError(f"the label {labels.max()} is out of range for a model with {self.classes} classes")
        graph = self.graph(treebank, Targets(labels, apart=True))
        trace = executor.trace(graph)
        inspections = []
        for index, tree in enumerate(trees):
            outputs = graph.first_output + np.arange(treebank.starts[index], treebank.starts[index + 1])
            rows = graph.links[0, outputs]
            probabilities, _ = trace.read(trace.layout.program.output, outputs)
            states = NodeStates(graph, trace, rows, rows_of_parents(rows, tree.parents))
            inspections.append(Inspection(tree, probabilities, tree, self.wording, states))
        return inspections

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
        weights = {**self.weights, WORD_TABLE: table}
        return replace(self, vocabulary=vocabulary, weights=weights, spelling=None), new_rows

    def _infer(
        self,
        trees: Treebank,
        device: str,
        threads: int | None,
        roots: bool,
        vectors: bool,
        progress: Progress = no_progress,
    ) -> Floats:
        model, rows = self._narrowed(trees)
        program = model.program
        outputs = []
        output = classified_vector(program) if vectors else None
        with model.open(device, threads, output, work=Work(trees.rows)) as executor:
            for part in trees.batches(_NODES_AT_ONCE, progress) if len(trees) else [trees]:
                symbols = rows.take(part.words)
                if roots:
                    graph, wanted = self.architecture.root_graph(program, self.settings, part, symbols)
                    outputs.append(executor.infer(graph)[wanted])
                else:
                    graph = self.architecture.graph(program, self.settings, part, symbols, _NO_TARGETS)
                    outputs.append(executor.infer(graph))
        return outputs[0] if len(outputs) == 1 else np.concatenate(outputs)
