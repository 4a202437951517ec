"""What the picked unit has learned, which units track what, and what switching some off costs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...engine import InputError, Model, Query, Scores, Treebank, UnitIndex, evaluate
from ...engine.analysis.units import QUALITIES, by_strength
from ...engine.data.mapping import POLARITY
from ...engine.data.prose import prose
from ...engine.inspection.states import VECTOR, Amounts, Unit
from ...kernels.graph import Floats, runs_of
from .analysis import Results
from .answers import Answer
from .open_models import Entry
from .panel_state import PanelState
from .session import Session
from .switches import Switches

SEARCH = "search"
LONGEST_PHRASE = 8  # words; in a longer one it is hard to see what drives the unit
_MOST_PHRASES = 12
_GLANCED_NODES = 12_000  # read first, for phrases to show while the rest is being read
_GLANCED_NODES_OF_A_TERM = 2000  # a term needs a trace, which is several times slower


class Phrase(NamedTuple):
    text: str
    value: float
    sentence: int
    node: int


class Profile(NamedTuple):
    highest: list[Phrase]
    lowest: list[Phrase]
    class_weights: Floats | None


class Cost(NamedTuple):
    split: str
    whole: Scores
    reduced: Scores


class Units(PanelState):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._focus = session.focus
        self._searching = False
        self._results: Results | None = None
        self._searches = 0
        self.switches = Switches(session.open_models, session.training)
        self.ranked_by = ""  # one of the keys of `tracks`; empty for the units' own order
        jobs = session.jobs
        self.index = Answer[UnitIndex]("unit index", jobs, self.refresh)
        self.glance = Answer[UnitIndex]("unit glance", jobs, self.refresh)  # of a few of the trees
        self.profile = Answer[Profile]("unit profile", jobs, self.refresh)
        self.tracks = Answer[Mapping[str, Amounts]]("unit tracks", jobs, self.refresh)
        self.cost = Answer[Cost]("cost of switching off", jobs, self.refresh)
        for event in (
            self._focus.changed,
            session.analysis.changed,
            session.labelling.labelled,
            self.switches.switched,
        ):
            event.connect(self.refresh)

    @property
    def entry(self) -> Entry | None:
        """The model that the inspector looks into or, if that is the copy with parts off, the whole one."""
        open_models = self._session.open_models
        entry = open_models.compared if self._focus.active is self._focus.other else open_models.current
        return self.switches.whole if entry and entry is self.switches.reduced else entry

    @property
    def model(self) -> Model | None:
        """A treebank cannot keep up with a run, so this follows the run's best epoch."""
        if (entry := self.entry) is None:
            return None
        model = entry.model if self.is_training else self._session.training.shown_model(entry)
        return model if isinstance(model, Model) else None

    @property
    def is_training(self) -> bool:
        return self._session.training.live_run(self.entry) is not None

    @property
    def problem(self) -> str:
        return self.index.problem or self.profile.problem

    def rank_by(self, quality: str) -> None:
        """Goes on to the unit that tracks it best."""
        self.ranked_by = quality
        if quality and (order := self.order()):
            self.pick(order[0])
        self.changed.emit()

    def order(self) -> list[int]:
        tracks = self.tracks.value or {}
        if self.ranked_by in tracks:
            return by_strength(tracks[self.ranked_by])
        return list(range(self.index.value.width if self.index.value else 0))

    def pick(self, number: int) -> None:
        self._focus.pick_unit(Unit(number, self._focus.unit.term))

    def back_to_vector(self) -> None:
        self._focus.pick_unit(Unit(0))

    def open_phrase(self, phrase: Phrase) -> None:
        self._session.show_sentence(phrase.sentence, phrase.node)
        self._focus.colour_by("unit")

    def refresh(self) -> None:
        self._follow_search()
        model = self.model
        trees = self._focus.corpus.treebank
        if self.wanted and self._session.ready and model and len(trees):
            self._ask_phrases(model, trees)
            self._ask_tracks()
            self._ask_cost(model, trees)
        elif not self._still_good(model, trees):
            for answer in (self.index, self.glance, self.profile, self.tracks, self.cost):
                answer.forget()
        self.changed.emit()

    def _still_good(self, model: Model | None, trees: Treebank) -> bool:
        """A finished index is kept behind another panel's tab, for as long as it is of what is on screen."""
        index = self.index.value
        return index is not None and index.model is model and index.treebank is trees

    def _follow_search(self) -> None:
        """A search has results only while some panel wants them."""
        analysis = self._session.analysis
        searching = self.wanted and analysis.query != Query()
        if searching != self._searching:
            self._searching = searching
            analysis.want("units", searching)

    def _ask_phrases(self, model: Model, trees: Treebank) -> None:
        term = self._focus.unit.term
        number = self._focus.unit.number
        subject = (self.entry, self._focus.corpus, term)
        if not self.index.is_about(subject):
            self.index.forget()
        stride = 1
        if self.index.value is None:
            stride = max(1, trees.rows // (_GLANCED_NODES if term == VECTOR else _GLANCED_NODES_OF_A_TERM))
        if stride > 1:
            self.glance.ask((subject, stride), None, lambda: UnitIndex(model, trees[::stride], term=term))
        else:
            self.glance.forget()
        # Not until the glance is over, which it would slow down.
        if stride == 1 or self.glance.value or self.glance.problem:
            self.index.ask(subject, (model, trees), lambda: UnitIndex(model, trees, self.index.progress, term=term))
        if index := self.index.value or self.glance.value:
            self.profile.ask((subject, number), index, lambda: _profile(index, number, stride))
        else:
            self.profile.forget()

    def _ask_tracks(self) -> None:
        if (index := self.index.value) is None:
            self.tracks.forget()
            return
        results = self._session.analysis.results.value if self._searching else None
        if results is not self._results:  # they hold arrays, so only their identity can be compared
            self._results = results
            self._searches += 1
        self.tracks.ask((self.entry, index.term), (index, self._searches), lambda: _tracks(index, results))

    def _ask_cost(self, model: Model, trees: Treebank) -> None:
        if (reduced := self.switches.reduced) and self.entry is self.switches.whole:
            self.cost.ask((reduced, trees), None, lambda: _cost(model, Model.required(reduced.model), trees))
        else:
            self.cost.forget()


def _profile(index: UnitIndex, number: int, stride: int) -> Profile:
    """The index has every `stride`th sentence."""

    def phrases(sign: int) -> list[Phrase]:
        found = []
        for node, value in index.extremes(number, sign, _MOST_PHRASES, LONGEST_PHRASE):
            sentence, place = index.trees.locate(node)
            found.append(Phrase(prose(index.phrase(node).split(" ")), value, sentence * stride, place))
        return found

    return Profile(phrases(1), phrases(-1), index.class_weights(number))


def _tracks(index: UnitIndex, results: Results | None) -> dict[str, Amounts]:
    """What does not vary in this treebank, such as the sentiment of one with no labels, is left out."""
    tracks = {quality: index.correlations(quality) for quality in QUALITIES}
    if results:
        tracks[SEARCH] = index.correlations(_found(results, index.treebank))
    return {quality: found for quality, found in tracks.items() if not np.isnan(found).any()}


def _found(results: Results, trees: Treebank) -> Amounts:
    """For each node: 1 if the search found it, 0 if not, and NaN if it did not look there."""
    searched = results.study.search.trees
    places = results.study.places
    found = np.full(trees.rows, np.nan)
    # Just after a sentence is added or the data changes, the search is of other trees.
    if places.max(initial=0) < len(trees) and np.array_equal(np.diff(trees.starts)[places], np.diff(searched.starts)):
        nodes = runs_of(trees.starts[places], np.diff(searched.starts))
        found[nodes] = 0
        found[nodes[results.matches.nodes]] = 1
    return found


def _cost(whole: Model, reduced: Model, treebank: Treebank) -> Cost:
    split = "dev" if "dev" in treebank.splits else ""
    trees = treebank.split(split) if split else treebank
    if not trees.has_labels:
        raise InputError("These sentences have no labels to score against.")
    mapping = None if whole.classes == trees.classes else POLARITY
    return Cost(split, evaluate(whole, trees, mapping, device="cpu"), evaluate(reduced, trees, mapping, device="cpu"))
