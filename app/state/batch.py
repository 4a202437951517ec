"""The examples that the step on screen learned from."""

from typing import NamedTuple

from ...engine import Tree, Treebank
from ...engine.data.prose import prose
from ...engine.data.trees import UNLABELLED
from ...engine.tasks.examples import sequence_task
from ...engine.training.plan import AnyPlan
from .answers import Answer
from .focus import Draft
from .panel_state import PanelState
from .session import Session

MOST_LISTED = 200
_READABLE_PACE = 2  # batches a second


class BatchExample(NamedTuple):
    tree: Tree
    text: str
    label: int  # the whole sentence's, if the task has one


class Batch(NamedTuple):
    step: int
    size: int
    examples: list[BatchExample]  # up to MOST_LISTED of them


def batch_of(plan: AnyPlan, step: int) -> Batch:
    """Step 0 has learned from nothing."""
    if not step:
        return Batch(0, 0, [])
    members = plan.batch_source(plan).members(step)
    data = plan.train.take(members[:MOST_LISTED])
    if isinstance(data, Treebank):
        pairs = zip(data, data.written or [prose(tree.tokens) for tree in data], strict=True)
        return Batch(step, len(members), [BatchExample(tree, text, tree.labels[-1]) for tree, text in pairs])
    task = sequence_task(plan.settings.task)
    examples = []
    for index in range(len(data)):
        listed = task.listed(data, index)
        if listed.words:  # running text has empty lines
            tree = Tree.from_spans(listed.words, ())
            examples.append(BatchExample(tree, tree.text + listed.remark, UNLABELLED))
    return Batch(step, len(members), examples)


class BatchState(PanelState):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._training = session.training
        self._batch = Answer[Batch]("batch", session.jobs, self._arrived)
        self._training.changed.connect(self.refresh)
        self._training.advanced.connect(self.refresh)

    @property
    def batch(self) -> Batch | None:
        """None while the steps go by too fast to read."""
        return self._batch.value

    def refresh(self) -> None:
        training = self._training
        run = training.run
        slow = training.paused or (training.active and training.pace <= _READABLE_PACE)
        if self.wanted and run and training.snapshot and (slow or training.rewound):
            plan = run.plan
            step = training.shown_step
            self._batch.ask(training.entry, step, lambda: batch_of(plan, step))
            return
        was_shown = self.batch is not None
        self._batch.forget()
        if was_shown:
            self.changed.emit()

    def open(self, example: BatchExample) -> None:
        """In its place in the open data, if it is still there, so that the list and the user's labels follow."""
        session = self._session
        corpus = session.sentences.corpus
        tree = example.tree
        wanted = tree.text
        for index, text in enumerate(corpus.texts):
            if text == wanted and (not tree.has_labels or corpus.sentence(index) == tree):
                session.show_sentence(index)
                return
        classes = self._training.run.plan.start.classes if self._training.run else corpus.treebank.classes
        session.editor.open(Draft(tree, tree.root, gold_classes=classes if tree.has_labels else 5))

    def _arrived(self) -> None:
        self.changed.emit()
        self.refresh()
