"""Tree networks: a cell for words, a cell that joins two children, and a classifier on every node."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...kernels.graph import Block, Graph, Ints
from ...kernels.ops import CellOps, Ops, Value
from ...kernels.program import Definition, Program, State
from ..data.trees import NO_NODE, Treebank
from ..errors import InputError
from .architecture import CLASSIFIER_STAGE, PHRASE_STAGE, WORD_STAGE, Architecture, Targets
from .recording import Recording
from .settings import Settings

LEFT = 0
RIGHT = 1
_NODE_STAGES = (WORD_STAGE, PHRASE_STAGE)


def children(ops: CellOps, dim: int) -> Value:
    """[left; right]."""
    return ops.concat(ops.gather(LEFT, dim).named("left child"), ops.gather(RIGHT, dim).named("right child"))


@dataclass(frozen=True, kw_only=True, eq=False)
class TreeNetwork(Architecture):
    phrase: Callable[[CellOps, Settings], State]
    word: Callable[[CellOps, Value, Settings], State] | None = None  # without one, a word's vector is its state

    def uses(self, setting: str) -> bool:
        return self.word is not None if setting == "embed" else super().uses(setting)

    def implied_settings(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {} if self.word else {"embed": values["dim"]}

    def check(self, settings: Settings) -> None:
        super().check(settings)
        if self.word is None and settings.embed != settings.dim:
            raise InputError(f"in {settings.arch}, words and phrases have vectors of one size, so embed must equal dim")

    def program(self, settings: Settings, words: int, classes: int) -> Program:
        def word(ops: Ops) -> State:
            vector = self.word_vector(ops, settings, words)
            return self.word(ops.for_cell(), vector, settings) if self.word else vector

        def phrase(ops: Ops) -> State:
            return self.phrase(ops.for_cell(), settings)

        return Program.record(
            {
                WORD_STAGE: word,
                PHRASE_STAGE: Definition(phrase, links=[_NODE_STAGES, _NODE_STAGES]),
                CLASSIFIER_STAGE: self.classifier_stage(_NODE_STAGES, settings.dim, classes, settings.cell_dropout),
            }
        )

    def graph(self, program: Program, settings: Settings, trees: Treebank, symbols: Ints, targets: Targets) -> Graph:
        word, phrase, classifier = map(program.stage_names.index, (*_NODE_STAGES, CLASSIFIER_STAGE))
        nodes = np.arange(len(symbols), dtype=np.int32)
        inner = trees.left != NO_NODE
        # Arithmetic, since words and phrases alternate too irregularly for np.where to be quick. A word's links are -1.
        stages = np.int8(word) + np.int8(phrase - word) * inner
        left = trees.left + inner * trees.first_nodes()
        right = inner * nodes - 1
        return Graph.join(
            Block(trees.starts, stages, trees.heights, (left, right), symbols, unknown_rate=targets.unknown_rate),
            Block(trees.starts, classifier, links=(nodes,), symbol=targets.labels, weight=targets.weights),
        )

    def recordings(self, settings: Settings) -> dict[str, Recording]:
        program = self.program(settings, words=1, classes=2)
        recordings = {"phrase": Recording.of(program.stage(PHRASE_STAGE))}
        if self.word:
            lookup_and_dropout = 2 if settings.dropout else 1
            recordings["word"] = Recording.of(program.stage(WORD_STAGE), given=lookup_and_dropout)
        return recordings
