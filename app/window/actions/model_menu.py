"""Training, comparing, and the user's own cell."""

import operator
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ....engine.readiness import DEVICES
from ....engine.training.claims import interrupted_runs
from ...panels.panel import MenuSection
from ...state import fine_tuning
from ...widgets import dialogs
from ...widgets.menu_items import Action, Group, Item, Submenu
from ..settings_dialog import SettingsDialog
from .parts import WindowParts, choices


def model_menu(parts: WindowParts) -> list[Item]:
    session = parts.context.session
    training = parts.context.session.training
    files = parts.context.files

    def idle() -> bool:
        return session.ready and session.focus.tree is not None and not training.busy

    def interrupted() -> Iterable[Action]:
        runs = interrupted_runs()
        for run in runs:
            title = f"{Path(run.source).name}, step {run.step:,} of {run.steps:,}".replace("&", "&&")
            yield Action(
                f"resume-{run.path.name}",
                title,
                f"Go on training on {run.source}",
                partial(session.resume, run),
                enabled=idle,
            )
        if runs:
            yield Action(
                "forget-these-runs", "Forget these runs", "Delete their checkpoints", training.forget_interrupted
            )

    def comparisons() -> Iterable[Action]:
        open_models = session.open_models
        for entry in (None, *(entry for entry in open_models.entries if entry is not open_models.current)):
            title = entry.name.replace("&", "&&") if entry else "Nothing"
            chosen = partial(operator.is_, open_models.compared, entry)
            yield Action(
                f"compare-with-{title}",
                title,
                "Show beside the chosen model",
                partial(open_models.compare_with, entry),
                checked=chosen,
            )

    devices = dict(zip(DEVICES, ("Automatic", "CPU", "NVIDIA GPU (CUDA)"), strict=True))
    return [
        Action(
            "train",
            "&Train",
            "Train a new model on the open treebank, or go on after a pause",
            session.train,
            "F5",
            lambda: idle() or training.paused,
            icon="train",
        ),
        Action(
            "pause",
            "&Pause",
            "Pause training",
            training.pause,
            "F6",
            lambda: training.active and not training.paused,
            icon="pause",
        ),
        Action(
            "step",
            "St&ep",
            "Show the untrained model, and then learn from one batch at each press",
            lambda: session.train(one_step=True),
            "F7",
            lambda: idle() or training.active,
            icon="step",
        ),
        Action(
            "stop",
            "&Stop",
            "End the run; it can be resumed later",
            training.stop,
            "F8",
            lambda: training.busy,
            icon="stop",
        ),
        Action(
            "settings",
            "Sett&ings…",
            "Choose a run's settings, then train",
            lambda: dialogs.open_dialog(SettingsDialog(session, parts.window)),
            "Ctrl+,",
            idle,
            icon="settings",
        ),
        Submenu("resume-a-run", "&Resume a run", interrupted, "No run was interrupted"),
        None,
        Action(
            "open-a-cell",
            "&Open a cell…",
            "Run a Python file that defines your own network, and follow it as you edit it",
            files.open_cell,
        ),
        Group(
            "&New cell",
            [
                Action(
                    "new-tree-cell",
                    "For a &tree network…",
                    "Write a commented file to start from, and open it",
                    partial(files.new_cell, "tree"),
                ),
                Action(
                    "new-recurrent-cell",
                    "For a &recurrent network…",
                    "Write a commented file to start from, and open it",
                    partial(files.new_cell, "recurrent"),
                ),
            ],
        ),
        None,
        Action(
            "fine-tune",
            "&Fine-tune",
            "Train the chosen model further on your labels, or on the file's if you have made none",
            partial(fine_tuning.fine_tune, session),
            "Ctrl+Shift+T",
            lambda: idle() and session.focus.main.sentiment_weights and session.labelling.possible,
        ),
        *parts.panel_actions(MenuSection.MODEL),
        Action(
            "add-a-spelling-model",
            "&Add a spelling model",
            "Fit a model that gives unknown words vectors from their letters",
            session.add_spelling,
            enabled=lambda: session.focus.main.sentiment_weights and not session.focus.main.live,
        ),
        Submenu("compare-with", "&Compare with", comparisons),
        Submenu("device", "&Device", lambda: choices("device", devices, lambda: training.device, session.use_device)),
    ]
