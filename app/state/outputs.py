"""What a language model or an encoder-decoder writes: sampled text, and the beam's candidates."""

from pathlib import Path

import numpy as np

from ...engine import EncoderDecoder, LanguageModel
from ...engine.progress import Progress
from ...engine.sheets import SheetValue, write_csv
from .answers import Answer
from .focus import Focus
from .jobs import Jobs
from .panel_state import PanelState
from .progress_jobs import ProgressJobs

_TEXTS_AT_ONCE = 1000


class Outputs(PanelState):
    def __init__(self, jobs: Jobs, progress_jobs: ProgressJobs, focus: Focus) -> None:
        super().__init__()
        self._progress_jobs = progress_jobs
        self._focus = focus
        self.beam = 5
        self.sampled = ""
        self.candidates = Answer[list[tuple[str, float]]]("candidates", jobs, self.refresh)
        focus.tree_changed.connect(self.refresh)

    def widen(self, beam: int) -> None:
        self.beam = beam
        self.refresh()

    def sample(self, length: int, temperature: float, from_sentence: bool) -> None:
        model = self._focus.main.weights
        tree = self._focus.tree
        prompt = tree.text if tree and from_sentence else ""

        def done(text: str) -> None:
            self.sampled = text
            self.changed.emit()

        if isinstance(model, LanguageModel):

            def work(progress: Progress) -> str:
                return model.continued(
                    prompt, model.sample(prompt, length, temperature, device="cpu", progress=progress)
                )

            self._progress_jobs.start("Sampling…", work, done)

    def refresh(self) -> None:
        if not self.wanted:
            return
        model_view = self._focus.main
        tree = self._focus.tree
        beam = self.beam
        if isinstance(model := model_view.weights, EncoderDecoder) and tree:
            self.candidates.ask(
                (model_view.model, tree, beam), model, lambda: model.candidates(tree.text, beam, device="cpu")[0]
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
