"""All that there is to draw of what one model makes of one sentence."""

from dataclasses import dataclass

from ...engine import Inspection, Tree
from ...engine.analysis.contributions import Contributions
from ...engine.inspection.change import Change
from ...engine.pictures.geometry import Shape
from ...engine.tasks.sequences.inspection import SequenceInspection


@dataclass(frozen=True, eq=False)
class Scene:
    """If there are `steps`, or the inspection has a chain, that is drawn in place of the tree."""

    tree: Tree
    gold_classes: int
    inspection: Inspection | None
    mode: str
    contributions: Contributions | None = None
    unknown: frozenset[int] = frozenset()  # the places of words that have no trained vector
    folded: frozenset[int] = frozenset()
    steps: SequenceInspection | None = None

    @property
    def shape(self) -> Shape:
        if self.steps:
            return self.steps.chain
        return self.inspection.chain.chain if self.inspection and self.inspection.chain else self.tree

    @property
    def change(self) -> Change | None:
        return self.inspection.change if self.inspection and self.shape is self.tree else None
