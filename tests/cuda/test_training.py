"""Whole runs through the engine: the same numbers as the CPU, and everything given back however they end."""

import gc
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
from support.waiting import until

from sentree.engine import DeviceError, DivergedError, Question, TrainingRun, inspect, make_plan, train
from sentree.engine.tasks.sentiment.batches import TreeBatches
from sentree.engine.training.checkpoints import summarise
from sentree.kernels import devices
from sentree.kernels.executor import Bank, Method, Noise, UpdateRule

SETTINGS = {"dim": 6, "epochs": 2, "batch": 8, "threads": 1}


@pytest.fixture
def plan(sample):
    return make_plan(sample[:40], sample[40:50], **SETTINGS)


def assert_same_weights(found, expected):
    for name, tensor in expected.weights.items():
        np.testing.assert_allclose(found.weights[name], tensor, atol=2e-4, err_msg=name)


def stop_after(steps, plan, device, checkpoint):
    run = TrainingRun(plan, device=device, checkpoint=checkpoint, paused=True)
    for _ in range(steps):
        run.step()
    run.stop()
    run.result()
    assert summarise(checkpoint).step == steps


@pytest.mark.parametrize("optimizer", ["sgd", "adagrad", "adam"])
def test_training_ends_in_the_cpus_model(cuda, sample, optimizer):
    found, expected = (
        train(sample[:40], sample[40:50], device=device, optimizer=optimizer, **SETTINGS) for device in (cuda, "cpu")
    )
    assert_same_weights(found, expected)


@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_moves_between_devices(cuda, plan, tmp_path, first, second):
    stop_after(3, plan, first, tmp_path / "run")
    resumed = TrainingRun(plan, device=second, checkpoint=tmp_path / "run", resume=True)
    assert_same_weights(resumed.result(), TrainingRun(plan, device="cpu").result())


def test_the_watched_tree_comes_back_with_each_snapshot(cuda, plan):
    run, tree = TrainingRun(plan, device=cuda, paused=True), plan.train[3]
    run.watch(Question(tree))
    run.stop()
    expected = inspect(run.result(), tree, device="cpu")
    assert run.latest.device.startswith("CUDA, ")
    np.testing.assert_allclose(run.latest.inspection.gradients, expected.gradients, atol=1e-5)
    np.testing.assert_allclose(run.latest.inspection.states.edge_gradients, expected.states.edge_gradients, atol=1e-5)


def test_divergence_is_noticed(cuda, sample):
    with pytest.raises(DivergedError):
        train(sample[:40], sample[40:50], device=cuda, optimizer="sgd", learning_rate=1e30, clip=0, **SETTINGS)


def test_executors_overlap_on_one_thread_and_on_two(cuda, small_model, sample):
    trees = sample[:6]
    expected = small_model.predict(trees, device="cpu").probabilities

    def overlap(_):
        first = small_model.open(cuda)
        with small_model.open(cuda) as second:
            first.close()
            return second.infer(small_model.graph(trees))

    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(overlap, range(4)):
            np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_step_is_four_launches_with_no_wait_and_no_second_upload(cuda, stand_in, plan):
    counters = [stand_in.counter(name) for name in ("launches", "waits", "uploaded_bytes")]
    with plan.start.open(cuda) as executor:
        graph, order = plan.start.graph(plan.train, TreeBatches(plan).targets()), np.arange(40, dtype=np.int32)
        rates = np.full(len(executor.layout.places), 0.01, np.float32)
        rule = UpdateRule(int(Method.ADAM), rates, rates, 1e-8, 1.0, average_every=10, average_rate=0.1)
        executor.train(graph, order[:1], 1, Noise(0, 0), rule)
        before = np.array([counter.value for counter in counters])
        executor.train(graph, order, 4, Noise(0, 0), rule)
        launches, waits, uploaded = [counter.value for counter in counters] - before
    assert (launches, waits) == (4 * 10 + 1, 1)
    assert uploaded < 3 * order.nbytes


def test_graphs_that_the_host_has_dropped_are_freed(cuda, stand_in, small_model, sample):
    held = []
    with small_model.open(cuda) as executor:
        for first in range(5):
            executor.trace(small_model.graph(sample[first : first + 1]))
            held.append(stand_in.counter("held").value)
    assert len(set(held)) == 1


@pytest.mark.parametrize(
    ("counter", "value", "message", "afterwards"),
    [
        ("largest_allocation", 0, "GPU is out of memory", "CUDA"),
        ("launches_fail", 1, "CUDA driver reported an error", "CPU"),
    ],
)
def test_a_failure_in_mid_run_is_explained_and_keeps_the_checkpoint(
    cuda, stand_in, plan, tmp_path, monkeypatch, counter, value, message, afterwards
):
    checkpoint = tmp_path / "run"
    stop_after(2, plan, cuda, checkpoint)
    run = TrainingRun(plan, device=cuda, checkpoint=checkpoint, resume=True, paused=True)
    until(lambda: run.latest or run.wait(0))
    with monkeypatch.context() as patch:
        patch.setattr(stand_in.counter(counter), "value", value)
        run.resume()
        with pytest.raises(DeviceError, match=message):
            run.result()
    assert summarise(checkpoint).step == 2
    monkeypatch.setattr(devices, "GPU_MULTIPLY_ADDS", 0)
    resumed = TrainingRun(plan, device="auto", checkpoint=checkpoint, resume=True)
    assert_same_weights(resumed.result(), TrainingRun(plan, device="cpu").result())
    assert resumed.latest.device.startswith(afterwards)


def test_a_model_too_large_to_open_leaves_nothing_behind(cuda, stand_in, small_model, monkeypatch):
    monkeypatch.setattr(stand_in.counter("largest_allocation"), "value", 100)
    with pytest.raises(DeviceError, match="GPU is out of memory"):
        small_model.open(cuda)


def test_auto_takes_the_cpu_when_the_gpu_cannot_be_opened(cuda, stand_in, small_model, monkeypatch, caplog):
    monkeypatch.setattr(stand_in.counter("largest_allocation"), "value", 100)
    monkeypatch.setattr(devices, "GPU_MULTIPLY_ADDS", 0)
    monkeypatch.setattr(devices, "forget_verdict", forget := Mock())
    with small_model.open("auto") as executor:
        assert executor.description.startswith("CPU")
    assert "Using the CPU, since the GPU is out of memory" in caplog.text
    forget.assert_called_once()


def test_running_out_of_memory_collects_no_garbage(cuda, stand_in, small_model, monkeypatch):
    monkeypatch.setattr(stand_in.counter("largest_allocation"), "value", 100)
    monkeypatch.setattr(gc, "collect", collect := Mock())  # PyCUDA looks it up by name too
    with pytest.raises(DeviceError, match="GPU is out of memory"):
        small_model.open(cuda)
    collect.assert_not_called()


@pytest.mark.parametrize("found_by", ["reading", "closing"])
def test_after_a_fault_the_gpu_is_refused_with_the_reason(cuda, stand_in, small_model, monkeypatch, found_by):
    with monkeypatch.context() as patch, small_model.open(cuda) as executor:
        executor.weight_norms()
        patch.setattr(stand_in.counter("launches_fail"), "value", 1)
        executor.write(Bank.WEIGHTS, small_model.weights)
        if found_by == "reading":
            with pytest.raises(DeviceError, match="CUDA driver reported an error"):
                executor.read(Bank.WEIGHTS)
    assert devices.choose_device("auto").backend == "cpu"
    with pytest.raises(DeviceError, match=r"failed earlier.*started again.*cuStreamSynchronize"):
        small_model.open(cuda)
