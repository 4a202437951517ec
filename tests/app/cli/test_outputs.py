"""No command loses a file or an interrupted run, and what it writes is what Excel expects."""

import codecs
import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from sentree.app.cli.main import main
from sentree.engine import (
    InputError,
    edits,
    load_model,
    parse_text,
    read_treebank,
    save_model,
    tokenise,
    write_treebank,
)
from sentree.engine.labelling.book import LabelBook
from sentree.engine.readers.options import ReadOptions
from sentree.engine.readers.remembered import remember

STORED = Path(__file__).parents[2] / "released" / "version_1"
SAME_RUN = "train sample --out stopped-rntn.safetensors --dim 4 --epochs 3 --threads 1"
CHECKPOINT = "stopped-rntn.safetensors.checkpoint"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "work"
    (folder / "splits").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ("rntn.safetensors", "parser.safetensors", "pinned.variants", CHECKPOINT):
        shutil.copyfile(STORED / name, name)
    for name in ("in.csv", "other.csv"):
        Path(name).write_text("text,label\nThe café is great.,4\nIt is dull.,0\n", encoding="utf-8")
    for name in ("trees.txt", "splits/train.txt", "looks-like.svg"):
        Path(name).write_text("(3 (1 not) (1 bad))\n")
    Path("notes.txt").write_text("Buy milk, and eggs.\n")
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train in.csv --from rntn --out in.csv", "is an input"),
        ("train in.csv --from rntn.safetensors --out ./rntn.safetensors", "is an input"),
        ("spell rntn.safetensors --out rntn.safetensors", "is an input"),
        ("predict in.csv --out in.csv", "is an input"),
        ("search in.csv --out splits/../in.csv", "is an input"),
        ("convert splits --out splits/train.txt", "is an input"),
        ("train-parser sample --parser parser.safetensors --out parser.safetensors", "is an input"),
        ("train sample --out other.csv", "holds a table"),
        ("train sample --out parser.safetensors", "holds a parser"),
        (f"train sample --out {CHECKPOINT}", "holds a checkpoint"),
        ("train-parser sample --out rntn.safetensors", "holds a model"),
        ("predict in.csv --out trees.txt", "holds trees"),
        ("predict in.csv --format jsonl --out pinned.variants", "holds variants"),
        ("search in.csv --out notes.txt", "holds text"),
        ("convert trees.txt --out other.csv", "holds a table"),
        ("render Fine. --out looks-like.svg", "holds trees"),
        ("predict missing.csv --out other.csv", "missing.csv"),
        (SAME_RUN.replace("--dim 4", "--dim 44"), "dim 4, not 44"),
        (SAME_RUN.replace("sample", "trees.txt"), "other data"),
        ("train sample --out stopped-rntn.safetensors --task lm --arch ngram", "--restart"),
        (SAME_RUN + " --restart --dim 0", "dim must be"),
        ("train sample --out rntn.safetensors --resume", "nothing to resume"),
    ],
)
def test_a_refused_command_changes_no_file(folder, capsys, command, cause):
    before = contents(folder)
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err
    assert contents(folder) == before


@pytest.mark.parametrize(("remedy", "dim"), [("--resume", 4), ("--dim 5 --epochs 1 --restart", 5)])
def test_the_remedies_for_another_runs_checkpoint_work(folder, remedy, dim):
    assert main(f"train sample --out stopped-rntn.safetensors {remedy}".split()) == 0
    assert (load_model("stopped-rntn.safetensors").settings.dim, Path(CHECKPOINT).exists()) == (dim, False)


@pytest.mark.parametrize(
    "command",
    [
        *(f"predict in.csv --format {name} --out result" for name in ("text", "jsonl", "ptb", "csv", "rows")),
        "search in.csv --out result",
        "convert in.csv --out result",
        "train trees.txt --epochs 1 --out result",
        *(f"render Fine. --out result.{suffix}" for suffix in ("svg", "pdf", "png", "graphml")),
    ],
)
def test_a_command_may_replace_its_own_output(folder, command, qapp):
    assert [main(command.split()) for _ in range(2)] == [0, 0]


def test_python_does_not_replace_another_kind_of_file(folder, small_model, sample):
    before = contents(folder)
    with pytest.raises(InputError, match="holds a table"):
        save_model(small_model, "in.csv")
    with pytest.raises(InputError, match="holds a model"):
        write_treebank(sample, "rntn.safetensors")
    assert contents(folder) == before


def test_out_writes_what_standard_output_would_with_the_mark_for_excel(folder, capsys):
    for command, out, mark in (
        ("predict in.csv --format rows", "a.csv", codecs.BOM_UTF8),
        ("search in.csv --words café", "b.csv", codecs.BOM_UTF8),
        ("convert in.csv", "c.txt", b""),
    ):
        main(command.split())
        printed = capsys.readouterr().out
        assert main([*command.removesuffix(" --format rows").split(), "--out", out]) == 0
        assert ("café" in printed, capsys.readouterr().out) == (True, "")
        assert Path(out).read_bytes() == mark + printed.encode()


def test_training_goes_on_when_nobody_reads_its_remarks(folder):
    command = [sys.executable, Path(__file__).parents[3] / "main.py", "train", "sample", "--out", "m", "--epochs", "40"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as training:
        training.stdout.close()
    assert (training.returncode, len(load_model("m").record.dev_root)) == (0, 41)


def test_my_labels_reach_every_command_as_the_window_read_the_file(folder, capsys):
    Path("own.csv").write_text("note,reply\nA fine meal,Thank you so much\nIt broke at once,We are so sorry\n")
    remember("own.csv", ReadOptions(text_column="note"))
    book = LabelBook(read_treebank("own.csv", text_column="note"), str(folder / "own.csv"))
    book.put(1, edits.with_labels(book.trees[1], {(0, 4): 0}))
    book.save()

    def run(command):
        assert main([*command.split(), "--my-labels"]) == 0
        return capsys.readouterr().out

    assert json.loads(run("eval own.csv --json"))["counts"]["root"]["total"] == 1
    assert [line[:3] for line in run("convert own.csv").splitlines()] == ["(-1", "(0 "]
    assert [row["phrase"] for row in csv.DictReader(run("search own.csv --gold 0").splitlines())] == [book.texts[1]]
    assert json.loads(run("predict own.csv --format jsonl").splitlines()[1])["nodes"][-1]["gold"] == 0
    run("train own.csv --from rntn --out mine")
    assert load_model("mine").predict("It broke at once").root_labels.tolist() == [0]


def test_control_characters_do_not_break_graphml(folder, qapp):
    Path("odd.txt").write_text("(3 (2 a\x01b) (3 c\x1b))")
    assert main(["render", "odd.txt", "--out", "odd.graphml"]) == 0
    assert nx.read_graphml("odd.graphml").nodes["0"]["word"] == "a\N{REPLACEMENT CHARACTER}b"


@pytest.mark.parametrize("missing", [None, float("nan"), b"bytes"])
def test_a_missing_text_gets_a_clear_error(missing):
    with pytest.raises(InputError, match=r"text 2 of 2 is .*, not a string"):
        load_model().predict(["Fine.", missing])
    for call in (load_model().predict_roots, parse_text, tokenise):
        with pytest.raises(InputError, match="not a string"):
            call(missing)


@pytest.mark.parametrize("key", ["record", "settings", "vocabulary", "classes", "alphabet", "version"])
@pytest.mark.parametrize("value", [[1], {"loss": 3}, 1e999])
def test_a_model_with_a_field_of_the_wrong_type_gets_a_clear_error(folder, key, value):
    with safe_open("rntn.safetensors", "numpy") as file:
        description = json.loads(file.metadata()["sentree"]) | {key: value}
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    save_file(tensors, "odd", {"sentree": json.dumps(description)})
    with pytest.raises(InputError, match=r"^odd: "):
        load_model("odd")
