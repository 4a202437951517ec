"""Fine-tuning in one click, and showing which sentences it made better and which worse."""

from functools import partial

from ...engine import Model, Query, Search
from ...engine.data.mapping import POLARITY
from ...engine.progress import Progress
from ...engine.tasks.sentiment.scoring import comparable
from .notices import Notice
from .open_models import Entry
from .session import Session


def fine_tune(session: Session) -> None:
    """On the sentences that the user has labelled or, until there are any, on the file's own labels."""
    if (start := session.open_models.current) is None:
        return
    corpus = session.sentences.corpus
    mine = corpus.book.labelled()
    finished = partial(_compare, session, start)
    session.training.fine_tune(
        start, mine if len(mine) else corpus.treebank, whole_file=not len(mine), finished=finished
    )


def _compare(session: Session, start: Entry, tuned: Entry) -> None:
    trees = session.sentences.corpus.treebank
    analysis = session.analysis
    across = start.model.classes != tuned.model.classes

    def work(progress: Progress) -> tuple[int, int, int]:
        labelled = trees.take(trees.labelled_trees())
        mapping = POLARITY if across else None
        search = Search(
            *(comparable(Model.required(one.model), labelled, mapping, progress=progress) for one in (tuned, start))
        )
        return len(labelled), *search.sentences_changed()

    def show(outcome: str) -> None:
        session.open_models.choose(tuned)
        session.open_models.compare_with(start)
        analysis.choose("", by_polarity=across)
        analysis.find(Query(among="sentences", outcome=outcome), announce=True)

    def done(counts: tuple[int, int, int]) -> None:
        total, better, worse = counts
        text = f"Fine-tuned. Of the {total:,} labelled sentences, {better:,} got better and {worse:,} got worse"
        text += ", by polarity." if across else "."
        button = "Show the worse" if worse else ""
        session.notices.post("training", Notice(text, button, partial(show, "worse")))
        show("better")

    if trees.classes == tuned.model.classes:  # other data may have been opened meanwhile
        session.progress_jobs.start("Comparing the two models…", work, done)
