"""The commands and their options."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import fields
from importlib.metadata import version

from ...engine import Pattern
from ...engine.data.mapping import POLARITY
from ...engine.data.splits import SPLITS
from ...engine.evaluation.search import AMONG, OUTCOMES, READY_MADE, RIVAL_OUTCOMES
from ...engine.networks.settings import LEVELS, adjustable
from ...engine.readiness import DEVICES
from ...engine.tasks.model_files import DEFAULT_MODEL
from ...engine.tasks.registry import DEFAULT_TASK, TASKS
from ...engine.tasks.sentiment.formats import FORMATS
from ...engine.training.parser import EPOCHS as PARSER_EPOCHS
from ..state.colourings import COLOURINGS
from . import analysing, commands, doctor, predicting, rendering, training
from .reading_options import add_reading_options

_DATA = (
    "a file of trees, a table or text, a folder or zip with train, dev and test files, `sst`, `sample`, or an exercise"
)


def parse_arguments(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="sentree",
        description="See how neural networks compose meaning. With no command, `sentree [PATH]` opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"Sentree {version('sentree')}")
    chooser = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Callable[[Namespace], None], about: str) -> ArgumentParser:
        added = chooser.add_parser(name, help=about, description=about)
        added.set_defaults(command=run)
        return added

    _window(command("open", commands.open_window, "open the window"))
    download = command("download", commands.download, "fetch the Stanford Sentiment Treebank, to be named `sst`")
    download.add_argument("--url", help="another place that has the same zip")
    _train(command("train", training.train_model, "train a model and keep the epoch that is best on dev"))
    _evaluate(command("eval", analysing.evaluate_model, "measure a model's accuracy"))
    _search(command("search", analysing.search, "list the phrases that meet some conditions, as CSV"))
    _predict(command("predict", predicting.predict, "label every node of each sentence or tree"))
    _trees_to_read(command("convert", predicting.convert, "print trees one to a line, parsing any text"))
    _render(command("render", rendering.render, "draw a tree as SVG, PDF or PNG, with no display"))
    _generate(command("generate", predicting.generate, "sample text from a language model"))
    _spell(command("spell", training.spell, "give a model a spelling model, for the words it does not know"))
    _train_parser(command("train-parser", training.train_a_parser, "train a parser on a treebank's brackets"))
    command("doctor", doctor.report, "show versions, folders and devices")
    if not arguments or arguments[0] not in (*chooser.choices, "-h", "--help", "--version"):
        arguments = ["open", *arguments]
    return parser.parse_args(arguments)


def _mapping(parser: ArgumentParser) -> None:
    about = f"how the model's classes meet the data's: {POLARITY}, or a list such as 0,0,-,1,1"
    parser.add_argument("--map", metavar="MAPPING", help=about)


def _trees_to_read(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="?", default="-", metavar="FILE", help=f"{_DATA}; by default, standard input")
    _out(parser)
    _parsing(parser)


def _out(parser: ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="write to this file, in place of standard output")


def _parsing(parser: ArgumentParser) -> None:
    parser.add_argument("--split", choices=SPLITS, help="only this part of a folder or zip")
    parser.add_argument("--reparse", action="store_true", help="ignore the input's brackets and parse its tokens")
    parser.add_argument("--whole-lines", action="store_true", help="one tree for each line of text, not each sentence")
    add_reading_options(parser)


def _device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="where to compute (default: auto)")


def _model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default=DEFAULT_MODEL, help=f"a file or a bundled name (default: {DEFAULT_MODEL})")
    parser.add_argument("--threads", type=int, metavar="N", help="CPU threads")
    _device(parser)


def _task(parser: ArgumentParser) -> None:
    parser.add_argument("--task", choices=TASKS, help="refuse a model that is for another")
    parser.add_argument("--level", choices=LEVELS, help="likewise")


def _generate(parser: ArgumentParser) -> None:
    parser.add_argument("prompt", nargs="?", default="", metavar="PROMPT", help="text to go on from")
    parser.add_argument("--model", required=True, help="a language model's file")
    parser.add_argument("--length", type=int, default=200, metavar="N", help="tokens to write (default: 200)")
    parser.add_argument(
        "--temperature", type=float, default=1.0, metavar="X", help="0 takes the likeliest (default: 1)"
    )
    parser.add_argument("--seed", type=int, metavar="N")
    _device(parser)


def _window(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help=f"a model file, or {_DATA}")
    add_reading_options(parser)
    _model(parser)


def _train(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=_DATA)
    parser.add_argument("--out", required=True, metavar="FILE", help="where to save the model")
    parser.add_argument("--dev", metavar="FILE", help="trees that choose the best epoch, in place of DATA's own")
    parser.add_argument("--task", choices=TASKS, help=f"what the model learns to do (default: {DEFAULT_TASK.name})")
    kinds = "; ".join(f"for {name}: {', '.join(task.kinds)}" for name, task in TASKS.items())
    parser.add_argument("--arch", help=f"a cell's .py file, or a built-in kind, by default the first ({kinds})")
    parser.add_argument("--from", dest="start", metavar="MODEL", help="train this model further")
    _mapping(parser)
    parser.add_argument(
        "--vectors",
        action="append",
        metavar="SOURCE",
        help="a GloVe or word2vec text file, or hf:NAME; may be repeated",
    )
    parser.add_argument("--fix-vectors", dest="word_rate", action="store_const", const=0.0, help="--word-rate 0")
    parser.add_argument("--extra", metavar="FILE", help="more trees to train on, beside DATA's")
    parser.add_argument("--spelling", action="store_true", help="then add a spelling model, for unknown words")
    parser.add_argument("--compact", action="store_true", help="store the weights in float16")
    parser.add_argument("--resume", action="store_true", help="go on from FILE.checkpoint, with its settings")
    parser.add_argument("--no-report", action="store_true", help="with --from, do not test on unseen sentences")
    parser.add_argument("--restart", action="store_true", help="discard FILE.checkpoint, and train afresh")
    for setting in adjustable():
        flag, about, choices = setting.name.replace("_", "-"), setting.metadata["about"], setting.metadata["choices"]
        if choices:
            parser.add_argument(f"--{flag}", choices=choices, help=about)
        elif setting.type is bool:
            parser.add_argument(f"--{flag}", action="store_const", const=True, help=about)
        else:
            whole = setting.type is int
            parser.add_argument(f"--{flag}", type=int if whole else float, metavar="N" if whole else "X", help=about)
    add_reading_options(parser)
    _device(parser)


def _spell(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file or a bundled name")
    parser.add_argument("--out", required=True, metavar="FILE", help="where to save the model with it")
    parser.add_argument("--compact", action="store_true", help="store the weights in float16")
    _device(parser)


def _train_parser(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=_DATA)
    parser.add_argument("--out", required=True, metavar="FILE", help="where to save the parser")
    parser.add_argument("--vectors", metavar="SOURCE", help="a GloVe or word2vec text file, or hf:NAME")
    parser.add_argument("--epochs", type=int, default=PARSER_EPOCHS, metavar="N")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--threads", type=int, metavar="N", help="CPU threads")
    add_reading_options(parser)
    _device(parser)


def _evaluate(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=_DATA)
    parser.add_argument("--split", choices=SPLITS, help="of a folder or zip (default: test)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    _task(parser)
    _mapping(parser)
    add_reading_options(parser)
    _model(parser)


def _search(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=_DATA)
    parser.add_argument("--split", choices=SPLITS, help="only this part of a folder or zip")
    _out(parser)
    parser.add_argument("--ready-made", choices=READY_MADE, help="a search to start from")
    parser.add_argument("--among", choices=AMONG, help="default: phrases")
    parser.add_argument("--outcome", choices=OUTCOMES | RIVAL_OUTCOMES, help="the last three need --against")
    parser.add_argument("--against", metavar="MODEL", help="a second model")
    titles = ("the phrase", "one of its two children", "its other child")
    for prefix, title in zip(analysing.NODES.values(), titles, strict=True):
        group = parser.add_argument_group(title)
        for one in fields(Pattern):
            about = None if prefix else one.metadata["about"].replace("%", "%%")
            group.add_argument(f"--{prefix}{one.name}".replace("_", "-"), metavar="X", help=about)
    _mapping(parser)
    add_reading_options(parser)
    _model(parser)


def _predict(parser: ArgumentParser) -> None:
    _trees_to_read(parser)
    parser.add_argument(
        "--format", choices=FORMATS, help="default: text; rows for an --out in .csv; jsonl for .jsonl or --states"
    )
    parser.add_argument("--states", action="store_true", help="add activations and gradients, or sentence vectors")
    parser.add_argument("--beam", type=int, metavar="N", help="an encoder-decoder's beam (default: 1, greedy)")
    _task(parser)
    _model(parser)


def _render(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="FILE-or-SENTENCE", help=f"a sentence, a tree, {_DATA}")
    parser.add_argument("--out", required=True, metavar="FILE", help="ending in .svg, .pdf, .png or .graphml")
    parser.add_argument("--tree", type=int, default=1, metavar="N", help="which of the file's trees, from 1")
    parser.add_argument("--before", metavar="SENTENCE", help="show what changed from this sentence or tree")
    parser.add_argument("--colour", "--color", choices=COLOURINGS, default="prediction")
    parser.add_argument("--unit", type=int, default=0, metavar="N", help="the unit that --colour unit shows")
    parser.add_argument("--chain", action="store_true", help="draw a recurrent model's steps, not the parse tree")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    _parsing(parser)
    _model(parser)
