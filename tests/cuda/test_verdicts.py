"""When the GPU is probed, and when an earlier verdict stands. The probe itself is replaced."""

import os
import sys
from unittest.mock import Mock

import pytest
from support.builders import settings_for

from sentree.engine import Examples, add_spelling, readiness, train
from sentree.engine.data.examples import Texts
from sentree.engine.tasks.registry import DEFAULT_TASK
from sentree.kernels import devices
from sentree.kernels.cuda import faults, machine
from sentree.kernels.devices import DeviceError, choose_device
from sentree.kernels.probe import verdicts
from sentree.kernels.probe.verdicts import Verdict
from sentree.kernels.work import Work

PASSED = Verdict(True, "it passed", lasting=True)
UNFIT = Verdict(False, "it is unfit", lasting=True)
linux_files = pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps these facts elsewhere")


@pytest.fixture
def probe(monkeypatch, tmp_path):
    """On a machine whose files are all under `tmp_path`."""
    monkeypatch.setattr(verdicts, "_probe", probe := Mock(return_value=PASSED))
    monkeypatch.setattr(verdicts, "_probed", None)
    monkeypatch.setattr(verdicts, "find_spec", lambda name: name)
    monkeypatch.setattr(verdicts, "cache_root", lambda: tmp_path / "cache")
    monkeypatch.setattr(verdicts, "_KERNELS", tmp_path / "kernels")
    monkeypatch.setattr(machine, "_ROOT", tmp_path)
    monkeypatch.setattr(faults, "_first", None)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "lib"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    return probe


def choose_in_a_new_process(device="auto"):
    verdicts._probed = None
    return choose_device(device)


@pytest.mark.parametrize("verdict", [PASSED, UNFIT])
def test_a_lasting_verdict_is_reached_once(probe, verdict):
    probe.return_value = verdict
    assert choose_in_a_new_process() == choose_in_a_new_process()
    assert probe.call_count == 1


def test_a_passing_failure_stands_only_for_its_process(probe):
    probe.side_effect = [Verdict(False, "it did not answer"), PASSED]
    assert choose_device() == choose_device() == ("cpu", "it did not answer")
    assert choose_in_a_new_process().backend == "cuda"


def test_asking_for_cuda_checks_a_refused_gpu_again(probe):
    probe.side_effect = [UNFIT, PASSED]
    assert choose_device().backend == "cpu"
    assert choose_in_a_new_process("cuda").backend == "cuda"
    assert choose_in_a_new_process().backend == "cuda"


@pytest.mark.parametrize(
    "name",
    [
        "kernels/cuda/walk.cu",
        "kernels/cuda/structs.py",
        "bin/nvcc.exe" if sys.platform == "win32" else "bin/nvcc",
        pytest.param("sys/module/nvidia/version", marks=linux_files),
        pytest.param("sys/bus/pci/drivers/nvidia/0000:01:00.0/device", marks=linux_files),
        pytest.param("etc/ld.so.cache", marks=linux_files),
        pytest.param("lib/libcuda.so.1", marks=linux_files),
        pytest.param("usr/lib/wsl/lib/libcuda.so.1", marks=linux_files),
    ],
)
def test_a_new_or_changed_source_compiler_driver_or_card_is_probed(probe, tmp_path, name):
    choose_in_a_new_process()
    path = tmp_path / name
    path.parent.mkdir(parents=True)
    for content in ("new", "changed"):
        path.write_text(content)
        path.chmod(0o755)
        choose_in_a_new_process()
    assert probe.call_count == 3


def test_each_choice_of_card_has_its_own_verdict(probe, monkeypatch):
    probe.side_effect = [PASSED, UNFIT]
    for visible, backend in 2 * [("0", "cuda"), ("1", "cpu")]:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
        assert choose_in_a_new_process().backend == backend


def test_a_damaged_verdict_is_reached_again(probe, tmp_path):
    choose_device()
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(path.read_bytes()[:5])
    assert choose_in_a_new_process().backend == "cuda"
    assert probe.call_count == 2


def test_a_cache_that_cannot_be_written_is_no_obstacle(probe, tmp_path):
    (tmp_path / "cache").write_text("a file, where a folder should be")
    assert choose_device().backend == "cuda"


def test_the_doctor_checks_afresh(probe, capsys):
    if sys.version_info < (3, 14):
        pytest.skip("the app needs a newer Python")
    from sentree.app.cli import doctor

    probe.side_effect = [PASSED, Verdict(False, "it fell off the bus"), UNFIT]
    choose_device()
    doctor.report(None)
    assert "it fell off the bus" in capsys.readouterr().out
    assert choose_in_a_new_process() == ("cpu", UNFIT.note)


def test_small_work_never_probes(probe, small_model, sample):
    readiness.prepare("auto")
    small_model.predict(sample)
    train(sample[:20], dim=4, epochs=1)
    probe.assert_not_called()


def test_a_command_that_asks_for_cuda_is_refused_before_it_starts(probe):
    probe.return_value = UNFIT
    with pytest.raises(DeviceError, match=UNFIT.note):
        readiness.prepare("cuda")


def test_the_gpu_is_for_long_work_and_large_models(probe):
    def backend(arch, dim, work):
        program = DEFAULT_TASK.kinds[arch].program(settings_for(arch, dim=dim), 20_000, 5)
        return choose_device("auto", work.multiply_adds(program)).backend

    treebank = 320_000  # nodes
    assert backend("rntn", 30, Work(treebank)) == "cpu"
    assert backend("rntn", 30, Work(treebank, epochs=20)) == "cuda"
    assert backend("rntn", 30, Work(100 * treebank)) == "cuda"
    assert backend("rntn", 128, Work(treebank)) == "cuda"
    assert backend("treelstm", 150, Work(treebank, epochs=5)) == "cuda"


def test_every_job_that_can_be_large_says_how_large(probe, small_model, sample, monkeypatch):
    probe.return_value = UNFIT
    monkeypatch.setattr(devices, "GPU_MULTIPLY_ADDS", 1)
    monkeypatch.setattr(devices, "gpu_verdict", asked := Mock(return_value=UNFIT))
    pairs = Examples("char", Texts.of(["ab", "ba"] * 10), Texts.of(["ba", "ab"] * 10), task="seq2seq")
    tagged = Examples("word", pairs.inputs, pairs.answers, task="tag")
    translator = train(pairs, dim=4, epochs=1, device="cpu")
    tagger = train(tagged, dim=4, epochs=1, device="cpu")
    jobs = {
        "predict": lambda: small_model.predict(sample[:2]),
        "inspect": lambda: list(small_model.inspect_each(sample[:2])),
        "train": lambda: train(sample[:20], dim=4, epochs=1),
        "spell": lambda: add_spelling(small_model),
        "evaluate": lambda: tagger.evaluate(tagged),
        "tag": lambda: tagger.tag("a b"),
        "translate": lambda: translator.translate("ab"),
        "encode": lambda: translator.sentence_vectors("ab"),
    }
    for name, job in jobs.items():
        asked.reset_mock()
        job()
        assert asked.called, name
