import json
import math
from importlib.resources import files

from sentree.app.cli.main import main


def told(window):
    notice = window.session.notices.current
    return notice.text if notice else ""


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def train_it(window, qtbot):
    session = window.session
    before = session.open_models.current
    session.training.set_pace(math.inf)
    window.menus.by_id["train"].trigger()
    qtbot.waitUntil(lambda: session.open_models.current is not before and not session.training.busy, timeout=60_000)
    qtbot.waitUntil(lambda: not session.jobs.pending())
    focus = session.focus
    return [term.name for term in focus.main.inspection.terms(focus.tree.root)]


def test_a_new_cell_trains_reloads_and_outlives_a_mistake(window, qtbot, save_as, tmp_path):
    path = tmp_path / "mine.py"
    save_as(path)
    window.menus.by_id["new-tree-cell"].trigger()
    qtbot.waitUntil(lambda: "“Gated” is ready" in told(window))
    assert "gate" in train_it(window, qtbot)

    edit(path, 'named("gate")', 'named("valve")')
    edit(path, '"Gated"', '"Valved"')
    qtbot.waitUntil(lambda: "“Valved” is ready" in told(window))

    edit(path, "ops.multiply(gate, candidate)", "ops.multiply(gate, x)")
    qtbot.waitUntil(lambda: "mine.py, line 22: multiply needs inputs of one width, not 32 and 64" in told(window))
    assert "valve" in train_it(window, qtbot)
    assert "Valved" in window.session.open_models.current.name


def test_the_commands_take_a_cell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_bytes((files("sentree.resources") / "cells" / "tree.py").read_bytes())
    assert main(["train", "sample", "--arch", "mine.py", "--epochs", "2", "--out", "model"]) == 0
    assert main(["train", "sample", "--arch", "mine.py", "--task", "lm", "--out", "other"]) == 2
    assert "needs a RecurrentNetwork" in capsys.readouterr().err
    assert main(["train", "sample", "--arch", "mine.py", "--out", "mine.py"]) == 2
    (tmp_path / "mine.py").unlink()
    capsys.readouterr()
    assert main(["predict", "sample", "--model", "model", "--format", "jsonl"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[0])["tokens"]
