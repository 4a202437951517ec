"""The commands that train: a model, its spelling model, or a parser."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from tqdm import tqdm

from ...engine import (
    DivergedError,
    Model,
    add_spelling,
    load_model,
    save_model,
    train,
    train_parser,
)
from ...engine.networks.settings import adjustable
from ...engine.outputs import FileKind
from ...engine.readiness import prepare
from ...engine.tasks.sentiment.task import SentimentTask
from ...engine.tasks.train import checkpoint_to_resume, implied_task
from ...engine.training.history import Curves
from ...engine.training.plan import AnyPlan
from ...engine.training.run import Snapshot
from .console import check_out, progress_bar, read_data, say


def _dev_loss(curves: Curves, epoch: int) -> str:
    record = curves.record()
    losses = dict(zip(record.dev_loss_epochs, record.dev_loss, strict=True))
    return f", loss {losses[epoch]:.3f}" if epoch in losses else ""


class _Reporter:
    """A bar on a terminal, and everywhere a line for each epoch."""

    def __init__(self) -> None:
        self.latest: Snapshot | None = None
        self._bar: tqdm[NoReturn] | None = None

    def __call__(self, plan: AnyPlan, snapshot: Snapshot) -> None:
        if self._bar is None:
            self._bar = tqdm(total=plan.steps, initial=snapshot.step, unit="batch", leave=False, disable=None)
        self._bar.set_postfix_str(f"{snapshot.trees_per_second:,.0f} {plan.unit}/s on {snapshot.device}", refresh=False)
        self._bar.update(snapshot.step - self._bar.n)
        ended = snapshot.curves.dev[len(self.latest.curves.dev) if self.latest else 1 :]
        for epoch, scores in ended if len(plan.dev) else ():
            say(f"Epoch {epoch}/{plan.settings.epochs}: dev {scores.summary}{_dev_loss(snapshot.curves, epoch)}")
        if snapshot.warning and not (self.latest and self.latest.warning):
            tqdm.write(snapshot.warning, sys.stderr)
        self.latest = snapshot

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def train_model(options: Namespace) -> None:
    out = Path(options.out)
    start = load_model(options.start) if options.start else None
    resumed = checkpoint_to_resume(out, options.restart) if options.resume else None
    task, level = implied_task(options.data, start, resumed, options.task, options.level)
    check_out(options, FileKind.MODEL)
    arch = options.arch and task.kind_named(options.arch)  # a slip in a cell should not wait for the data to be read
    data = read_data(options, task, options.data, level)
    more = {
        name: read_data(options, task, path, like=data) for name in ("dev", "extra") if (path := getattr(options, name))
    }
    settings = {setting.name: getattr(options, setting.name) for setting in adjustable()}
    how = {name: getattr(options, name) for name in ("vectors", "spelling", "compact", "resume", "restart", "device")}
    reporter = _Reporter()
    try:
        model = train(
            data,
            task=task,
            arch=arch,
            start=start,
            out=out,
            mapping=options.map,
            progress=reporter,
            **more,
            **how,
            **settings,
        )
    except DivergedError as error:
        # A failed run must not replace a model that was there before it.
        kept = out.with_stem(f"{out.stem}.last-good") if out.exists() else out
        save_model(error.model, kept)
        raise DivergedError(f"{error} The weights are in {kept}.", error.model) from error
    except KeyboardInterrupt:
        raise KeyboardInterrupt("Stopped. The same command goes on from here.") from None
    finally:
        reporter.close()
    say(f"Kept epoch {reporter.latest.best_epoch}." if reporter.latest else f"Counted a {model.title}.")
    print(out)
    if start and not options.no_report:
        with progress_bar("Testing on unseen sentences") as progress:
            gains = task.gains(start, model, data, options.device, mapping=options.map, progress=progress, **more)
        if gains:
            say(gains)


def spell(options: Namespace) -> None:
    model = load_model(options.model, Model)
    check_out(options, FileKind.MODEL)
    with progress_bar("Spelling") as progress:
        model = add_spelling(model, device=options.device, progress=progress)
    save_model(model, options.out, compact=options.compact)
    print(options.out)


def train_a_parser(options: Namespace) -> None:
    check_out(options, FileKind.PARSER)
    trees = read_data(options, SentimentTask(), options.data)
    prepare("cpu")

    def report(epoch: int, f1: float) -> None:
        tqdm.write(f"Epoch {epoch}/{options.epochs}: dev bracket F1 {f1:.1f}", sys.stderr)

    how = {name: getattr(options, name) for name in ("vectors", "epochs", "seed", "device", "threads")}
    with progress_bar("Training") as progress:
        train_parser(trees, progress=progress, report=report, **how).save(options.out)
    print(options.out)
