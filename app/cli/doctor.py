"""The doctor command: what is installed, where things are kept, and what will do the computing."""

import platform
from argparse import Namespace
from importlib.metadata import PackageNotFoundError, version

from ...engine.data.download import treebank_path
from ...engine.readiness import cache_folder, choose_device, default_threads, forget_verdict, kernels_compiled
from ...engine.storage import home_folder
from ...engine.tasks.model_files import bundled_models
from ..display import display_problem

_PACKAGES = ("sentree", "numpy", "numba", "PySide6-Essentials", "pyqtgraph", "pycuda")


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"


def report(_options: Namespace) -> None:
    forget_verdict()
    device = choose_device("auto")
    facts = {
        "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
        **{package: _version(package) for package in _PACKAGES},
        "Data folder": home_folder(),
        "Kernel cache": f"{cache_folder()} ({'compiled' if kernels_compiled() else 'not compiled yet'})",
        "Treebank": treebank_path() if treebank_path().exists() else "not downloaded; run `sentree download`",
        "Bundled models": ", ".join(bundled_models()),
        "Window": display_problem() or "Qt loads and a display is set",
        "CPU threads": default_threads(),
        "GPU": device.note,
        "Default device": "cuda for large jobs, otherwise cpu" if device.backend == "cuda" else "cpu",
    }
    for name, fact in facts.items():
        print(f"{name:<20}{fact}")
