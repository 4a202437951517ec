"""Fine-tuning in one click, and showing what it did for sentences that the model had not seen."""

from functools import partial

import numpy as np

from ...engine import Model, Query, Treebank, measure_gains
from ...engine.data.mapping import POLARITY
from ...engine.progress import Progress
from ...engine.tasks.sentiment.gains import Gains, Places
from .corpus import Corpus
from .notices import Notice
from .open_models import Entry
from .session import Session
from .study import HeldOut


def fine_tune(session: Session) -> None:
    """On the sentences that the user has labelled or, until there are any, on the file's own labels."""
    if (start := session.open_models.current) is None:
        return
    corpus = session.sentences.corpus
    trees = corpus.treebank
    places = np.arange(len(trees))
    remark = ""
    if mine := corpus.book.labelled():
        places = np.setdiff1d(mine, trees.splits.get("test", []))
        if not len(places):
            text = "All your labels are in the test split, which is never trained on. Label some other sentences."
            session.notices.post("training", Notice(text))
            return
        if len(places) < len(mine):
            remark = f", leaving out the {len(mine) - len(places):,} in the test split"
        trees = trees.take(places)
    finished = partial(_measure, session, corpus, trees, places, remark, start)
    session.training.fine_tune(start, trees, whole_file=not mine, finished=finished)


def _measure(
    session: Session, corpus: Corpus, trees: Treebank, places: Places, remark: str, start: Entry, tuned: Entry
) -> None:
    """`places` are those of `trees` in the corpus."""
    before = Model.required(start.model)
    after = Model.required(tuned.model)
    mapping = POLARITY if before.classes != after.classes else None
    device = session.training.device

    def work(progress: Progress) -> Gains:
        return measure_gains(before, after, trees, mapping=mapping, device=device, progress=progress)

    def show(gains: Gains, outcome: str) -> None:
        if session.sentences.corpus is corpus:  # other data may have been opened meanwhile
            session.open_models.choose(tuned)
            session.open_models.compare_with(start)
            session.analysis.show_held_out(HeldOut(corpus, [tuned, start], gains, places[gains.places]))
            session.analysis.find(Query(among="sentences", outcome=outcome), announce=True)

    def done(gains: Gains) -> None:
        _, worse = gains.changed
        button = "Show the worse" if worse else ""
        session.notices.post("training", Notice(f"Fine-tuned{remark}. {gains}", button, partial(show, gains, "worse")))
        show(gains, "better")

    session.progress_jobs.start("Testing the fine-tuning on sentences that it has not seen…", work, done)
