"""All that there is to draw of what one model makes of one sentence."""

from dataclasses import dataclass

from ...engine import Inspection, Tree
from ...engine.analysis.contributions import Contributions
from ...engine.data.chains import Shape
from ...engine.inspection.change import Change
from ...engine.inspection.states import FIRST_UNIT, Unit


@dataclass(frozen=True, eq=False)
class Scene:
    """If the inspection is of a chain, or has one, that is drawn in place of the tree."""

    tree: Tree
    gold_classes: int
    inspection: Inspection | None
    mode: str
    contributions: Contributions | None = None
    unknown: frozenset[int] = frozenset()  # the places of words that have no trained vector
    folded: frozenset[int] = frozenset()
    unit: Unit = FIRST_UNIT  # what the mode "unit" colours by
    rival: Inspection | None = None  # of the same tree, by the model beside this one

    @property
    def shape(self) -> Shape:
        return self.inspection.drawn.shape if self.inspection else self.tree

    @property
    def change(self) -> Change | None:
        return self.inspection.drawn.change if self.inspection else None
