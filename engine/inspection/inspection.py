"""One model's reading of one text: a shape, its outputs, and the states behind them where there are any."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...kernels.graph import Floats
from ..data.chains import Chain, Shape
from ..data.predictions import Prediction
from ..errors import InputError
from .change import Change
from .states import Amounts, NodeStates, Term
from .wording import Wording

_SMALLEST_PROBABILITY = 1e-45


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Prediction):
    """`probabilities` has a row for each output: each node of a tree, or each node of a chain's top row."""

    shape: Shape
    wording: Wording
    states: NodeStates | None = None  # only a network has them
    targets: tuple[int, ...] = ()  # for tokens: the right ones or, where those are not `known`, the model's own
    known: bool = False
    written: tuple[str, ...] = ()  # the targets as text
    change: Change | None = None  # since before an edit
    chain: "Inspection | None" = None  # for a tree: a recurrent model's steps through the whole sentence

    @property
    def on_tree(self) -> bool:
        return self.shape is self.tree

    @property
    def drawn(self) -> "Inspection":
        """A chain that was asked for is shown in place of its tree."""
        return self.chain or self

    @property
    def activations(self) -> Floats:
        """The vector that each output is classified from."""
        return self._vectors.value

    @property
    def gradients(self) -> Floats:
        return self._vectors.gradient

    def terms(self, node: int) -> list[Term]:
        """The named values of the node's cell."""
        return self.states.terms(node) if self.states else []

    def probabilities_at(self, node: int) -> Floats | None:
        """None for a node that is not an output."""
        output = self.shape.output_at(node)
        return self.probabilities[output] if self.shape.output_nodes[output] == node else None

    @cached_property
    def surprisals(self) -> Amounts:
        """Of the targets, in bits."""
        chances = self.probabilities[np.arange(len(self.targets)), list(self.targets)].astype(np.float64)
        return np.abs(np.log2(np.maximum(chances, _SMALLEST_PROBABILITY)))

    def likeliest(self, output: int, most: int = 5) -> list[tuple[str, float]]:
        chances = self.probabilities[output]
        return [(self.wording.name_of(row), float(chances[row])) for row in np.argsort(-chances)[:most].tolist()]

    def gradient_by_distance(self) -> Amounts:
        """The gradient's norm 0, 1, 2… steps from the loss: back along a chain, or else on average down the tree."""
        if self.chain:
            return self.chain.gradient_by_distance()
        if self.states is None:
            return np.empty(0)
        if isinstance(self.shape, Chain):
            return np.trim_zeros(self.states.gradient_norms[self.shape.top_forward][::-1], "f")
        return np.bincount(self.tree.depths, self.states.gradient_norms) / np.bincount(self.tree.depths)

    @cached_property
    def _vectors(self) -> Term:
        if self.states is None:
            raise InputError("this model has no node vectors to show")
        return self.states.vectors(self.shape.output_nodes)
