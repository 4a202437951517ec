"""The map of phrase vectors, which follows the weights on screen while its panel is open."""

from ...engine import PhraseMap
from ...engine.analysis.projection import Projection
from .answers import Answer
from .focus import Focus
from .jobs import Jobs
from .panel_state import PanelState
from .sentences import Sentences


class MapState(PanelState):
    def __init__(self, jobs: Jobs, focus: Focus, sentences: Sentences) -> None:
        super().__init__()
        self._focus = focus
        self._sentences = sentences
        self.sample = Answer[PhraseMap]("map sample", jobs, self.refresh)
        self.projection = Answer[Projection]("map", jobs, self.refresh)
        sentences.opened.connect(self.refresh)

    def refresh(self) -> None:
        model_view = self._focus.main
        trees = self._sentences.corpus.book.original
        if not (self.wanted and (model := model_view.sentiment_weights) and len(trees)):
            self.projection.forget()
            self.changed.emit()
            return
        self.sample.ask(trees, None, lambda: PhraseMap(trees))
        if sample := self.sample.value:
            subject = (sample, model.vocabulary)
            before = self.projection.value if self.projection.is_about(subject) else None
            self.projection.ask(subject, model, lambda: sample.project(model, before))
        else:
            self.projection.forget()
        self.changed.emit()
