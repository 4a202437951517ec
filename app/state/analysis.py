"""The chosen model on a whole split: its evaluation and the search, worked out while a panel shows them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from psygnal import Signal

from ...engine import InputError, Predictions, Predictor, Query, Treebank
from ...engine.data.mapping import POLARITY, scale_map
from ...engine.evaluation.search import Matches
from ...engine.progress import Progress, part_of
from ...engine.readers.groupings import Grouping
from ...engine.sheets import Sheet, SheetValue, write_csv
from ...engine.tasks.registry import task_of
from ...engine.tasks.requests import ScoringRequest
from ...engine.tasks.sentiment.predictor import SentimentPredictor
from ...engine.tasks.sentiment.scoring import on_one_scale
from ...kernels.graph import Floats
from .answers import Answer
from .corpus import Corpus
from .jobs import Jobs
from .open_models import Entry, OpenModels
from .panel_state import PanelState
from .sentences import Sentences
from .study import HELD_OUT, UNSEEN, HeldOut, Study, held_out_study, study_of
from .training import Training


class Results(NamedTuple):
    study: Study
    matches: Matches


class Analysis(PanelState):
    searched = Signal()  # when something other than the search panel sets the query

    def __init__(self, jobs: Jobs, open_models: OpenModels, training: Training, sentences: Sentences) -> None:
        super().__init__()
        self._open_models = open_models
        self._training = training
        self._sentences = sentences
        self.ready = False
        self.split = ""
        self.portion = UNSEEN
        self.query = Query()
        self._held_out: HeldOut | None = None
        self.by_polarity = False  # whether the user has allowed scoring across scales
        self.study = Answer[Study]("study", jobs, self.refresh)
        self.results = Answer[Results]("search", jobs, self.refresh)
        self.scores = Answer[Sheet]("scores", jobs, self.refresh)  # in place of those, for a sequence model
        # Only the one job at a time touches this.
        self._known: dict[tuple[SentimentPredictor, str], tuple[NDArray[np.int32], Floats]] = {}
        sentences.opened.connect(self._start_afresh)

    @property
    def scales_differ(self) -> bool:
        trees = self._sentences.corpus.treebank
        return not self.of_sequences and any(entry.model.classes != trees.classes for entry in self._entries())

    @property
    def of_sequences(self) -> bool:
        return any(not entry.model.reads_trees for entry in self._entries())

    @property
    def held_out(self) -> HeldOut | None:
        """The latest fine-tuning's test, while its two models and its sentences are the ones on screen."""
        kept = self._held_out
        return kept if kept and (kept.corpus, kept.entries) == (self._sentences.corpus, self._entries()) else None

    def show_held_out(self, held_out: HeldOut) -> None:
        self._held_out = held_out
        self.choose("", self.scales_differ, HELD_OUT)

    def headed(self, header: Sequence[str]) -> list[str]:
        """With the models' names above their own columns, if there are two."""
        names = [entry.name.removesuffix(" (bundled)") for entry in self._entries()]
        if len(names) < 2 or "other model" not in header:
            return list(header)
        titles = {"percent": f"{names[0]}, %", "predicted": names[0]}
        titles["other model"] = f"{names[1]}, %" if "percent" in header else names[1]
        return [titles.get(title, title) for title in header]

    def choose(self, split: str, by_polarity: bool, portion: str = UNSEEN) -> None:
        self.split = split
        self.portion = portion
        self.by_polarity = by_polarity
        self.refresh()

    def find(self, query: Query, announce: bool = False) -> None:
        self.query = query
        self.refresh()
        if announce:
            self.searched.emit()

    def export_results(self, results: Results, path: Path, progress: Progress) -> None:
        search = results.study.search
        nodes = results.matches.nodes

        def rows() -> Iterator[list[SheetValue]]:
            for done, row in enumerate(search.rows(nodes, results.study.places)):
                progress(done / len(nodes))
                yield row

        write_csv(self.headed(search.header), rows(), path)

    def refresh(self) -> None:
        entries = self._entries()
        corpus = self._sentences.corpus
        if not (self.ready and self.wanted and entries and corpus.texts):
            self.study.forget()
            self.results.forget()
            self.scores.forget()
            self.changed.emit()
            return
        # A whole split cannot keep up with a run, so this follows the run's best epoch.
        shown = [one.model if self._training.live_run(one) else self._training.shown_model(one) for one in entries]
        if self.of_sequences:
            self.study.forget()
            self.results.forget()
            named = dict(zip((entry.name for entry in entries), shown, strict=True))
            split = self.split
            self.scores.ask((entries, corpus, split), shown, lambda: _score(named, corpus, split, self.scores.progress))
            self.changed.emit()
            return
        self.scores.forget()
        models = list(map(SentimentPredictor.required, shown))
        trees = corpus.treebank
        split = self.split
        mapping = POLARITY if self.by_polarity else None
        portion = self.portion
        subject = (entries, corpus, split, mapping, portion)
        if portion == HELD_OUT and (held_out := self.held_out):
            self.study.ask(subject, held_out.gains, lambda: held_out_study(held_out))
        else:
            self.study.ask(
                subject, (models, trees), lambda: self._study(models, trees, split, mapping, portion, corpus.groupings)
            )
        query = self.query
        if study := self.study.value:
            self.results.ask((subject, query), study.search, lambda: Results(study, study.search.find(query)))
        else:
            self.results.forget()
        self.changed.emit()

    def _entries(self) -> list[Entry]:
        """The first, and the second if it is for the same task."""
        entries = [entry for entry in (self._open_models.current, self._open_models.compared) if entry]
        return [entry for entry in entries if entry.model.task_name == entries[0].model.task_name]

    def _start_afresh(self) -> None:
        self._held_out = None
        self.query = replace(self.query, group=None)
        self.choose("test" if "test" in self._sentences.corpus.splits else "", by_polarity=False)

    def _study(
        self,
        models: list[SentimentPredictor],
        whole: Treebank,
        split: str,
        mapping: str | None,
        portion: str,
        groupings: Mapping[str, Grouping],
    ) -> Study:
        if not len(whole):
            raise InputError("These examples have no trees. Choose a model for their own task.")
        trees = whole.split(split) if split else whole
        found = []
        told = []
        self._known = {key: known for key, known in self._known.items() if key[0] in models and known[0] is whole.left}
        for place, model in enumerate(models):
            stated = mapping if model.classes != trees.classes else None
            if place and model.classes != trees.classes and not stated:
                break  # a second model on another scale is no reason to withhold the first one's figures
            if (model, split) not in self._known:  # new labels over the same brackets need no new predictions
                progress = part_of(self.study.progress, place / len(models), (place + 1) / len(models))
                self._known[model, split] = (
                    whole.left,
                    model.predict(trees, device="cpu", progress=progress).probabilities,
                )
            found.append(on_one_scale(model, Predictions(trees, self._known[model, split][1]), stated))
            if stated:
                told.append(scale_map(stated, model.classes, trees.classes).description)
        found = [one for one in found if one.trees.classes == found[0].trees.classes]
        places = whole.splits.get(split, np.arange(len(whole)))
        return study_of(models[: len(found)], found, trees, places, "; ".join(dict.fromkeys(told)), portion, groupings)


def _score(models: dict[str, Predictor], corpus: Corpus, split: str, progress: Progress) -> Sheet:
    rows: list[list[SheetValue]] = []
    for name, model in models.items():
        task = task_of(model)
        data = corpus.data_for(task, model.level, progress)
        chosen = data.split(split) if split else data.take(np.arange(len(data)))
        headline = task.evaluate(model, chosen, ScoringRequest(device="cpu", progress=progress)).headline
        rows.append([name, *headline.values()])
    return Sheet("Scores", ["model", *headline], rows)
