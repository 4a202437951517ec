"""The map of phrase vectors, which follows the weights on screen while its panel is open."""

from ...engine import PhraseMap
from ...engine.analysis.projection import Projection
from .answers import Answer
from .events import Event
from .focus import Focus
from .jobs import Jobs
from .sentences import Sentences


class MapState:
    def __init__(self, jobs: Jobs, focus: Focus, sentences: Sentences) -> None:
        self._focus, self._sentences = focus, sentences
        self.wanted = False
        self.changed: Event[[]] = Event()
        self.sample = Answer[PhraseMap]("map sample", jobs, self.refresh)
        self.projection = Answer[Projection]("map", jobs, self.refresh)
        sentences.opened.connect(self.refresh)

    def want(self, wanted: bool) -> None:
        self.wanted = wanted
        self.refresh()

    def refresh(self) -> None:
        model_view, trees = self._focus.main, self._sentences.corpus.book.original
        if not (self.wanted and (model := model_view.sentiment_weights) and len(trees)):
            self.projection.forget()
            self.changed.emit()
            return
        self.sample.ask(trees, None, lambda: PhraseMap(trees))
        if sample := self.sample.value:
            subject = (sample, model_view.model.vocabulary if model_view.model else None)
            before = self.projection.value if self.projection.is_about(subject) else None
            self.projection.ask(subject, model, lambda: sample.project(model, before))
        else:
            self.projection.forget()
        self.changed.emit()
