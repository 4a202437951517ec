"""The model that a run on a sequence task starts from: its vocabularies and its first weights."""

from collections import Counter
from dataclasses import replace

import numpy as np

from ...data.examples import END, NO_TAG, Examples, Texts
from ...errors import InputError
from ...networks.architecture import CLASSIFIER_BIAS, WORD_TABLE, family
from ...networks.architectures import NGRAM
from ...networks.settings import Settings
from ...networks.vocabulary import UNKNOWN, Vocabulary
from ...progress import Progress
from ...vectors.pretrained import Sources, load_vectors
from ..language.model import LanguageModel
from ..tagging import spelled
from .kinds import empty_model, empty_slots, is_cased
from .model import SequenceModel

MOST_OUTPUTS = 10_000  # the commonest; the softmax over them is most of the work
_MOST_POOLED = 1 / 3  # of the tokens; a text of a few lines would otherwise have hardly a word left
_GATES = {"f": 1, "z": 1, "i": -1}  # which way each leans, to keep a memory
_SEQ2SEQ_TABLE_SCALE = 20  # to unit variance, so that a few symbols are told apart from the first step


def fresh_sequence_model(train: Examples, settings: Settings) -> SequenceModel:
    model = empty_model(settings, *_vocabularies(train, settings), data_hash=train.fingerprint, running=train.running)
    return model if settings.arch == NGRAM else _with_first_weights(model, train)


def with_vectors(
    model: SequenceModel, train: Examples, sources: Sources, may_narrow: bool, progress: Progress
) -> tuple[SequenceModel, str]:
    """And how much of the text they cover."""
    if is_cased(model.settings) or model.settings.arch == NGRAM:
        raise InputError("pretrained vectors are for recurrent language models and taggers that read by word")
    found = load_vectors(sources, set(model.vocabulary.words), progress)
    if may_narrow and found.width < model.settings.embed:
        model = _with_first_weights(replace(model, settings=replace(model.settings, embed=found.width)), train)
    table = model.weights[WORD_TABLE].copy()
    rows = model.vocabulary.rows(found.words)
    table[rows[rows != UNKNOWN]] = found.fitted(model.settings.embed)[rows != UNKNOWN]
    model = replace(model, weights={**model.weights, WORD_TABLE: table}, vectors=found.name)
    return model, found.coverage(_counts(train.inputs, cased=False))


def symbols_read(examples: Examples) -> Texts:
    return spelled(examples.inputs)[0] if (examples.task, examples.level) == ("tag", "char") else examples.inputs


def _counts(texts: Texts, cased: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for token, count in texts.counts().items():
        counts[token if cased else token.lower()] += count
    return counts


def _vocabulary(texts: Texts, cased: bool, fewest: int = 1, most: int | None = None, ended: bool = False) -> Vocabulary:
    counts = _counts(texts, cased)
    common = sorted(
        (one for one in counts if counts[one] >= fewest and one != NO_TAG), key=lambda one: (-counts[one], one)
    )
    return Vocabulary([*Vocabulary().words, *[END] * ended, *common[:most]], cased)


def _vocabularies(train: Examples, settings: Settings) -> tuple[Vocabulary, Vocabulary]:
    if train.answers is None:
        # Words seen once stand in for the unknown word, so that the model learns how likely one is.
        counts = _counts(train.inputs, is_cased(settings))
        pooled = settings.level == "word" and Counter(counts.values())[1] <= _MOST_POOLED * counts.total()
        words = _vocabulary(train.inputs, is_cased(settings), 2 if pooled else 1, MOST_OUTPUTS, True)
        return words, words
    outputs = _vocabulary(train.answers, True, most=MOST_OUTPUTS, ended=settings.task == "seq2seq")
    if len(outputs) < 2:
        raise InputError(f"{train.source}: no word has a tag, so there is nothing to learn from")
    return _vocabulary(symbols_read(train), is_cased(settings)), outputs


def _with_first_weights(model: SequenceModel, train: Examples) -> SequenceModel:
    settings = model.settings
    rng = np.random.default_rng(model.settings.seed)
    weights = {one.name: model.cell.initial(one, rng, settings) for one in model.program.parameters}
    if isinstance(model, LanguageModel):  # it begins as the unigram model
        weights[CLASSIFIER_BIAS] = np.log(1.0 + np.bincount(model.stream(train)[1], minlength=model.classes))
    if settings.task == "seq2seq":
        weights |= {name: _SEQ2SEQ_TABLE_SCALE * one for name, one in weights.items() if family(name) == WORD_TABLE}
        # The encoder's gates begin by keeping memories for anything up to a whole source (Tallec and Ollivier, 2018).
        for lane in {name[3:] for name in weights if name.startswith(("b_f", "b_z")) and not name.endswith("d")}:
            spans = np.log(rng.uniform(1, max(2, int(train.inputs.lengths.max())), settings.dim))
            weights |= {name: sign * spans for gate, sign in _GATES.items() if (name := f"b_{gate}{lane}") in weights}
    return replace(
        model, weights={name: one.astype(np.float32) for name, one in weights.items()} | empty_slots(model.program)
    )
