import json
import shutil
from importlib.resources import files

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support.builders import RULE_TREES
from support.cuda_backend import cuda  # noqa: F401

from sentree.engine import InputError, TrainingRun, evaluate, inspect, load_model, make_plan, save_model, train
from sentree.engine.networks.cells.lstm import LSTM
from sentree.engine.networks.cells.rntn import RNTN
from sentree.engine.networks.cells.treelstm import TREE_LSTM
from sentree.engine.networks.own_cells import load_cell

SMALL = {"dim": 16, "batch": 10, "threads": 1, "device": "cpu"}


@pytest.fixture(params=["tree", "recurrent"])
def cell_file(request, tmp_path):
    return shutil.copyfile(files("sentree.resources") / "cells" / f"{request.param}.py", tmp_path / "mine.py")


def test_a_template_learns_and_its_model_opens_without_the_file(cell_file, tmp_path):
    test = RULE_TREES.split("test")
    model = train(RULE_TREES, arch=cell_file, epochs=30, out=tmp_path / "model", **SMALL)
    cell_file.unlink()
    loaded = load_model(tmp_path / "model")
    assert evaluate(loaded, test).root.percent > 90
    assert loaded.title == model.title
    np.testing.assert_array_equal(loaded.predict(test).probabilities, model.predict(test).probabilities)
    found = inspect(loaded, test[0], chain=True).drawn
    assert "candidate" in [term.name for node in range(len(found.shape)) for term in found.terms(node)]
    assert train(RULE_TREES, start=loaded, epochs=1).title == model.title


def test_both_backends_train_it_alike(cell_file, cuda):  # noqa: F811
    options = {**SMALL, "arch": cell_file, "epochs": 1, "optimizer": "sgd"}
    on_cpu, on_gpu = (train(RULE_TREES[:30], **options | {"device": device}) for device in ("cpu", cuda))
    for name, tensor in on_cpu.weights.items():
        np.testing.assert_allclose(on_gpu.weights[name], tensor, atol=1e-4)


@pytest.mark.parametrize(("name", "cell"), [("rntn", RNTN), ("treelstm", TREE_LSTM), ("lstm", LSTM)])
def test_a_recording_trains_to_the_same_bits_as_the_cell_itself(name, cell):
    copy = type(cell)(**vars(cell))
    built_in, own = (train(RULE_TREES, arch=arch, epochs=2, embed=16, **SMALL) for arch in (name, copy))
    assert own.settings.arch == "custom"
    for parameter, tensor in built_in.weights.items():
        np.testing.assert_array_equal(own.weights[parameter], tensor)


@pytest.mark.parametrize(("task", "data"), [("lm", "sample"), ("tag", "sample"), ("seq2seq", "recall")])
def test_a_recurrent_cell_serves_every_task(task, data, tmp_path):
    cell = load_cell(files("sentree.resources") / "cells" / "recurrent.py")
    model = train(data, task=task, arch=cell, epochs=1, layers=2, out=tmp_path / "model", dim=8, embed=8)
    assert load_model(tmp_path / "model").evaluate(data).value == model.evaluate(data).value


def test_a_stopped_run_resumes_without_the_file(cell_file, tmp_path):
    plan = make_plan(RULE_TREES, arch=cell_file, dim=8, epochs=2, threads=1)
    run = TrainingRun(plan, device="cpu", checkpoint=tmp_path / "model.checkpoint", paused=True)
    run.step()
    run.stop()
    run.wait()
    cell_file.unlink()
    train(RULE_TREES, out=tmp_path / "model", resume=True, device="cpu")
    save_model(TrainingRun(plan, device="cpu").result(), tmp_path / "whole")
    assert (tmp_path / "model").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize(
    ("sound", "faulty", "line", "cause"),
    [
        (
            "ops.multiply(gate, candidate)",
            "ops.multiply(gate, x)",
            22,
            "multiply needs inputs of one width, not 32 and",
        ),
        ("ops.sigmoid(", "ops.sigmod(", 19, "sigmod"),
        ("def phrase(ops, settings):", "def phrase(ops, settings)", 10, "expected ':'"),
        ("from sentree.engine import", "from nowhere import", 7, "No module named 'nowhere'"),
        ("    return ops", "    ops", 10, "must return one of its own values"),
    ],
)
def test_a_fault_is_told_with_the_users_line(sound, faulty, line, cause, tmp_path):
    template = (files("sentree.resources") / "cells" / "tree.py").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(template.replace(sound, faulty), encoding="utf-8")
    with pytest.raises(InputError, match=rf"mine.py, line {line}: .*{cause}"):
        make_plan(RULE_TREES, arch=tmp_path / "mine.py")


def edit_description(path, edit):
    with safe_open(path, "numpy") as file:
        [(key, text)] = file.metadata().items()
    description = json.loads(text)
    edit(description)
    save_file(load_file(path), path, {key: json.dumps(description)})


@pytest.mark.parametrize(
    "change",
    [
        {"width": 9999},
        {"link": 7},
        {"part": -1},
        {"primitive": "lookup"},
        {"primitive": "__class__"},
        {"inputs": [99]},
        {"weights": None},
    ],
    ids=str,
)
def test_a_damaged_recording_is_refused(change, tmp_path):
    cell = files("sentree.resources") / "cells" / "tree.py"
    save_model(make_plan(RULE_TREES, arch=cell).start, tmp_path / "model")
    edit_description(tmp_path / "model", lambda facts: facts["cell"]["phrase"]["operations"][0].update(change))
    with pytest.raises(InputError, match="model"):
        load_model(tmp_path / "model")


def test_a_model_file_cannot_name_python_to_run(small_model, tmp_path):
    (tmp_path / "planted.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()", encoding="utf-8")
    save_model(small_model, tmp_path / "model")
    edit_description(tmp_path / "model", lambda facts: facts["settings"].update(arch=str(tmp_path / "planted.py")))
    with pytest.raises(InputError):
        load_model(tmp_path / "model")
    assert not (tmp_path / "ran").exists()
