"""Anything that answers about text: a network, a table of counts, or a model from elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from ..data.trees import Tree
from ..errors import InputError
from ..inspection.inspection import Inspection
from ..inspection.questions import ALL_OUTPUTS, LossChoice, Question
from ..inspection.states import Amounts
from .record import RunRecord


class Predictor(ABC):
    """It never changes, so threads may share it."""

    task_name: ClassVar[str]  # as `--task` takes it
    activity: ClassVar[str]  # the same in words: "this model is for …"
    reads_trees: ClassVar[bool] = False  # or only the tokens

    classes: int
    record: RunRecord = RunRecord()

    @classmethod
    def required(cls, model: "Predictor") -> Self:
        """The model itself, which must be of this class."""
        if isinstance(model, cls):
            return model
        if model.task_name == cls.task_name:
            raise InputError(f"the {model.title} cannot do this, which needs a network of Sentree's own")
        raise model.wrong_task(cls)

    def wrong_task(self, wanted: type["Predictor"]) -> InputError:
        return InputError(
            f"this model is for {self.activity} (--task {self.task_name}), "
            f"not for {wanted.activity} (--task {wanted.task_name})"
        )

    def __repr__(self) -> str:
        return f"<{self.description}>"

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def description(self) -> str:
        return self.title

    @property
    def level(self) -> str:
        """Whether its tokens are words or characters."""
        return "word"

    @property
    def reads_verbatim(self) -> bool:
        """Whether it must see text as it is typed, with no spaces added by the tokeniser."""
        return False

    @property
    def has_chain(self) -> bool:
        """Whether an inspection of a tree can have a `chain` too."""
        return False

    @abstractmethod
    def predict(self, texts: Any, /, *, device: str = "auto", threads: int | None = None) -> Sequence[Any]:
        """An answer for each text."""

    @abstractmethod
    def sentence(self, text: str) -> Tree:
        """Typed text, as a `Question` takes it."""

    @abstractmethod
    def inspect(self, question: Question, *, device: str = "cpu") -> Inspection: ...

    def flow_loss(self, tree: Tree) -> LossChoice:
        """The loss whose gradient has the furthest to go back through this text."""
        return LossChoice("root")

    def unknown_word_remark(self) -> str:
        return "unknown word"

    def unknown_words(self, tree: Tree) -> list[int]:
        """The places of the tokens that it has no trained vector for, to be marked under a tree."""
        return []


def inspect(
    model: Predictor,
    tree: Tree | str,
    loss: LossChoice = ALL_OUTPUTS,
    chain: bool = False,
    before: Tree | str | None = None,
    answer: Sequence[str] | None = None,
    *,
    device: str = "cpu",
) -> Inspection:
    """The arguments after `model` are a `Question`'s, except that text may stand in for a tree."""
    text = _as_tree(model, tree)
    earlier = None if before is None else _as_tree(model, before)
    return model.inspect(Question(text, loss, chain, earlier, None if answer is None else tuple(answer)), device=device)


def inspect_sequence(
    model: Predictor,
    text: Tree | str,
    loss: LossChoice = ALL_OUTPUTS,
    before: Tree | str | None = None,
    answer: Sequence[str] | None = None,
    *,
    device: str = "cpu",
) -> Inspection:
    """`loss` names one output by its number, the last as "root", or "all". `answer` has the right tags or target."""
    return inspect(model, text, loss, True, before, answer, device=device)


def gradient_flow(
    model: Predictor, tree: Tree | str, loss: LossChoice | None = None, answer: Sequence[str] | None = None
) -> Amounts:
    """The gradient's norm 0, 1, 2… steps from the loss: levels down a tree, or tokens back along a chain."""
    text = _as_tree(model, tree)
    return inspect(model, text, loss or model.flow_loss(text), chain=True, answer=answer).gradient_by_distance()


def _as_tree(model: Predictor, text: Tree | str) -> Tree:
    return text if isinstance(text, Tree) else model.sentence(text)
