"""Heat maps of the chosen model's parameters, which follow a run while their panel is open."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine import LossChoice, Question, TrainingRun
from ...engine.analysis.weight_maps import Quantity, WeightMap, WeightMaps
from ...engine.data.scales import class_names
from ...engine.networks.network import Network
from ...engine.networks.parameter_names import describe_parameter
from ...kernels.ops import Kind, Parameter
from .answers import Answer
from .open_models import Entry
from .panel_state import PanelState
from .session import Session

LEVELS = 129  # of colour; the middle one is zero
_MOST_CELLS = {"alone": 640, "among others": 160}  # along one side; a larger map is drawn from every so-many-th
_FULL_AT_PERCENTILE = 99  # so that a few large entries do not leave all the others pale


class HeatMap(NamedTuple):
    weights: WeightMap
    full: float  # the size from which an entry has the full colour
    levels: NDArray[np.uint8]


class WeightsFigure(NamedTuple):
    maps: list[HeatMap]
    caption: str  # says what the numbers are

    @property
    def full(self) -> float | None:
        """None if each map has a scale of its own."""
        scales = {heat_map.full for heat_map in self.maps}
        return scales.pop() if len(scales) == 1 else None


class WeightsState(PanelState):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._training = session.training
        self.name: str | None = None  # of the parameter that is opened; None for all of them
        self.slice: int | None = None  # likewise, of a tensor
        self.quantity = Quantity.WEIGHTS
        self.parameters: dict[str, Parameter] = {}
        self.descriptions: dict[str, str] = {}
        self._listed_for: Entry | None = None
        self._hint = ""
        self._figure = Answer[WeightsFigure]("weights", session.jobs, self._arrived)
        self._sharing: TrainingRun | None = None
        session.focus.changed.connect(self.refresh)
        self._training.advanced.connect(self.refresh)

    @property
    def figure(self) -> WeightsFigure | None:
        return self._figure.value

    @property
    def hint(self) -> str:
        """Why there is no figure, and what to do about it."""
        if problem := self._figure.problem:
            return f"There is nothing to show, since {problem}. Choose another sentence."
        return self._hint

    @property
    def slices(self) -> int:
        """Of the opened parameter, if it is a tensor."""
        parameter = self.parameters.get(self.name or "")
        return parameter.shape[0] if parameter and parameter.kind is Kind.TENSOR else 0

    def open(self, name: str | None, tensor_slice: int | None = None) -> None:
        self.name = name
        self.slice = tensor_slice
        self.refresh()
        self.changed.emit()

    def open_map(self, weights: WeightMap) -> None:
        """One level down: from all parameters to one, and from all of a tensor's slices to one."""
        self.open(weights.name, weights.slice if self.name else None)

    def go_back(self) -> None:
        self.open(None if self.slice is None else self.name)

    def show(self, quantity: Quantity) -> None:
        self.quantity = quantity
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        entry = self._session.open_models.current
        self._share_weights(self._training.live_run(entry) if self.wanted else None)
        before = (self._listed_for, self._hint, self.figure is None)
        self._list_parameters(entry)
        self._hint = self._obstacle(entry)
        if self.wanted and entry and not self._hint:
            self._ask(entry)
        else:
            self._figure.forget()
        if (self._listed_for, self._hint, self.figure is None) != before:
            self.changed.emit()

    def _arrived(self) -> None:
        self.changed.emit()
        self.refresh()

    def _share_weights(self, run: TrainingRun | None) -> None:
        """Copying them costs the run a little, so it does so only for as long as they are looked at."""
        if run is not self._sharing:
            if self._sharing:
                self._sharing.share_weights(False)
            if run:
                run.share_weights(True)
            self._sharing = run

    def _list_parameters(self, entry: Entry | None) -> None:
        if entry is self._listed_for:
            return
        self._listed_for = entry
        self.parameters = {}
        self.descriptions = {}
        if entry and isinstance(entry.model, Network):
            program = entry.model.program
            self.parameters = {one.name: one for one in program.parameters if one.saved}
            self.descriptions = {name: describe_parameter(program, name) for name in self.parameters}
        if self.name not in self.parameters:
            self.name = None
        if self.slice is not None and self.slice >= self.slices:
            self.slice = None

    def _obstacle(self, entry: Entry | None) -> str:
        if not (entry and self._session.ready and self._session.focus.tree):
            return "The weights appear here once a model and a sentence are open."
        if not self.parameters:
            return "This model has no weights to show. Choose a network under Model, or press Train."
        if self.quantity is Quantity.CHANGE and entry not in self._training.origins:
            return "This model was not trained here, so its first weights are not known. Press Train to start a run."
        return ""

    def _ask(self, entry: Entry) -> None:
        focus = self._session.focus
        tree = focus.tree
        moment = self._weights_on_screen(entry)
        live = self._training.live_run(entry)
        # Until the tree has turned to a newly chosen model, its loss may be one that does not suit that model.
        if not (tree and moment and focus.main.model is (live.plan.start if live else moment[0])):
            return
        model, when = moment
        question = Question(tree, focus.loss(focus.main), answer=focus.answer_for(model))
        origin = self._training.origins.get(entry)
        quantity = self.quantity
        name = self.name
        tensor_slice = self.slice
        captions = {
            Quantity.WEIGHTS: f"The weights of {entry.name}{when}.",
            Quantity.GRADIENT: f"The gradient of {_loss_in_words(model, question.loss)} in the sentence on screen.",
            Quantity.CHANGE: f"Each weight{when}, less what it was {_start_in_words(bool(origin and origin.resumed))}.",
        }
        caption = captions[quantity]

        def work() -> WeightsFigure:
            start = origin.start if origin and quantity is Quantity.CHANGE else None
            maps = WeightMaps(model, question, quantity, start)
            return WeightsFigure(_heat_maps(maps, name, tensor_slice), caption)

        self._figure.ask((entry, name, tensor_slice, quantity), (model, question, caption), work)

    def _weights_on_screen(self, entry: Entry) -> tuple[Network, str] | None:
        """With words that say when they are from."""
        training = self._training
        frame = training.rewound if entry is training.entry else None
        if training.live_run(entry):
            frame = training.snapshot.recent if training.snapshot else None
            if frame is None:
                return None
        if frame:
            return frame.model, f" at step {frame.step:,}"
        return Network.required(entry.model), " as training kept it" if entry in training.origins else ""


def _start_in_words(resumed: bool) -> str:
    return "when the run was resumed" if resumed else "at step 0"


def _loss_in_words(model: Network, loss: LossChoice) -> str:
    if not model.reads_trees:
        outputs: dict[int | str, str] = {"all": "all outputs", "root": "the last output"}
        return f"the loss of {outputs.get(loss.node, 'the selected output')}"
    if loss.node == "all":
        return "the summed loss of all labelled nodes"
    aim = "its gold label" if loss.label is None else f"“{class_names(model.classes)[loss.label]}”"
    return f"one node's loss, aimed at {aim},"


def _heat_maps(maps: WeightMaps, name: str | None, tensor_slice: int | None) -> list[HeatMap]:
    if name is None:
        return [heat_map for one in maps.overview() for heat_map in _on_one_scale([one], _MOST_CELLS["among others"])]
    chosen = maps.of(name)
    if tensor_slice is not None:
        chosen = [chosen[tensor_slice]]
    return _on_one_scale(chosen, _MOST_CELLS["alone" if len(chosen) == 1 else "among others"])


def _on_one_scale(maps: list[WeightMap], most_cells: int) -> list[HeatMap]:
    down, across = (math.ceil(side / most_cells) for side in maps[0].values.shape)
    drawn = np.nan_to_num(np.stack([one.values[::down, ::across] for one in maps])).astype(np.float64)
    sizes = np.abs(drawn[drawn != 0])
    # With one significant figure the key is easy to read, and does not flicker during a run.
    full = float(f"{np.percentile(sizes, _FULL_AT_PERCENTILE):.1g}") if len(sizes) else 0.0
    levels = np.rint((np.clip(drawn / (full or 1), -1, 1) + 1) * (LEVELS // 2)).astype(np.uint8)
    return [HeatMap(one, full, own_levels) for one, own_levels in zip(maps, levels, strict=True)]
