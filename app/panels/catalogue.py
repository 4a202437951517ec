"""Every panel, in the order of their tabs and menu entries."""

from .alternatives import AlternativesPanel
from .evaluation import EvaluationPanel
from .gradient_flow import GradientFlowPanel
from .inspector import InspectorPanel
from .learning.panel import LearningPanel
from .output import OutputPanel
from .panel import Panel
from .phrase_map import MapPanel
from .reading import ReadingPanel
from .runs import RunsPanel
from .search import SearchPanel
from .sentences import SentencesPanel
from .training import TrainingPanel
from .units.panel import UnitsPanel
from .variants import VariantsPanel
from .weights import WeightsPanel

PANELS: list[type[Panel]] = [
    SentencesPanel,
    InspectorPanel,
    AlternativesPanel,
    MapPanel,
    LearningPanel,
    WeightsPanel,
    RunsPanel,
    TrainingPanel,
    GradientFlowPanel,
    VariantsPanel,
    EvaluationPanel,
    SearchPanel,
    UnitsPanel,
    OutputPanel,
    ReadingPanel,
]
