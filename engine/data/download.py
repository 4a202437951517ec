"""Fetches the Stanford Sentiment Treebank, which states no licence and so is not shipped."""

__lazy_modules__ = ["pooch"]

import os
from pathlib import Path

import pooch

from ..errors import InputError
from ..progress import Progress, no_progress
from ..storage import home_folder

URL = "https://nlp.stanford.edu/sentiment/trainDevTestTrees_PTB.zip"
SHA256 = "5c613a4f673fc74097d523a2c83f38e0cc462984d847b82c7aaf36b01cbbbfcc"
SIZE = 789_539
_TIMEOUT_SECONDS = 10


def treebank_path() -> Path:
    return home_folder() / "trainDevTestTrees_PTB.zip"


class _Meter:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._done = 0

    def update(self, size: int) -> None:
        self._done += size
        self._progress(min(self._done / SIZE, 1.0))

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass


def download_treebank(url: str | None = None, progress: Progress = no_progress) -> Path:
    """Returns the zip, fetching it unless a sound copy is here. An exception from `progress` cancels."""
    url = url or os.environ.get("SENTREE_SST_URL") or URL
    path = treebank_path()
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=_Meter(progress), chunk_size=2**14, timeout=_TIMEOUT_SECONDS)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(url, f"sha256:{SHA256}", path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = "what arrived has the wrong checksum" if "SHA256" in str(error) else type(error).__name__
        raise InputError(
            f"Could not download the treebank from {url} ({cause}).\n"
            f"Get {URL} another way, then open that zip in Sentree, or save it as {path}"
        ) from error
    return path
