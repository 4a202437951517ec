"""Which kind of model each task has, and what its file holds beyond any model's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ....kernels.program import Program
from ...networks.architecture import family
from ...networks.architectures import NGRAM
from ...networks.settings import Settings
from ...networks.vocabulary import Vocabulary
from ...tensor_files import Tensors, weights_for
from ..encoder_decoder.model import EncoderDecoder
from ..language.model import LanguageModel
from ..language.ngram import NgramModel
from ..tagging import Tagger
from .decoder import CARRIED
from .model import SequenceModel

_KINDS: dict[str, type[SequenceModel]] = {"lm": LanguageModel, "tag": Tagger, "seq2seq": EncoderDecoder}


def is_cased(settings: Settings) -> bool:
    """Words are read in lower case, as for sentiment, unless they have to be written out again."""
    return settings.level == "char" or settings.task == "seq2seq"


def empty_model(settings: Settings, words: Vocabulary, outputs: Vocabulary, **facts: Any) -> SequenceModel:
    kind = NgramModel if settings.arch == NGRAM else _KINDS[settings.task]
    return kind(settings, words, len(outputs), {}, outputs=outputs, **facts)


def stored_weights(weights: Tensors) -> Tensors:
    return {name: tensor for name, tensor in weights.items() if family(name) != CARRIED}


def empty_slots(program: Program) -> dict[str, Any]:
    return {one.name: np.zeros(one.shape, np.float32) for one in program.parameters if family(one.name) == CARRIED}


def describe_sequence_model(model: SequenceModel) -> dict[str, Any]:
    return {"outputs": None if model.outputs is model.vocabulary else model.outputs.words, "running": model.running}


def rebuild_sequence_model(
    settings: Settings, description: Mapping[str, Any], tensors: Tensors, **facts: Any
) -> SequenceModel:
    words = Vocabulary(description["vocabulary"], is_cased(settings))
    outputs = words if settings.task == "lm" else Vocabulary(map(str, description["outputs"]), cased=True)
    if len(outputs) < 2:
        raise ValueError("it has no outputs")
    model = empty_model(settings, words, outputs, running=bool(description["running"]), **facts)
    if not isinstance(model, NgramModel):
        return replace(model, weights=weights_for(model.program, {**empty_slots(model.program), **tensors}))
    contexts = 1
    for length in range(1, max(settings.order, 1) + 1):
        keys = tensors[f"keys_{length}"]
        counts = tensors[f"counts_{length}"]
        shaped = (keys.dtype.name, counts.dtype.name, keys.ndim, keys.shape) == ("int64", "int32", 1, counts.shape)
        bounds = np.diff(keys, prepend=-1, append=contexts * (len(words) + 1)) if shaped else np.zeros(1)
        if not (len(keys) and (bounds > 0).all() and (counts >= 0).all()):
            raise ValueError(f"its {length}-grams make no sense")
        contexts = len(keys)
    return replace(model, weights=dict(tensors))
