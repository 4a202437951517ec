import re
import runpy
from pathlib import Path

import pytest
from support.builders import RULE_TREES

from sentree.engine import evaluate, train
from sentree.kernels.ops import Primitive

DOCS = Path(__file__).parents[1] / "docs"


def examples_in(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_example_of_a_learning_step_runs(tmp_path):
    (tmp_path / "example.py").write_text(examples_in("learning.md")[0], encoding="utf-8")
    step = runpy.run_path(str(tmp_path / "example.py"))["step"]
    assert step.loss_after < step.loss


def test_the_python_examples_run(tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(examples_in("python.md")), encoding="utf-8")
    assert runpy.run_path(str(tmp_path / "examples.py"))["negated"].text == "The film is not good ."


def test_the_example_on_units_runs(tmp_path):
    (tmp_path / "units.py").write_text("\n".join(examples_in("units.md")), encoding="utf-8")
    assert runpy.run_path(str(tmp_path / "units.py"))["correlation"] != 0


@pytest.mark.parametrize("example", examples_in("cells.md"), ids=["tree", "recurrent"])
def test_an_example_cell_learns(example, tmp_path):
    (tmp_path / "mine.py").write_text(example, encoding="utf-8")
    model = train(RULE_TREES, arch=tmp_path / "mine.py", dim=24, embed=24, epochs=30, batch=10)
    assert evaluate(model, RULE_TREES.split("test")).root.percent > 90


def test_the_page_on_cells_names_every_primitive():
    page = (DOCS / "cells.md").read_text(encoding="utf-8")
    assert [one for one in Primitive if not re.search(rf"`(ops\.)?{one.name.lower()}\b", page)] == []


@pytest.mark.parametrize("page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
