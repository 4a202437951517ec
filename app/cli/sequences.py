"""What eval and predict do with a sequence model, and the generate command."""

import csv
import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, TextIO

import numpy as np

from ...engine import EncoderDecoder, Examples, InputError, LanguageModel, Tagger, load_model, read_examples
from ...engine.readiness import prepare
from ...engine.sheets import SheetValue, csv_row
from ...engine.tasks.language.ngram import NgramModel
from ...engine.tasks.sequences.model import SequenceModel
from .console import progress_bar, read_options

_EXAMPLES_AT_ONCE = 2000

Result = dict[str, Any]


def read_for_task(options: Namespace, path: str, task: str, level: str | None, **how: Any) -> Examples:
    with progress_bar("Reading") as progress:
        return read_examples(path, task, level, progress=progress, **asdict(read_options(options)), **how)


def _prepare(options: Namespace, model: SequenceModel) -> None:
    if not isinstance(model, NgramModel):
        prepare(options.device)


def evaluate(options: Namespace, model: SequenceModel) -> None:
    examples = read_for_task(options, options.data, model.settings.task, model.settings.level)
    _prepare(options, model)
    with progress_bar("Scoring") as progress:
        scores = model.evaluate(
            examples, options.split, device=options.device, threads=options.threads, progress=progress
        )
    if not scores.total:
        raise InputError(f"{examples.source}: nothing in it has an answer, so there is nothing to score")
    if options.json:
        facts = {"task": model.settings.task, "level": model.settings.level, "vocabulary": len(model.vocabulary)}
        facts |= {"unknown": scores.unknown} if isinstance(model, LanguageModel) else {}
        print(json.dumps({scores.metric: scores.value, model.counted: scores.total, **facts}))
    else:
        print(f"{scores.summary}, over {scores.total:,} {model.counted}")


def _results(options: Namespace, model: SequenceModel, examples: Examples) -> Iterator[Result]:
    how = {"device": options.device, "threads": options.threads}
    if isinstance(model, LanguageModel):
        with model.inferring(**how) as infer:
            bits = iter(model.surprisals_of(examples, infer).round(4).tolist())
        for tokens in map(examples.inputs.__getitem__, range(len(examples))):
            yield {"tokens": [*tokens, "\n"], "surprisals": [next(bits) for _ in range(len(tokens) + 1)]}
        return
    for first in range(0, len(examples), _EXAMPLES_AT_ONCE):
        some = examples.take(np.arange(first, min(first + _EXAMPLES_AT_ONCE, len(examples))))
        if isinstance(model, Tagger):
            for pairs in model.tag(some, **how):
                yield {"tokens": [word for word, _ in pairs], "tags": [tag for _, tag in pairs]}
        elif isinstance(model, EncoderDecoder):
            vectors = model.sentence_vectors(some, device=options.device).tolist() if options.states else None
            for place, ranked in enumerate(model.candidates(some, options.beam or 1, **how)):
                source = ("" if model.settings.level == "char" else " ").join(some.inputs[place])
                found = {"source": source, "output": ranked[0][0], "probability": ranked[0][1], "candidates": ranked}
                yield {**found, "vector": vectors[place]} if vectors else found


def _rows(number: int, result: Result) -> list[list[SheetValue]]:
    if "source" in result:
        return [[result["source"], result["output"], result["probability"], *result.get("vector", ())]]
    tokens = ("<end>" if token == "\n" else token for token in result["tokens"])
    return [[number, *pair] for pair in zip(tokens, result.get("tags") or result["surprisals"], strict=True)]


def predict(options: Namespace, model: SequenceModel, out: TextIO) -> None:
    task, kind = model.settings.task, options.format
    if options.beam is not None and task != "seq2seq":
        raise model.wrong_task("seq2seq")
    if kind == "ptb" or options.reparse or (options.states and (task != "seq2seq" or kind == "text")):
        raise InputError(f"the {model.title} writes text, jsonl or csv; only an encoder-decoder adds --states to those")
    examples = read_for_task(options, options.data, task, model.settings.level, answers_needed=False)
    examples = examples.split(options.split) if options.split and examples.splits else examples
    _prepare(options, model)
    table = csv.writer(out, lineterminator="\n")
    for number, result in enumerate(_results(options, model, examples), 1):
        if kind == "jsonl":
            print(json.dumps(result, ensure_ascii=False), file=out)
        elif kind == "text":
            lines = (f"{token}\t{answer}\n" for _, token, answer, *_ in _rows(number, result))
            print(result["output"] if task == "seq2seq" else "".join(lines), file=out)
        else:
            units = [f"v{unit}" for unit in range(len(result.get("vector", ())))]
            names = {"lm": ["line", "token", "surprisal"], "tag": ["sentence", "token", "tag"]}
            header = names.get(task, ["source", "output", "probability", *units])
            table.writerows([header] * (number == 1) + [csv_row(row) for row in _rows(number, result)])


def generate(options: Namespace) -> None:
    model = load_model(options.model)
    if not isinstance(model, LanguageModel):
        raise model.wrong_task("lm")
    _prepare(options, model)
    how = (options.prompt, options.length, options.temperature, options.seed)
    with progress_bar("Sampling") as progress:
        text = model.sample(*how, device=options.device, progress=progress)
    print(model.continued(options.prompt, text))
