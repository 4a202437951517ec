"""What a language model or an encoder-decoder writes: sampled text, and the beam's candidates."""

from pathlib import Path

import numpy as np

from ...engine import EncoderDecoder, LanguageModel
from ...engine.progress import Progress
from ...engine.sheets import SheetValue, write_csv
from .answers import Answer
from .chores import Chores
from .events import Event
from .focus import Focus
from .jobs import Jobs

_TEXTS_AT_ONCE = 1000


class Outputs:
    def __init__(self, jobs: Jobs, chores: Chores, focus: Focus) -> None:
        self._chores, self._focus = chores, focus
        self.wanted = False
        self.beam, self.sampled = 5, ""
        self.changed: Event[[]] = Event()
        self.candidates = Answer[list[tuple[str, float]]]("candidates", jobs, self.refresh)
        focus.tree_changed.connect(self.refresh)

    def want(self, wanted: bool) -> None:
        self.wanted = wanted
        self.refresh()

    def widen(self, beam: int) -> None:
        self.beam = beam
        self.refresh()

    def sample(self, length: int, temperature: float, from_sentence: bool) -> None:
        model, tree = self._focus.main.weights, self._focus.tree
        prompt = tree.text if tree and from_sentence else ""

        def done(text: str) -> None:
            self.sampled = text
            self.changed.emit()

        if isinstance(model, LanguageModel):

            def work(progress: Progress) -> str:
                return model.continued(
                    prompt, model.sample(prompt, length, temperature, device="cpu", progress=progress)
                )

            self._chores.start("Sampling…", work, done)

    def refresh(self) -> None:
        if not self.wanted:
            return
        lens, tree, beam = self._focus.main, self._focus.tree, self.beam
        if isinstance(model := lens.weights, EncoderDecoder) and tree:
            self.candidates.ask(
                (lens.model, tree, beam), model, lambda: model.candidates(tree.text, beam, device="cpu")[0]
            )
        else:
            self.candidates.forget()
        self.changed.emit()


def export_vectors(model: EncoderDecoder, texts: list[str], path: Path, progress: Progress) -> None:
    rows: list[list[SheetValue]] = []
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        progress(first / len(texts))
        some = texts[first : first + _TEXTS_AT_ONCE]
        vectors = model.sentence_vectors(some, device="cpu").astype(np.float64).round(6).tolist()
        rows += [[text, *vector] for text, vector in zip(some, vectors, strict=True)]
    write_csv(["source", *(f"v{unit}" for unit in range(model.settings.dim))], rows, path)
