import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks"


@pytest.mark.parametrize("script", sorted(FOLDER.glob("*.py")), ids=lambda script: script.name)
def test_a_benchmark_finds_what_it_imports(script, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    if script.stem == "recurrent":
        pytest.importorskip("torch")
    if script.stem in ("stress", "window"):
        pytest.importorskip("resource", reason="measures memory in a way that Windows lacks")
    assert runpy.run_path(str(script))["__doc__"]
