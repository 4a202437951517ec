"""The short commands."""

from argparse import Namespace

from ...engine import (
    InputError,
    download_treebank,
)
from ...engine.readers.exercises import EXERCISES
from ...engine.readers.places import locate
from ..display import start_qt
from .console import progress_bar, read_options, say


def open_window(options: Namespace) -> None:
    if options.path and options.path not in EXERCISES and not locate(options.path).exists():
        raise InputError(f"{options.path}: there is no such file, folder or command; see `sentree --help`")
    application = start_qt(on_screen=True)
    from ..window.launch import LaunchOptions, launch

    launch(
        application, LaunchOptions(options.path, options.model, read_options(options), options.device, options.threads)
    )


def download(options: Namespace) -> None:
    with progress_bar("Downloading") as progress:
        path = download_treebank(options.url, progress)
    say("The treebank is ready: give `sst` wherever a command takes data.")
    print(path)
