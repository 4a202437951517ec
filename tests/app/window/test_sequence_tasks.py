import csv
import json
import math
from dataclasses import dataclass, replace

import pytest
from PySide6.QtCore import Qt
from support.controls import choose

from sentree.app.cli.main import main
from sentree.app.window.settings_dialog import SettingsDialog
from sentree.engine import Tagger
from sentree.engine.data.examples import Texts
from sentree.engine.readers.sequences import read_lines
from sentree.engine.tasks.registry import TASKS
from sentree.engine.tasks.tagging import TaggingTask


def train_from_dialog(qtbot, window, task, fields=(), **boxes):
    dialog, session = SettingsDialog(window.session, window), window.session
    choose(dialog.task, task)
    for name, text in boxes.items():
        choose(getattr(dialog, name), text)
    for name, text in dict(fields).items():
        dialog.fields[name].setText(text)
    before = session.open_models.current
    session.training.set_pace(math.inf)
    dialog.go.click()
    qtbot.waitUntil(lambda: session.open_models.current is not before and not session.training.busy, timeout=60_000)
    return steps_shown(qtbot, window)


def steps_shown(qtbot, window):
    qtbot.waitUntil(
        lambda: not window.session.jobs.pending() and window.session.focus.main.inspection is not None, timeout=60_000
    )
    window.repaint()
    return window.session.focus.main.inspection


def test_a_language_model_shows_surprisals_their_moves_and_samples(window, qtbot):
    assert not window.docks["output"].isVisible()
    steps = train_from_dialog(qtbot, window, "Language model", start="a new Kneser-Ney n-gram")
    session, model = window.session, window.session.open_models.current.model
    assert steps.surprisals.tolist() == pytest.approx([bits for _, bits in model.surprisals(steps.tree.text)], abs=1e-4)
    session.focus.select_in(steps.shape, steps.shape.first_output + 1)
    session.editor.type("phrase", "Every")
    qtbot.waitUntil(lambda: session.focus.tree.tokens[0] == "Every")
    assert any(caption.remark for caption in steps_shown(qtbot, window).wording.captions)
    window.panels["output"].show()
    window.panels["output"].widget.sample.click()
    qtbot.waitUntil(lambda: len(window.panels["output"].widget.text.toPlainText().split()) > 100)
    session.open_models.choose(session.open_models.entries[0])
    qtbot.waitUntil(lambda: session.focus.main.tree_inspection is not None)
    assert not window.docks["output"].isVisible()


def test_a_tagger_is_scored_in_the_panel_as_by_the_command(window, qtbot, tmp_path, capsys):
    steps = train_from_dialog(qtbot, window, "Tagging", {"dim": "8", "epochs": "2"})
    assert steps.written == tuple(
        str(steps.tree.labels[parent])
        for node, parent in enumerate(steps.tree.parents)
        if not steps.tree.children(node)
    )
    window.panels["evaluation"].show()
    qtbot.waitUntil(lambda: window.panels["evaluation"].widget.headline.model().rowCount() == 1)
    window.session.open_models.save(window.session.open_models.current, tmp_path / "m")
    main(["eval", "sample", "--model", str(tmp_path / "m"), "--json"])
    figures = json.loads(capsys.readouterr().out)
    assert window.panels["evaluation"].widget.headline.model().row(0)[1:3] == [figures["accuracy"], figures["tokens"]]


def test_the_gradient_is_followed_from_an_output_into_the_input(window, qtbot, save_as, tmp_path):
    steps = train_from_dialog(qtbot, window, "Encoder-decoder", {"dim": "16", "epochs": "1"}, data="reversing a string")
    chain, view = steps.shape, window.tree_area.active_view
    assert "".join(steps.written[:-1]) == steps.tree.text[::-1]
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.position_of(chain.first_output + chain.decoder + 1))
    choose(window.panels["inspector"].widget.scope, "the selected output")
    qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.position_of(0))
    norms = steps_shown(qtbot, window).states.gradient_norms[: len(chain.tokens)]
    assert (norms > 0).tolist() == [column <= chain.decoder + 1 for column in range(len(chain.tokens))]
    assert window.panels["inspector"].widget.phrase.text().startswith("Encoder")
    window.panels["output"].show()
    qtbot.waitUntil(lambda: window.panels["output"].widget.candidates.model().rowCount() == 5)
    save_as(tmp_path / "vectors.csv")
    window.panels["output"].widget.export.click()
    qtbot.waitUntil((tmp_path / "vectors.csv").exists, timeout=60_000)
    first = list(csv.reader((tmp_path / "vectors.csv").read_text("utf-8-sig").splitlines()))[1]
    assert list(map(float, first[1:])) == pytest.approx(steps.states.vector(chain.decoder - 1).value.tolist(), abs=1e-4)


def test_the_commands(tmp_path, monkeypatch, capsys, qapp):
    def run(command, status=0):
        assert main(command.split()) == status
        captured = capsys.readouterr()
        return captured.err if status else captured.out

    monkeypatch.chdir(tmp_path)
    (tmp_path / "pairs.tsv").write_text("ab\tBA\ncd\tDC\n" * 40)
    (tmp_path / "tags.txt").write_text("ab X\ncd Y\n\n" * 40)
    (tmp_path / "lines.txt").write_text("cd\nab\n")
    (tmp_path / "text.txt").write_text("abcd\ncdab\n" * 40)
    # Only a line's first letter is in doubt, which is one bit in five symbols; letters' frequencies alone give 5.
    for task, data, metric, best in (
        ("seq2seq", "pairs.tsv", "exact_match", 100),
        ("tag", "tags.txt", "accuracy", 100),
        ("lm", "text.txt", "perplexity", pytest.approx(1.1, abs=0.1)),
    ):
        batches = "--epochs 150 --batch 2 --window 10" if task == "lm" else "--epochs 30 --batch 8"
        run(f"train {data} --task {task} --level char --dim 16 {batches} --out {task}")
        assert json.loads(run(f"eval {data} --model {task} --json"))[metric] == best
        run(f"render lines.txt --model {task} --out {task}.svg")
    assert run("predict lines.txt --model seq2seq") == run("predict lines.txt --model seq2seq --beam 3") == "DC\nBA\n"
    assert len(json.loads(run("predict pairs.tsv --model seq2seq --states").splitlines()[0])["vector"]) == 16
    assert run("predict tags.txt --model tag").startswith("ab\tX\ncd\tY\n\n")
    assert [row[:2] for row in csv.reader(run("predict lines.txt --model lm --format csv").splitlines())][1:4] == [
        ["1", "c"],
        ["1", "d"],
        ["1", "<end>"],
    ]
    assert run("generate ab --model lm --temperature 0 --length 30").startswith("abcd\n")
    assert "not for language modelling" in run("generate --model tag", 2)
    assert "for sentiment (--task sentiment), not for tagging" in run("eval tags.txt --task tag", 2)
    assert "not for sentiment" in run("search sample --model lm", 2)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class VowelTagger(Tagger):
    task_name = "vowels"
    activity = "finding words that start with a vowel"

    @classmethod
    def read_data(cls, data, level, options, progress, answers_needed):
        lines = read_lines(data, "word", options, progress)
        words = [lines.inputs[index] for index in range(len(lines))]
        tags = [["vowel" if word[0].lower() in "aeiou" else "other" for word in line] for line in words]
        return replace(lines, answers=Texts.of(tags))


class VowelTask(TaggingTask):
    title = "Vowels"
    model_class = VowelTagger
    network_class = VowelTagger


def test_a_new_task_needs_only_its_entry_in_the_registry(window, qtbot, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(TASKS, "vowels", VowelTask())
    model = str(tmp_path / "model")
    assert main(["train", "sample", "--task", "vowels", "--dim", "16", "--epochs", "20", "--out", model]) == 0
    capsys.readouterr()
    assert main(["eval", "sample", "--model", model, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] > 85
    shown = train_from_dialog(qtbot, window, "Vowels", {"dim": "8", "epochs": "2"})
    assert set(shown.written) <= {"vowel", "other"}
