"""Fine-tuning in one click, and showing which sentences it made better and which worse."""

from functools import partial

from ...engine import Query, Search
from ...engine.data.mapping import POLARITY
from ...engine.evaluation.metrics import comparable
from ...engine.progress import Progress
from ...engine.tasks.sentiment.model import for_sentiment
from .notices import Notice
from .session import Session
from .shelf import Entry


def fine_tune(session: Session) -> None:
    """On the sentences that the user has labelled or, until there are any, on the file's own labels."""
    if (start := session.shelf.current) is None:
        return
    corpus = session.sentences.corpus
    mine = corpus.book.labelled()
    finished = partial(_compare, session, start)
    session.training.fine_tune(
        start, mine if len(mine) else corpus.treebank, whole_file=not len(mine), finished=finished
    )


def _compare(session: Session, start: Entry, tuned: Entry) -> None:
    trees, analysis = session.sentences.corpus.treebank, session.analysis
    across = start.model.classes != tuned.model.classes

    def work(progress: Progress) -> tuple[int, int, int]:
        labelled, mapping = trees.take(trees.labelled_trees()), POLARITY if across else None
        search = Search(
            *(comparable(for_sentiment(one.model), labelled, mapping, progress=progress) for one in (tuned, start))
        )
        return len(labelled), *search.sentences_changed()

    def show(outcome: str) -> None:
        session.shelf.choose(tuned)
        session.shelf.compare_with(start)
        analysis.choose("", by_polarity=across)
        analysis.find(Query(among="sentences", outcome=outcome), announce=True)

    def done(counts: tuple[int, int, int]) -> None:
        text = "Fine-tuned. Of the {:,} labelled sentences, {:,} got better and {:,} got worse".format(*counts)
        text += ", by polarity." if across else "."
        session.notices.post("training", Notice(text, "Show the worse" * bool(counts[2]), partial(show, "worse")))
        show("better")

    if trees.classes == tuned.model.classes:  # other data may have been opened meanwhile
        session.chores.start("Comparing the two models…", work, done)
