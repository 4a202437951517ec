from dataclasses import replace

import numpy as np
import pytest
from support.builders import RULE_TREES, chain_text
from support.waiting import until

from sentree.engine import (
    DivergedError,
    InputError,
    Question,
    TrainingRun,
    evaluate,
    inspect,
    make_plan,
    parse_trees,
    train,
)
from sentree.engine.tasks.registry import DEFAULT_TASK
from sentree.engine.tasks.requests import TrainingRequest
from sentree.engine.training import timeline
from sentree.engine.training.history import MOST_POINTS
from sentree.engine.training.run import State
from sentree.engine.training.trainer import Trainer

SMALL = {"dim": 8, "epochs": 4, "threads": 2}


def same(first, second):
    return all(np.array_equal(tensor, second.weights[name]) for name, tensor in first.weights.items())


@pytest.fixture
def start(sample):
    """Starts a paused run, and stops it after the test."""
    runs = []

    def start(plan=None, **options):
        runs.append(TrainingRun(plan or make_plan(sample, **SMALL), device="cpu", paused=True, **options))
        until(lambda: runs[-1].latest)
        return runs[-1]

    yield start
    for run in runs:
        run.stop()
        run.wait()


def take_steps(run, count):
    target = run.latest.step + count
    for _ in range(count):
        run.step()
    until(lambda: run.latest.step == target)


@pytest.mark.parametrize("optimizer", ["adagrad", "sgd", "adam"])
def test_every_optimiser_learns_a_rule_that_holds_for_unseen_trees(optimizer):
    model = train(RULE_TREES, optimizer=optimizer, epochs=30, batch=10)
    assert evaluate(model, RULE_TREES.split("test")).root.percent > 90


def test_a_seed_and_thread_count_fix_the_model_however_steps_are_grouped(sample):
    model, plan = train(sample, device="cpu", **SMALL), make_plan(sample, **SMALL)
    with plan.start.open("cpu", 2) as executor:
        trainer = Trainer(plan, executor)
        while not trainer.finished:
            trainer.advance(2)
    assert same(model, trainer.best)
    assert not same(model, train(sample, device="cpu", seed=1, **SMALL))


def test_the_epoch_that_is_best_on_dev_is_kept(sample):
    last = []
    # A young model calls nearly everything neutral, so on these labels later epochs are worse.
    dev = replace(sample.split("dev"), labels=np.full_like(sample.split("dev").labels, 2))
    model = train(sample, dev, epochs=30, progress=lambda plan, snapshot: last.append(snapshot))
    merits = [result.scores.merit for result in last[-1].curves.dev]
    assert len(merits) == 31
    assert evaluate(model, dev).merit == max(merits[1:]) > merits[-1]


def test_the_unknown_word_is_trained(sample, small_model):
    first = make_plan(sample, dim=8).start
    assert np.abs(small_model.weights["L"][0] - first.weights["L"][0]).max() > 0.02


def test_training_further_starts_from_the_same_predictions_and_learns_new_words(small_model):
    trees = parse_trees("(4 (2 The) (4 zesty))\n(0 (2 The) (0 mouldy))\n" * 20)
    start = make_plan(trees, start=small_model).start
    assert np.array_equal(start.predict(trees).probabilities, small_model.predict(trees).probabilities)
    assert evaluate(train(trees, start=small_model, epochs=60, batch=2), trees).root.percent == 100
    with pytest.raises(InputError, match="dim 8, which training cannot change"):
        make_plan(trees, start=small_model, dim=9)


def test_a_single_file_gets_a_dev_split_held_out(sample):
    plan = make_plan(sample[:100])
    assert (len(plan.train), len(plan.dev)) == (90, 10)
    assert not set(plan.train.texts()) & set(plan.dev.texts())
    assert "held out" in plan.notes[0]


@pytest.mark.parametrize("text", ["(3 Splendid)", chain_text(5000)], ids=["one word", "5000 words"])
def test_the_smallest_and_the_deepest_trees_train(text):
    trees = parse_trees(text)
    assert train(trees, epochs=20, dim=8).predict(trees)[0].label == trees[0].labels[-1]


@pytest.mark.parametrize(
    "bad", [{"epochs": 0}, {"dim": 500}, {"embed": 7}, {"learning_rate": float("nan")}, {"arch": "x"}, {"speed": 1}]
)
def test_bad_settings_are_refused(sample, bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        make_plan(sample, **bad)


def test_pause_step_watch_and_resume(start, sample):
    run = start()
    run.watch(Question(sample[0]))
    until(lambda: run.latest.inspection)
    before = run.latest.inspection
    np.testing.assert_array_equal(before.gradients, inspect(run.plan.start, sample[0]).gradients)
    take_steps(run, 1)
    assert run.latest.state is State.PAUSED
    assert not np.array_equal(run.latest.inspection.probabilities, before.probabilities)
    run.resume()
    assert same(run.result(), train(sample, device="cpu", **SMALL))
    assert run.latest.state is State.FINISHED


def test_the_learning_rate_changes_mid_run(start):
    run = start(timeline=timeline.Timeline())
    take_steps(run, 1)
    run.set_learning_rate(0)
    take_steps(run, 1)
    first, moved, still = (frame.model for frame in run.latest.frames)
    assert not same(first, moved)
    assert same(moved, still)


@pytest.mark.parametrize("optimizer", ["adagrad", "sgd", "adam"])
def test_a_run_stopped_mid_epoch_resumes_to_the_same_model(start, sample, tmp_path, optimizer):
    def change_rate_at_step_five(run):
        take_steps(run, 5)
        run.set_learning_rate(0.005)
        return run

    plan, checkpoint = make_plan(sample, optimizer=optimizer, **SMALL), tmp_path / "run.checkpoint"
    whole, stopped = (change_rate_at_step_five(start(plan, checkpoint=path)) for path in (None, checkpoint))
    whole.resume()
    take_steps(stopped, 8)
    stopped.stop()
    stopped.wait()
    resumed = start(DEFAULT_TASK.resumed_plan(checkpoint, TrainingRequest(sample)), checkpoint=checkpoint, resume=True)
    assert resumed.latest.step == 13
    resumed.resume()
    assert same(resumed.result(), whole.result())
    np.testing.assert_array_equal(resumed.latest.curves.loss, whole.latest.curves.loss)
    assert resumed.latest.curves.dev == whole.latest.curves.dev
    with pytest.raises(InputError, match="other trees"):
        DEFAULT_TASK.resumed_plan(checkpoint, TrainingRequest(sample[:200]))


def test_a_checkpoint_that_cannot_be_saved_warns_and_loses_nothing(start, tmp_path):
    run = start(checkpoint=tmp_path / "missing" / "run.checkpoint")
    take_steps(run, 10)
    run.stop()
    assert not same(run.result(), run.plan.start)
    assert "Could not save a checkpoint" in run.latest.warning


@pytest.mark.parametrize("sound_steps", [3, 12])
def test_divergence_stops_the_run_and_keeps_good_weights(start, sample, sound_steps):
    run = start(make_plan(sample, optimizer="sgd", clip=0, **SMALL))
    take_steps(run, sound_steps)
    run.set_learning_rate(1e9)
    run.resume()
    with pytest.raises(DivergedError, match=f"diverged at step {sound_steps + 2}") as raised:
        run.result()
    assert not same(raised.value.model, run.plan.start)
    assert max(np.abs(tensor).max() for tensor in raised.value.model.weights.values()) < 5


def test_a_long_run_keeps_its_curves_and_timeline_bounded(start, sample):
    plan = make_plan(sample, dim=4, epochs=10, batch=1, threads=1)
    budget = 12 * sum(tensor.nbytes for tensor in plan.start.weights.values())
    frames = timeline.Timeline(budget)
    for step in range(5000):
        if frames.wants(step):
            frames.add(timeline.Frame(step, plan.start))
    steps = [frame.step for frame in frames.frames]
    assert (len(steps), steps[0]) == (12, 0)
    assert np.diff([*steps, 5000]).max() < 1000
    run = start(plan)
    run.resume()
    run.wait()
    assert MOST_POINTS / 2 <= len(run.latest.curves.loss) <= MOST_POINTS
    assert run.latest.curves.epochs[-1] == pytest.approx(10, abs=0.1)
