"""The real window at 1366×768: start-up, smoothness while training, typing, and a list of over 100,000 trees.

xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/window.py TREEBANK_FOLDER
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import pairwise

TICK_MS = 5


class Probe:
    """Opens the window as `sentree PATH` does, and notes its paints and how late a steady timer fires."""

    def __init__(self, path):
        from sentree.app.cli.arguments import parse_arguments
        from sentree.app.display import start_qt

        self.application = start_qt(on_screen=True)
        from PySide6.QtCore import Qt, QTimer

        from sentree.app.window.launch import open_window
        from sentree.app.window.tree_view import TreeView

        self.paints, self.painted, self.ticks, paint = [], None, [], TreeView.paintEvent

        def noted_paint(view, event):
            paint(view, event)
            found = view.lens.inspection
            if view.picture() and (not self.paints or self.paints[-1][1] != (found and id(found))):
                self.paints.append((time.time(), found and id(found)))
                self.painted = found

        TreeView.paintEvent = noted_paint
        self.window = open_window(parse_arguments([path]))
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.session = self.window.session
        self.timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.ticks.append(time.time()))
        self.timer.start()

    def until(self, condition):
        from PySide6.QtCore import QEventLoop

        loop = QEventLoop()
        check = self.timer.timeout.connect(lambda: condition() and loop.quit())
        loop.exec()
        self.timer.disconnect(check)

    def wait(self, seconds):
        deadline = time.time() + seconds
        self.until(lambda: time.time() > deadline)

    def delays(self, since):
        ticks = [tick for tick in self.ticks if tick >= since]
        late = sorted(1000 * (after - before) - TICK_MS for before, after in pairwise(ticks))
        return f"event-loop delay p99 {late[len(late) * 99 // 100]:.0f} ms, worst {late[-1]:.0f} ms"


def start_up(probe, launched):
    probe.until(lambda: probe.paints and probe.paints[-1][1])
    tree, predicted = probe.paints[0][0], probe.paints[-1][0]
    print(f"a tree after {tree - launched:.2f} s, predicted after {predicted - launched:.2f} s; {probe.delays(tree)}")


def training(probe, _launched):
    import numpy as np

    from sentree.engine import train

    probe.until(lambda: probe.session.focus.main.inspection)
    probe.wait(2)
    session, treebank = probe.session, probe.session.sentences.corpus.treebank
    for title, index in (("first sentence", 0), ("longest sentence", int(np.diff(treebank.starts).argmax()))):
        began = time.time()
        train(treebank)
        alone = time.time() - began
        session.show_sentence(index)
        probe.wait(0.2)
        began = time.time()
        probe.window.menus.by_title["Train"].trigger()
        probe.until(lambda: not session.training.busy)
        watched = time.time() - began
        updates = sum(at >= began for at, _ in probe.paints) / watched
        print(f"\n  {title}: {updates:.0f} tree updates a second; {probe.delays(began)}; ", end="")
        print(f"{watched:.1f} s against {alone:.1f} s unwatched ({alone / watched:.0%})", end="")
    print(f"\n  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def typing(probe, _launched):
    """From each keystroke at the end of a 30-word sentence to the tree repainted with its prediction."""
    from PySide6.QtTest import QTest

    probe.until(lambda: probe.session.focus.main.inspection)
    probe.wait(3)
    session, box = probe.session, probe.window.sentence_bar.box
    texts = [text for text in session.sentences.corpus.texts if text.count(" ") == 29][:12]

    def p95():
        times = []
        for text in texts:
            probe.window.sentence_bar.begin()
            box.insert(text.rstrip(" .") + " ")
            probe.wait(0.1)
            for length, key in enumerate("really", 1):
                began = time.time()
                QTest.keyClick(box, key)
                probe.until(lambda length=length: probe.painted and probe.painted.tree.tokens[-1] == "really"[:length])
                times.append(
                    next(at for at, shown in probe.paints if at > began and shown == id(probe.painted)) - began
                )
                probe.wait(0.03)
        return f"{1000 * sorted(times)[len(times) * 95 // 100]:.0f} ms"

    for entry in list(session.shelf.entries):
        session.shelf.choose(entry)
        print(f"{entry.name} {p95()}; ", end="")
    session.training.choices["epochs"] = 1000
    session.train()
    probe.wait(1)
    print(f"while training {p95()}")


def long_list(probe, launched):
    probe.until(lambda: probe.session.focus.main.inspection)
    panel, times = probe.window.sentence_list, []
    print(f"{len(probe.session.sentences.rows):,} trees after {time.time() - launched:.1f} s; ", end="")
    for text in ("n", "no", "not", "not very", ""):
        began = time.time()
        panel.search.setText(text)
        panel.table.scrollToBottom()
        panel.repaint()
        times.append(time.time() - began)
    print(f"slowest filter, scroll and repaint {1000 * max(times):.0f} ms")


def main():
    if sys.argv[1] == "--scene":
        probe = Probe(sys.argv[3])
        {"start_up": start_up, "training": training, "typing": typing, "long_list": long_list}[sys.argv[2]](
            probe, float(sys.argv[4])
        )
        probe.session.close()
        return
    from scaling import repeated

    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "SENTREE_HOME": scratch, "SENTREE_CACHE": scratch}
        for title, scene, path in (
            ("Very first launch", "start_up", "sample"),
            ("Launch, sample", "start_up", "sample"),
            ("Launch, treebank", "start_up", sys.argv[1]),
            ("Training", "training", sys.argv[1]),
            ("Keystroke to tree, p95", "typing", sys.argv[1]),
            ("Ten times the treebank", "long_list", repeated(sys.argv[1], 10, scratch)),
        ):
            print(f"{title}: ", end="", flush=True)
            subprocess.run([sys.executable, __file__, "--scene", scene, path, str(time.time())], env=environment)


if __name__ == "__main__":
    main()
