import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from sentree.engine import load_model, make_plan, make_sequence_plan, read_examples, save_model, train

STORED = Path(__file__).parents[2] / "released" / "version_1"
SMALL = {"dim": 8, "epochs": 1, "threads": 1, "device": "cpu"}


def test_it_is_the_kept_models_cross_entropy_with_roots_weighted_as_in_training(sample):
    model = train(sample, root_weight=3, **SMALL)
    dev = sample.split("dev")
    chances = model.predict(dev).probabilities[np.arange(len(dev.labels)), dev.labels]
    weights = np.ones(len(chances))
    weights[dev.roots] = 3
    untrained, trained = model.record.dev_loss
    assert untrained == pytest.approx(math.log(5), rel=0.02)
    assert trained == pytest.approx(np.average(-np.log(chances), weights=weights), rel=1e-4)


def test_nodes_without_labels_do_not_count(sample):
    labels = np.full_like(sample.labels, -1)
    labels[sample.roots] = sample.labels[sample.roots]
    roots_only = replace(sample, labels=labels)
    model = train(roots_only, **SMALL)
    dev = roots_only.split("dev")
    chances = model.predict_roots(dev)[np.arange(len(dev)), dev.labels[dev.roots]]
    assert model.record.dev_loss[-1] == pytest.approx(-np.log(chances).mean(), rel=1e-4)


def test_a_language_models_is_the_log_of_its_perplexity():
    record = train("sample", task="lm", embed=8, **SMALL).record
    np.testing.assert_allclose(record.dev_loss, np.log(record.dev_root), rtol=1e-4)


@pytest.mark.parametrize(("source", "task"), [("sample", "tag"), ("reverse", "seq2seq")])
def test_the_other_tasks_begin_at_the_loss_of_guessing(source, task):
    data = read_examples(source, task)
    model = train(data.take(range(200)), task=task, embed=8, **SMALL)
    untrained, trained = model.record.dev_loss
    assert untrained == pytest.approx(math.log(model.classes), rel=0.1)
    assert trained < untrained


def test_without_dev_there_is_none(sample):
    assert train(sample.split("train"), dev=sample[:0], **SMALL).record.dev_loss == ()


def test_a_run_from_an_older_checkpoint_has_it_for_the_later_epochs(tmp_path):
    shutil.copy(STORED / "stopped-rntn.safetensors.checkpoint", tmp_path / "model.safetensors.checkpoint")
    model = train("sample", out=tmp_path / "model.safetensors", resume=True, device="cpu")
    assert list(model.record.dev_loss_epochs) == [2, 3]
    save_model(model, tmp_path / "again")
    assert load_model(tmp_path / "again").record == model.record


def test_a_steps_members_are_the_examples_that_it_is_given(sample):
    plan = make_plan(sample, dim=4, batch=7)
    source = plan.batch_source(plan)
    for step in (1, plan.steps_per_epoch, plan.steps_per_epoch + 2):
        given = source.batches(*divmod(step - 1, plan.steps_per_epoch), most=1).order
        assert source.members(step).tolist() == given.tolist()
    assert len(source.members(plan.steps_per_epoch)) == len(plan.train) % 7


def test_in_running_text_they_are_the_lines_that_its_windows_reach():
    # Each line is ten tokens with its end, so each of two streams has twenty lines, and a window has a line and a half.
    lines = read_examples("sample", "lm", "char").take([0] * 40)
    text = replace(lines, inputs=type(lines.inputs).of(["abcdefghi"] * 40), running=True)
    plan = make_sequence_plan(text, text, batch=2, window=15, dim=4, embed=4)
    source = plan.batch_source(plan)
    assert source.members(1).tolist() == [0, 1, 20, 21]
    assert source.members(2).tolist() == [1, 2, 21, 22]
