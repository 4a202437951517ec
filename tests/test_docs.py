import re
import runpy
from pathlib import Path

import pytest

from sentree.engine import evaluate, train
from sentree.engine.networks.architectures import ARCHITECTURES

DOCS = Path(__file__).parents[1] / "docs"


def run_examples(page, folder):
    """Imports the page's Python blocks as one script."""
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    (folder / "examples.py").write_text("\n".join(blocks), encoding="utf-8")
    return runpy.run_path(str(folder / "examples.py"))


def test_the_python_examples_run(tmp_path):
    assert run_examples("python.md", tmp_path)["negated"].text == "The film is not good ."


def test_the_example_cell_learns_once_registered(tmp_path, monkeypatch, sample):
    monkeypatch.setitem(ARCHITECTURES, "mgu", run_examples("architecture.md", tmp_path)["MGU"])
    trees = sample.split("train")
    assert evaluate(train(trees, trees, arch="mgu", dim=24, embed=24, epochs=30, batch=10), trees).all.percent > 85


@pytest.mark.parametrize("page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
