import csv
import io
import json
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from support.server import serving
from support.waiting import until

from sentree.app.cli.main import main
from sentree.engine import evaluate, inspect, load_model, parse_trees, save_model

TREES = "(3 (1 not) (-1 bad))\n(1 (1 <slow>) (2 (2 &) (2 =1\\/2)))\n"
SENTREE = [sys.executable, "-c", "import sys; from sentree.app.cli.main import main; sys.exit(main())"]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trees.txt").write_text(TREES)

    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        return capsys.readouterr()

    return run


def test_train_then_eval_agree_with_the_api(run, sample, tmp_path):
    trained = run("train", "sample", "--out", "m.safetensors", "--epochs", 3, "--dim", 6, "--seed", 4)
    assert trained.out == "m.safetensors\n"
    assert "Epoch 3/3" in trained.err
    assert not list(tmp_path.glob("*.checkpoint"))
    figures = json.loads(run("eval", "sample", "--model", "m.safetensors", "--json").out)
    for name, accuracy in evaluate(load_model("m.safetensors"), sample.split("test"))._asdict().items():
        assert (figures[name], figures["counts"][name]) == (accuracy.percent, accuracy._asdict())
    assert "of 220" in run("eval", "sample", "--split", "train").out


def test_predict_jsonl_with_states(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TREES.encode())))
    first, second = map(json.loads, run("predict", "-", "--format", "jsonl", "--states").out.splitlines())
    expected = inspect(load_model(), parse_trees(TREES)[0])
    assert second["tokens"] == ["<slow>", "&", "=1/2"]
    assert [(node["span"], node["gold"]) for node in first["nodes"]] == [([0, 1], 1), ([1, 2], None), ([0, 2], 3)]
    assert first["label"] == first["nodes"][-1]["label"] == expected.label
    for key, array in (("probabilities", "probabilities"), ("activation", "activations"), ("gradient", "gradients")):
        np.testing.assert_allclose([node[key] for node in first["nodes"]], getattr(expected, array), atol=1e-5)


def test_predict_formats_tell_the_same_labels(run):
    labels = load_model().predict(parse_trees(TREES)).labels.tolist()
    assert parse_trees(run("predict", "trees.txt", "--format", "ptb").out).labels.tolist() == labels
    rows = list(csv.DictReader(io.StringIO(run("predict", "trees.txt", "--format", "csv").out)))
    assert [int(row["label"]) for row in rows] == labels
    assert rows[5]["phrase"] == "'=1/2"
    assert run("predict", "trees.txt").out.splitlines()[0].endswith("  not bad")
    assert run("convert", "trees.txt").out == TREES


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train bad.txt --out m", "bad.txt, line 2: unbalanced"),
        ("train empty.txt --out m", "empty.txt, line 1: empty"),
        ("train trees.txt --out nowhere/m", "nowhere/m: cannot write here"),
        ("train trees.txt --out m --batch 0", "batch must be"),
        ("eval trees.txt --model trees.txt", "trees.txt: not a Sentree model"),
        ("eval trees.txt --threads 0", "threads must be"),
        ("predict gone.txt", "gone.txt: No such file"),
        ("render trees.txt --out m.gif", "must end in .svg"),
        ("render trees.txt --out m.svg --tree 3", "no tree number 3"),
        ("trian", "no such file, folder or command"),
    ],
)
def test_bad_input_exits_with_2_and_harms_nothing(run, tmp_path, qapp, small_model, arguments, message):
    (tmp_path / "bad.txt").write_text("(2 a)\n(2 (2 a) (2 b)\n")
    (tmp_path / "empty.txt").touch()
    save_model(small_model, "m")
    precious = (tmp_path / "m").read_bytes()
    output = run(*arguments.split(), status=2)
    assert (message in output.err, output.out) == (True, "")
    assert (tmp_path / "m").read_bytes() == precious


def test_a_diverged_run_does_not_replace_an_earlier_model(run, tmp_path, small_model):
    save_model(small_model, "m.safetensors")
    precious = (tmp_path / "m.safetensors").read_bytes()
    output = run("train", "sample", "--out", "m.safetensors", "--optimizer", "sgd", "--learning-rate", 1e9, status=1)
    assert "diverged" in output.err
    assert (tmp_path / "m.safetensors").read_bytes() == precious
    assert load_model("m.last-good.safetensors").classes == 5


# Windows sends Ctrl+C to everything in a console at once, pytest included. So there the command raises it itself.
INTERRUPT_ITSELF = """
import os, signal, threading, time

def interrupt():
    while not os.path.exists("cut.checkpoint"):
        time.sleep(0.01)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=interrupt, daemon=True).start()
"""


@pytest.mark.parametrize("how", ["Ctrl+C", "killed"])
def test_an_interrupted_command_resumes_to_the_same_bytes(run, tmp_path, how):
    options = ["train", "sample", "--epochs", "60", "--dim", "6", "--device", "cpu"]
    # Slowed down so that the signal always finds it mid-run.
    prelude = "import functools, sentree.engine.tasks.train as b\n"
    prelude += "b.TrainingRun = functools.partial(b.TrainingRun, pace=20)\n"
    if how == "Ctrl+C" and sys.platform == "win32":
        prelude += INTERRUPT_ITSELF
    command = [*SENTREE[:2], prelude + SENTREE[2], *options, "--out", "cut"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as cut:
        until((tmp_path / "cut.checkpoint").exists)
        if how == "killed":
            cut.kill()
        elif sys.platform != "win32":
            cut.send_signal(signal.SIGINT)
        assert b"Traceback" not in cut.communicate()[1]
    assert not (tmp_path / "cut").exists()
    again = options if how == "killed" else ["train", "sample", "--resume", "--device", "cpu"]
    assert b"Resuming" in subprocess.run([*SENTREE, *again, "--out", "cut"], capture_output=True, check=True).stderr
    run(*options, "--out", "whole")
    assert (tmp_path / "cut").read_bytes() == (tmp_path / "whole").read_bytes()


def test_render_keeps_words_as_text(run, tmp_path, qapp):
    run("render", "trees.txt", "--tree", 2, "--out", "tree.svg")
    texts = {element.text for element in ElementTree.parse(tmp_path / "tree.svg").iterfind(".//{*}text")}
    assert {"<slow>", "&", "=1/2", "Prediction"} <= texts
    for suffix, magic in ((".png", b"\x89PNG"), (".pdf", b"%PDF")):
        run("render", "(3 Splendid)", "--out", f"tree{suffix}", "--colour", "gradient", "--theme", "dark")
        assert (tmp_path / f"tree{suffix}").read_bytes().startswith(magic)


def test_a_recurrent_model_from_the_command_line(run, tmp_path, qapp):
    (tmp_path / "words.txt").write_text("not 1 0 2\nbad 0 1 1\nwonderful 2 2 0\n")
    options = "--arch gru --layers 2 --bidirectional --dim 5 --epochs 1 --vectors words.txt --fix-vectors --out m"
    run("train", "sample", *options.split())
    model = load_model("m")
    assert (model.title, model.settings.embed, model.settings.word_rate) == ("2-layer BiGRU", 3, 0)
    nodes = json.loads(run("predict", "trees.txt", "--model", "m", "--states").out.splitlines()[0])["nodes"]
    assert [len(node["activation"]) for node in nodes] == [10, 10, 10]
    run("render", "trees.txt", "--model", "m", "--chain", "--out", "chain.svg")
    assert "layer 2 ←" in (tmp_path / "chain.svg").read_text(encoding="utf-8")
    assert "needs a recurrent model" in run("render", "trees.txt", "--chain", "--out", "chain.svg", status=2).err


def test_plain_text_is_parsed_sentence_by_sentence(run, tmp_path, qapp):
    (tmp_path / "notes.txt").write_bytes("\ufeff\r\nIt isn’t good. A zorgful film!\r\n\r\n(3 (1 not) (1 bad))".encode())
    found = [json.loads(line) for line in run("predict", "notes.txt", "--format", "jsonl").out.splitlines()]
    assert [(one["line"], " ".join(one["tokens"]), one["unknown"]) for one in found] == [
        (2, "It is n't good .", []),
        (2, "A zorgful film !", [1]),
        (4, "not bad", []),
    ]
    assert found[0]["label"] == load_model().predict("It isn't good.")[0].label
    assert len(run("convert", "notes.txt", "--whole-lines").out.splitlines()) == 2
    (tmp_path / "odd.txt").write_text("(3 (2 The) (3 (2 (2 film) (2 is)) (3 good)))")
    assert run("convert", "odd.txt", "--reparse").out == "(3 (-1 (-1 The) (-1 film)) (-1 (-1 is) (-1 good)))\n"
    run("render", "It is not good.", "--before", "It is good.", "--out", "edit.svg")
    assert " flips<" in (tmp_path / "edit.svg").read_text(encoding="utf-8")
    run("render", "It is good.", "--colour", "integrated-gradients", "--out", "why.svg")
    assert "integrated gradients" in (tmp_path / "why.svg").read_text(encoding="utf-8")
    assert "gone.txt: No such file" in run("render", "gone.txt", "--out", "tree.svg", status=2).err


def test_a_spelling_model_and_a_parser_from_the_command_line(run):
    run("train", "sample", "--extra", "trees.txt", "--epochs", 1, "--dim", 4, "--out", "plain")
    run("spell", "plain", "--out", "spelled")
    assert ("<slow>" in load_model("plain").vocabulary, load_model("spelled").spelling.width) == (True, 4)
    assert "Epoch 1/1: dev bracket F1" in run("train-parser", "sample", "--epochs", 1, "--out", "parser").err
    assert run("convert", "trees.txt", "--reparse", "--parser", "parser").out.count("\n") == 2


def test_download_then_doctor(run, sst_folder):
    assert "not downloaded" in run("doctor").out
    with serving((sst_folder / "trainDevTestTrees_PTB.zip").read_bytes()) as url:
        path = run("download", "--url", url).out.strip()
    assert path in run("doctor").out
    assert json.loads(run("eval", "sst", "--json").out)["trees"] == 2210


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("prelude", "advice"),
    [("", "There is no display"), ("import sys; sys.modules['PySide6.QtWidgets'] = None; ", "apt install libegl1")],
)
def test_without_a_display_or_qt_it_says_what_works(prelude, advice):
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    ended = subprocess.run([*SENTREE[:2], prelude + SENTREE[2]], env=bare, capture_output=True, text=True)
    assert ended.returncode == 1
    assert advice in ended.stderr
    assert "sentree download, train, eval" in ended.stderr
