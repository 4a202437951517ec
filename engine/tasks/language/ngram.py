"""The n-gram language model, which is counted and not trained. Each line starts afresh."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ....kernels.graph import Floats
from ...data.chains import Chain
from ...data.examples import Examples
from ...inspection.inspection import Inspection
from ...inspection.questions import Question
from ...inspection.states import Amounts
from ...networks.architecture import ModelKind
from ...progress import Progress, no_progress
from ...tensor_files import Tensors
from ..sequences.model import END_ROW
from .kneser_ney import Grams, KneserNey, count_grams
from .model import LanguageModel, NextToken

NGRAM = ModelKind(title="Kneser-Ney n-gram", options=("level", "order", "discount"))

_ORDERS_TO_TRY = {"word": range(1, 6), "char": range(2, 10)}
_WITHOUT_DEV = {"word": 3, "char": 6}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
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
        orders: Sequence[int] = _ORDERS_TO_TRY[self.level]
        if self.settings.order or not len(dev):
            orders = [self.settings.order or _WITHOUT_DEV[self.level]]
        best = self
        fewest_bits = math.inf
        for done, order in enumerate(orders):
            progress(done / len(orders))
            grams = enumerate(count_grams(targets, starts, self.classes, order), 1)
            tables = {f"{name}_{n}": table for n, own in grams for name, table in own._asdict().items()}
            model = replace(self, settings=replace(self.settings, order=order), weights=tables)
            bits = model.surprisals_of(dev).sum()
            if bits < fewest_bits:
                best = model
                fewest_bits = bits
        return best

    def with_tables(self, tensors: Tensors) -> "NgramModel":
        """From a file, and so checked, within `opened`."""
        contexts = 1
        for length in range(1, max(self.settings.order, 1) + 1):
            keys = tensors[f"keys_{length}"]
            counts = tensors[f"counts_{length}"]
            shaped = (keys.dtype.name, counts.dtype.name, keys.ndim, keys.shape) == ("int64", "int32", 1, counts.shape)
            gaps = np.diff(keys, prepend=-1, append=contexts * (self.classes + 1)) if shaped else np.zeros(1)
            if not (len(keys) and (gaps > 0).all() and (counts >= 0).all()):
                raise ValueError(f"its {length}-grams make no sense")
            contexts = len(keys)
        return replace(self, weights=dict(tensors))

    def surprisals_of(
        self, examples: Examples, device: str = "cpu", threads: int | None = None, progress: Progress = no_progress
    ) -> Amounts:
        _, targets, starts = self.stream(examples)
        return -np.log2(self.smoothed.chances(targets, starts))

    def inspect(self, question: Question, *, device: str = "cpu") -> Inspection:
        def read(example: Examples, _chain: Chain) -> tuple[Floats, None]:
            with self.predicting(device) as next_token:
                return np.array([next_token([symbol]) for symbol in self.stream(example)[0].tolist()]), None

        return self.inspected(question, (), read)

    @contextmanager
    def predicting(self, device: str) -> Iterator[NextToken]:
        line: list[int] = []

        def next_token(symbols: Sequence[int]) -> Floats:
            line[:] = symbols[1:] if symbols[0] == END_ROW else [*line[-self.settings.order :], *symbols]
            return self.smoothed.after(line).astype(np.float32)

        yield next_token
