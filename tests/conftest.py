import os
import sys
import threading
from pathlib import Path

import pytest

from sentree.engine import read_treebank, train

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # There the offscreen plugin has to be told where the fonts are.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps tests away from the user's own treebank, settings and runs."""
    monkeypatch.setenv("SENTREE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def no_thread_left():
    before = set(threading.enumerate())
    yield
    assert {thread.name for thread in set(threading.enumerate()) - before if not thread.daemon} == set()


@pytest.fixture(scope="session")
def sst_folder():
    if not os.environ.get("SENTREE_SST"):
        pytest.skip("needs the Stanford treebank: set SENTREE_SST to a folder with its zip and its three splits")
    return Path(os.environ["SENTREE_SST"])


@pytest.fixture(scope="session")
def sample():
    return read_treebank("sample")


@pytest.fixture(scope="session")
def small_model(sample):
    return train(sample, dim=8, epochs=3, threads=1, device="cpu")
