"""Nothing is lost to a kill, a full disk or a folder that cannot be written."""

import os
import signal
import subprocess
import sys

import pytest

from sentree.engine import InputError, edits, read_treebank, save_model, train
from sentree.engine.labelling.book import LabelBook
from sentree.engine.storage import write_atomically

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")

PRELUDE = """if True:
    import os, resource, shutil, signal, sys
    from sentree.engine import *
    from sentree.engine.labelling.book import LabelBook
    from sentree.engine.sheets import write_csv
    from sentree.engine.text.parser import bundled_parser

    trees = read_treebank("sample")
    model = train(trees, epochs=1, dim=8, device="cpu")
    parser, prediction = bundled_parser(), model.predict(trees[:1], device="cpu")[0]

    def checkpoint(path):
        run = TrainingRun(make_plan(trees, epochs=1), device="cpu", checkpoint=path, paused=True)
        run.stop()
        run.wait()
        if run.latest.warning:
            raise OSError(run.latest.warning)

    def label(_):
        book = LabelBook(trees, "sample")
        for place in range(1, len(trees)):
            book.put(place, trees[place].unlabelled())
            book.save()

    saves = {
        "model": lambda path: save_model(model, path),
        "checkpoint": checkpoint,
        "parser": parser.save,
        "trees": lambda path: write_treebank(trees, path),
        "variants": lambda path: save_variants(trees, path),
        "table": lambda path: write_csv(["text", "label"], [[tree.text * 9, 0] for tree in trees], path),
        "graph": lambda path: write_graphml(prediction, path),
        "labels": label,
    }
"""
# Past its size limit a process is killed in the middle of its write or, if it ignores the signal, finds the disk full.
SAVE_EACH = """
    for name, save in saves.items():
        if name != "labels":
            save(name)
            shutil.copy(name, f"{name}.before")
        if os.fork() == 0:
            signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (45_000 if name == "labels" else 1000,) * 2)
            try:
                save(name)
            except OSError:
                os._exit(1)
            os._exit(0)
        print(name, os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""
KINDS = ["model", "checkpoint", "parser", "trees", "variants", "table", "graph", "labels"]


@posix
@pytest.mark.parametrize("fate", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_a_save_that_is_cut_short_leaves_what_was_there(tmp_path, sample, fate):
    book = LabelBook(sample, "sample")
    book.put(0, edits.with_labels(sample[0], {(0, 1): 0}))
    book.save()
    ended = subprocess.run(
        [sys.executable, "-c", PRELUDE + SAVE_EACH, fate], cwd=tmp_path, capture_output=True, text=True
    )
    status = -signal.SIGXFSZ if fate == "SIG_DFL" else 1
    assert ended.stdout.splitlines() == [f"{name} {status}" for name in KINDS], ended.stderr
    for name in KINDS[:-1]:
        assert (tmp_path / name).read_bytes() == (tmp_path / f"{name}.before").read_bytes()
    assert len(list(tmp_path.glob(".*.partial"))) == (len(KINDS) - 1 if fate == "SIG_DFL" else 0)
    again = LabelBook(read_treebank("sample"), "sample")
    again.load()
    assert again.mine[0] == book.mine[0]
    assert 1 < len(again.mine) == max(again.mine) + 1 < len(sample)  # every one up to the one that failed


def test_the_next_save_clears_away_what_a_killed_one_left(tmp_path):
    old, recent = tmp_path / ".m[1].0123abcd.partial", tmp_path / ".m[1].4567abcd.partial"
    for partial in (old, recent):
        partial.touch()
    os.utime(old, (0, 0))
    write_atomically(tmp_path / "m[1]", b"whole")
    assert (old.exists(), recent.exists()) == (False, True)


def test_a_place_that_cannot_be_written_is_refused_before_training(tmp_path, sample, small_model):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write here"):
        train(sample, out=tmp_path / "file" / "m")
    with pytest.raises(OSError, match=r"file[/\\]+m"):
        save_model(small_model, tmp_path / "file" / "m")


def test_a_read_only_file_is_left_alone_with_nothing_beside_it(tmp_path, sample, small_model):
    save_model(small_model, tmp_path / "m")
    before = (tmp_path / "m").read_bytes()
    (tmp_path / "m").chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        save_model(small_model, tmp_path / "m", compact=True)
    with pytest.raises(InputError, match="read-only"):
        train(sample, out=tmp_path / "m")
    assert (list(tmp_path.iterdir()), (tmp_path / "m").read_bytes()) == ([tmp_path / "m"], before)
