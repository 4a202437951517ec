"""The n-gram language model, which is counted and not trained. Each line starts afresh."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....kernels.graph import Floats, Graph
from ....kernels.work import LITTLE_WORK, Work
from ...data.examples import Examples
from ...progress import Progress, no_progress
from ..sequences.model import END_ROW, Infer
from .kneser_ney import Grams, KneserNey, count_grams
from .model import LanguageModel, Predictor

_ORDERS_TO_TRY = {"word": range(1, 6), "char": range(2, 10)}
_WITHOUT_DEV = {"word": 3, "char": 6}


@dataclass(frozen=True, eq=False, repr=False)
class NgramModel(LanguageModel):
    @property
    def title(self) -> str:
        return f"Kneser-Ney {self.settings.order}-gram {self.noun}"

    @property
    def description(self) -> str:
        return f"{self.title}: {len(self.vocabulary):,} symbols"

    @cached_property
    def smoothed(self) -> KneserNey:
        tables: dict[str, Any] = dict(self.weights)
        grams = [Grams(tables[f"keys_{n}"], tables[f"counts_{n}"]) for n in range(1, self.settings.order + 1)]
        return KneserNey(grams, self.classes, self.settings.discount)

    def counted_on(self, train: Examples, dev: Examples, progress: Progress = no_progress) -> "NgramModel":
        """With the order that is best on dev, unless the settings name one."""
        _, targets, starts = self.stream(train)
        level = self.settings.level
        best = (np.inf, self)
        orders = (
            [self.settings.order or _WITHOUT_DEV[level]]
            if self.settings.order or not len(dev)
            else _ORDERS_TO_TRY[level]
        )
        for done, order in enumerate(orders):
            progress(done / len(orders))
            grams = enumerate(count_grams(targets, starts, self.classes, order), 1)
            tables = {f"{name}_{n}": table for n, own in grams for name, table in own._asdict().items()}
            model = replace(self, settings=replace(self.settings, order=order), weights=tables)
            if (bits := model.surprisals_of(dev, _no_network).sum()) < best[0]:
                best = (bits, model)
        return best[1]

    def surprisals_of(self, examples: Examples, infer: Infer, progress: Progress = no_progress) -> NDArray[np.float64]:
        return -np.log2(self.smoothed.chances(*self.stream(examples)[1:]))

    def distributions(self, examples: Examples, infer: Infer) -> Floats:
        with self.predicting("cpu") as predict:
            return np.array([predict([symbol]) for symbol in self.stream(examples)[0].tolist()])

    @contextmanager
    def inferring(self, device: str = "auto", threads: int | None = None, work: Work = LITTLE_WORK) -> Iterator[Infer]:
        yield _no_network

    @contextmanager
    def predicting(self, device: str) -> Iterator[Predictor]:
        line: list[int] = []

        def predict(symbols: Sequence[int]) -> Floats:
            line[:] = symbols[1:] if symbols[0] == END_ROW else [*line[-self.settings.order :], *symbols]
            return self.smoothed.after(line).astype(np.float32)

        yield predict


def _no_network(_graph: Graph) -> Floats:
    raise AssertionError("an n-gram model has no graph to run")
