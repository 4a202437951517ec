"""A sequence model reading one text: a column for each token it reads, a row for each lane, and its outputs on top."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from ....kernels.executor import Executor
from ....kernels.graph import Floats
from ...data.examples import END, NO_TAG, Examples, Texts
from ...data.trees import NO_NODE, UNLABELLED, Tree, Treebank
from ...errors import InputError
from ...inspection.inspection import LossChoice, Question
from ...inspection.states import Amounts, NodeStates, rows_of_parents
from ...networks.chains import Lane, lanes
from ...networks.vocabulary import UNKNOWN
from ...readers.sequences import parent_tags
from ..encoder_decoder.model import EncoderDecoder
from ..language.model import LanguageModel
from ..language.ngram import NgramModel
from ..sentiment.chains import Chain
from ..tagging import Tagger, spelled
from .model import END_ROW, Infer, SequenceModel, encoded

MOST_COLUMNS = 600
_START = "▸"
_VISIBLE = {END: "⏎", " ": "␣"}
_ALL_OUTPUTS = LossChoice()


@dataclass(frozen=True)
class SequenceChain(Chain):
    """Not every column has an output, and the backward lanes end where a decoder begins."""

    outputs: tuple[int, ...] = ()  # the columns that have one
    words: tuple[int, ...] = ()  # for each column, the word of the text that it belongs to
    decoder: int = 0  # its first column, if there is one
    top_title: str = ""

    @property
    def row_titles(self) -> tuple[str, ...]:
        return *(lane.title for lane in self.lanes), self.top_title

    @cached_property
    def shown(self) -> tuple[int, ...]:
        columns = len(self.tokens)
        ends = [self.decoder if lane.backward and self.decoder else columns for lane in self.lanes]
        steps = [row * columns + column for row, end in enumerate(ends) for column in range(end)]
        return *steps, *(self.first_output + column for column in self.outputs)

    @cached_property
    def parents(self) -> tuple[int, ...]:
        shown = set(self.shown)
        return tuple(parent if node in shown else NO_NODE for node, parent in enumerate(self._next_steps()))

    def output_at(self, node: int) -> int:
        """The number of the output in the node's column, or else of the next one."""
        return min(int(np.searchsorted(self.outputs, node % len(self.tokens))), len(self.outputs) - 1)


@dataclass(frozen=True, eq=False)
class SequenceInspection:
    """`probabilities`, `targets` and `written` have an entry for each output."""

    model: SequenceModel
    tree: Tree
    chain: SequenceChain
    probabilities: Floats
    targets: tuple[int, ...]  # the right answers, or where `known` is false the model's own
    known: bool
    written: tuple[str, ...]  # the targets as text
    states: NodeStates | None  # an n-gram model has none
    shifts: dict[int, float] = field(default_factory=dict)  # of surprisals, since before an edit

    @cached_property
    def surprisals(self) -> Amounts:
        """In bits."""
        chances = self.probabilities[np.arange(len(self.targets)), self.targets].astype(np.float64)
        return np.abs(np.log2(np.maximum(chances, 1e-45)))

    def name_of(self, row: int) -> str:
        text = "<unk>" if row == UNKNOWN else self.model.outputs.words[row]
        return _VISIBLE.get(text, text)

    def likeliest(self, output: int, most: int = 5) -> list[tuple[str, float]]:
        chances = self.probabilities[output]
        return [(self.name_of(row), float(chances[row])) for row in np.argsort(-chances)[:most].tolist()]

    def gradient_by_distance(self) -> Amounts:
        """At the top forward lane's states, from the last that the loss reaches back to the first."""
        if self.states is None:
            return np.empty(0)
        return np.trim_zeros(self.states.gradient_norms[self.chain.top_forward][::-1], "f")


def inspect_sequence(
    model: SequenceModel,
    text: Tree | str,
    loss: LossChoice = _ALL_OUTPUTS,
    before: Tree | str | None = None,
    answer: Sequence[str] | None = None,
    *,
    device: str = "cpu",
) -> SequenceInspection:
    """`loss` names one output by its number, the last as "root", or "all". `answer` has the right tags or target."""
    tree, earlier = (_as_tree(model, one) if isinstance(one, str) else one for one in (text, before))
    assert tree is not None
    question = Question(tree, loss, True, earlier, None if answer is None else tuple(answer))
    if isinstance(model, NgramModel):
        with model.inferring() as infer:
            return _answer(model, question, infer, None)
    with model.open(device, threads=1) as executor:
        return answer_sequence(executor, model, question)


def answer_sequence(executor: Executor, model: SequenceModel, question: Question) -> SequenceInspection:
    return _answer(model, question, executor.infer, executor)


def sequence_gradient_flow(model: SequenceModel, text: Tree | str, answer: Sequence[str] | None = None) -> Amounts:
    """From a decoder's first output, whose gradient has only the source to go back through; otherwise from the last."""
    loss = LossChoice(0 if isinstance(model, EncoderDecoder) else "root")
    return inspect_sequence(model, text, loss, answer=answer).gradient_by_distance()


def _as_tree(model: SequenceModel, text: str) -> Tree:
    tokens = model.typed(text).inputs[0]
    if not (words := text.split() if model.settings.level == "char" and not isinstance(model, Tagger) else tokens):
        raise InputError("there are no words in the text")
    return Tree.from_spans(words, ())


def _example(model: SequenceModel, question: Question, infer: Infer) -> tuple[Examples, bool]:
    """And whether its answers are known to be right."""
    tree = question.tree
    answer = question.answer
    settings = model.settings
    inputs = Texts.of([tree.tokens if isinstance(model, Tagger) else model.symbols_of(tree.tokens)])
    if len(model.symbols_of(tree.tokens)) + len(answer or ()) > MOST_COLUMNS:
        raise InputError(f"a chain is drawn for up to {MOST_COLUMNS} tokens")
    example = Examples(settings.level, inputs, task=settings.task)
    if isinstance(model, LanguageModel):
        return example, True
    if isinstance(model, EncoderDecoder):
        own = answer or [model.outputs.words[row] for row in model.decode(inputs, 1, infer)[0][0].symbols]
        return replace(example, answers=Texts.of([own])), bool(answer)
    tags = answer if answer and len(answer) == len(tree.tokens) else parent_tags(Treebank.of(tree))[0]
    known = all(tag != NO_TAG and tag in model.outputs for tag in tags)
    if not known:
        tags = tuple(model.outputs.words[row] for row in model.outcomes(example, infer).likeliest.tolist())
    return replace(example, answers=Texts.of([tags])), known


def _chain(model: SequenceModel, tree: Tree, example: Examples) -> SequenceChain:
    read = list(model.symbols_of(tree.tokens))
    sizes = [len(word) + 1 if model.settings.level == "char" else 1 for word in tree.tokens]
    words = np.repeat(np.arange(len(sizes)), sizes)[: len(read)].tolist()
    decoder = 0
    if isinstance(model, Tagger):
        outputs = spelled(example.inputs)[2].tolist() if model.settings.level == "char" else list(range(len(read)))
    elif example.answers is None:
        outputs = list(range(len(read) + 1))
        words = [0, *words]
        read = [_START, *read]
    else:
        decoder = len(read)
        read = [*read, _START, *example.answers[0]]
        words = words + words[-1:] * (len(read) - decoder)
        outputs = list(range(decoder, len(read)))
    own = () if isinstance(model, NgramModel) else tuple(lanes(model.settings))
    title = {"lm": "next", "tag": "tag", "seq2seq": "output"}[model.settings.task]
    tokens = tuple(_VISIBLE.get(token, token) for token in read)
    return SequenceChain(tokens, own, UNLABELLED, tuple(outputs), tuple(words), decoder, title)


def _answer(model: SequenceModel, question: Question, infer: Infer, executor: Executor | None) -> SequenceInspection:
    example, known = _example(model, question, infer)
    chain = _chain(model, question.tree, example)
    ending = [] if isinstance(model, Tagger) else [END_ROW]
    answers = example.inputs if example.answers is None else example.answers
    targets = (*encoded(model.outputs, answers).tolist(), *ending)
    written = tuple(_VISIBLE.get(token, token) for token in (*answers[0], *[END] * len(ending)))
    states = None
    if executor:
        probabilities, states = _trace(executor, model, example, chain, question.loss)
    else:
        assert isinstance(model, LanguageModel)
        probabilities = model.distributions(example, infer)
    found = SequenceInspection(model, question.tree, chain, probabilities, targets, known, written, states)
    if question.before and isinstance(model, LanguageModel):
        was = _answer(model, Question(question.before), infer, executor)
        blocks = SequenceMatcher(None, was.written, written, autojunk=False).get_matching_blocks()
        pairs = [(old + step, new + step) for old, new, size in blocks for step in range(size)]
        return replace(found, shifts={new: float(found.surprisals[new] - was.surprisals[old]) for old, new in pairs})
    return found


def _trace(
    executor: Executor, model: SequenceModel, example: Examples, chain: SequenceChain, loss: LossChoice
) -> tuple[Floats, NodeStates]:
    graph, readings = model.unroll(example)
    outputs = np.arange(graph.first_output, graph.rows)
    if loss.node != "all":
        graph.weight[outputs] = outputs == outputs[-1 if loss.node == "root" else min(loss.node, len(outputs) - 1)]
    rows = np.zeros((len(chain.lanes) + 1, len(chain.tokens)), np.int32)  # nodes that are not shown keep row 0
    for lane, reading in readings.items():
        first = chain.decoder * lane.after_encoder
        rows[chain.lanes.index(Lane(lane.layer, lane.backward)), first : first + len(reading.rows)] = reading.by_word
    rows[-1, list(chain.outputs)] = graph.links[0, outputs]
    readers = rows_of_parents(rows.ravel(), chain.parents).reshape(rows.shape)
    for place, lane in enumerate(chain.lanes) if chain.decoder else ():
        if not lane.backward:  # the encoder's last step is read last by the row that hands it on, which is not drawn
            reading_it = np.flatnonzero((graph.links == rows[place, chain.decoder - 1]).any(axis=0))
            readers[place, chain.decoder - 1] = reading_it.max()
    trace = executor.trace(graph)
    probabilities, _ = trace.read(trace.layout.program.stages[-1].state[0], outputs)
    return probabilities, NodeStates(graph, trace, rows.ravel(), readers.ravel())
