"""Seeded random actions in the real window while it trains, watching for exceptions, hangs and growing memory.

    xvfb-run -a python benchmarks/stress.py [TREEBANK_FOLDER] [--seconds 600] [--seed 0]

It exits with 1 if anything went wrong. Models pile up by design, so it closes the oldest as a user would. Needs Linux.
"""

import argparse
import faulthandler
import os
import random
import resource
import sys
import tempfile
import time
import traceback
from pathlib import Path

from probe import Probe

HANG_SECONDS = 30
MOST_MODELS = 6
FILES = {
    "two.txt": "(1 (-1 so) (1 good))\n(0 (0 not) (-1 (1 <b>) (-1 &)))\n",
    "eleven.txt": "(10 (5 very) (9 (6 good) (10 indeed)))\n(0 awful)\n",
    "broken.txt": "(3 (1 a) (2 b)\n(1 c)\n",
    "reviews.csv": 'text,label\n"Dull, flat. Not for me.",negative\nLovely!,very positive\nIt is a box.,\n',
    "notes.txt": "The kettle sings.\nThe kettle is not loud, but it is slow.\n" * 20,
    "tags.conll": "Ann\tB\nsat\tO\n\nBob\tB\n\n" * 20,
}
TYPED = ["not ", "good", ". ", "(", "(3 (1 a) (2 b))", "😍", '"', " ", "<b>", "(9 (8 a) (7 (6 b) (5 c)))", "12+7"]
# The first would reach the network, and the next two would end the run or take most of it.
NEVER = (
    "get-the-stanford-treebank",
    "quit",
    "add-a-spelling-model",
    "open",
    "open-folder",
    "open-model",
    "open-a-cell",
    "open-variants",
)


class Monkey:
    def __init__(self, window, rng, scratch, sources):
        self.window, self.session, self.rng, self.scratch, self.sources = window, window.session, rng, scratch, sources
        self.action_ids = [id for id in window.menus.by_id if id not in NEVER]
        window.files._ask_where = lambda _title, name, kinds: scratch / f"{name}{rng.choice(list(kinds.values()))}"

    def act(self):
        acts = [self.menu] * 9 + [self.click] * 3 + [self.choose] * 4 + [self.type_text] * 2
        acts += [self.press, self.press, self.label, self.pick_row, self.rewind, self.keep_training, self.keep_training]
        acts += [self.switch_workspace, self.slide, self.slide, self.click_anywhere, self.click_anywhere]
        act = self.rng.choice(acts + [self.open_data] * (self.rng.random() < 0.2))
        self.last = act.__name__
        act()

    def visible(self, kind):
        return [one for one in self.window.findChildren(kind) if one.isVisible() and one.isEnabled()]

    def menu(self):
        self.last = self.rng.choice(self.action_ids)
        self.window.menus.refresh()
        if not (action := self.window.menus.by_id[self.last]).menu():
            action.trigger()

    def click(self):
        from PySide6.QtCore import Qt
        from PySide6.QtTest import QTest

        view = self.rng.choice(self.window.tree_area.views)
        if view.isVisible() and (picture := view.picture()):
            start, end = (view.position_of(int(self.rng.choice(picture.geometry.shown))) for _ in range(2))
            end = end if self.rng.random() < 0.2 else start
            QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=start)
            QTest.mouseMove(view, end)
            QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=end)
            QTest.keyClick(view, self.rng.choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right]))

    def switch_workspace(self):
        self.rng.choice(list(self.window.tool_bar.tabs.values())).click()

    def slide(self):
        from PySide6.QtWidgets import QSlider

        for slider in self.rng.sample(sliders := self.visible(QSlider), min(len(sliders), 1)):
            slider.setValue(self.rng.randint(slider.minimum(), slider.maximum()))

    def click_anywhere(self):
        """For what is painted, and so has no button: strips, diagrams, heat maps and the reading pane."""
        from PySide6.QtCore import QPoint, Qt
        from PySide6.QtTest import QTest
        from PySide6.QtWidgets import QAbstractButton, QComboBox

        point = QPoint(self.rng.randrange(self.window.width()), self.rng.randrange(80, self.window.height()))
        widget = self.window.childAt(point)
        if widget and not isinstance(widget, QAbstractButton | QComboBox):
            self.last = f"a click on {type(widget).__name__}"
            QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=widget.mapFrom(self.window, point))

    def type_text(self):
        from PySide6.QtCore import Qt
        from PySide6.QtTest import QTest
        from PySide6.QtWidgets import QLineEdit

        box = self.rng.choice([self.window.sentence_bar.box, self.rng.choice(self.visible(QLineEdit))])
        if box is self.window.panels["sentences"].widget.search or self.rng.random() < 0.3:
            box.selectAll()
        box.insert(
            self.rng.choice(TYPED)
            if box is not self.window.panels["sentences"].widget.search
            else self.rng.choice(["", "not"])
        )
        if self.rng.random() < 0.4:
            QTest.keyClick(box, self.rng.choice([Qt.Key.Key_Return, Qt.Key.Key_Escape, Qt.Key.Key_Backspace]))

    def choose(self):
        from PySide6.QtWidgets import QComboBox

        box = self.rng.choice(self.visible(QComboBox))
        self.last = box.toolTip()
        if box.count() and box.itemText(place := self.rng.randrange(box.count())) != "a file…":
            box.setCurrentIndex(place)
            box.activated.emit(place)

    def press(self):
        from PySide6.QtWidgets import QAbstractButton

        button = self.rng.choice(self.visible(QAbstractButton))
        self.last = button.text() or button.objectName()
        if self.last not in ("Get the treebank", "…", "qt_dockwidget_floatbutton"):
            button.click()

    def label(self):
        self.session.labelling.label(self.rng.randrange(5))

    def pick_row(self):
        from PySide6.QtWidgets import QTableView

        for table in self.rng.sample(tables := self.visible(QTableView), min(len(tables), 1)):
            if rows := table.model().rowCount():
                index = table.model().index(
                    self.rng.randrange(rows), self.rng.randrange(table.horizontalHeader().count())
                )
                table.setCurrentIndex(index)
                table.clicked.emit(index)

    def rewind(self):
        slider = self.window.panels["training"].widget.timeline
        slider.setValue(self.rng.randint(0, slider.maximum()))

    def open_data(self):
        self.session.open(self.rng.choice(self.sources))

    def keep_training(self):
        from sentree.engine.tasks.registry import TASKS

        session, rng = self.session, self.rng
        for entry in session.open_models.entries[3 : max(3, len(session.open_models.entries) - MOST_MODELS + 3)]:
            session.open_models.choose(entry)
            self.window.menus.refresh()
            self.window.menus.by_id["close-model"].trigger()
        if not session.training.busy:
            examples = session.sentences.corpus.examples
            task = examples.task if examples else rng.choice(["sentiment"] * 4 + ["lm", "tag"])
            archs = (
                ["lstm", "gru", "rnn"]
                + ["rntn", "rntn", "treelstm"] * (task == "sentiment")
                + ["ngram"] * (task == "lm")
            )
            level = "word" if task == "sentiment" else rng.choice(["word", "char"])
            sizes = {"dim": 16, "embed": 16, "epochs": rng.choice([2, 50])}
            session.training.task = TASKS[task]
            session.training.choices = {"arch": rng.choice(archs), "level": level, **sizes}
        session.train()


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() // 2**20


def stress(args, scratch):
    probe, faults = Probe("sample"), set()
    from PySide6.QtWidgets import QDialog

    from sentree.app.widgets import dialogs
    from sentree.engine import InputError

    def report(error):
        where = "".join(traceback.format_exception(error)[-4:])
        if not isinstance(error, InputError) and where not in faults:
            faults.add(where)
            print(f"After {monkey.last!r}:\n{where}", flush=True)

    sys.excepthook = lambda _kind, error, _traceback: report(error)
    dialogs.show_error, dialogs.ask_to_save = lambda _, error: report(error), lambda *_, **__: dialogs.Button.Discard
    for name, text in FILES.items():
        (scratch / name).write_text(text)
    sources = ["sample"] * 4 + ["reverse", *(str(scratch / name) for name in FILES), *[args.data] * 3 * bool(args.data)]
    monkey, rng = Monkey(probe.window, random.Random(args.seed), scratch, sources), random.Random(args.seed)
    probe.until(lambda: len(probe.session.open_models.entries) == 3)
    for tenth in range(1, 11):
        began, actions, training, peak = time.time(), 0, 0, 0
        while time.time() < began + args.seconds / 10:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            probe.later(monkey.act)
            probe.wait(rng.choice([0, 0, 0.01, 0.05]))
            actions, training, peak = actions + 1, training + probe.session.training.active, max(peak, megabytes())
            for dialog in monkey.visible(QDialog):
                if rng.random() < 0.3:
                    dialog.go.click() if hasattr(dialog, "go") and dialog.go.isEnabled() else dialog.close()
        told = f"{actions:,} actions, {training / actions:.0%} during a run; at most {peak} MB"
        print(f"{tenth}/10: {told}; {probe.delays(began)}", flush=True)
        probe.ticks.clear()
        probe.paints.clear()
    probe.window.close()
    faulthandler.cancel_dump_traceback_later()
    return len(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SENTREE_HOME"] = scratch
        sys.exit(stress(parser.parse_args(), Path(scratch)) > 0)


if __name__ == "__main__":
    main()
