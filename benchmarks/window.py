"""The real window at 1366×768: start-up, smoothness while training, heat maps, and typing.

xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/window.py TREEBANK_FOLDER
"""

import os
import resource
import subprocess
import sys
import tempfile
import time

from probe import Probe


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
        probe.window.menus.by_id["train"].trigger()
        probe.until(lambda: not session.training.busy)
        watched = time.time() - began
        updates = sum(at >= began for at, _ in probe.paints) / watched
        print(f"\n  {title}: {updates:.0f} tree updates a second; {probe.delays(began)}; ", end="")
        print(f"{watched:.1f} s against {alone:.1f} s unwatched ({alone / watched:.0%})", end="")
    print(f"\n  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def heat_maps(probe, _launched):
    """Training with the Weights panel open, on the longest sentence. Each view is watched for five seconds."""
    import numpy as np

    from sentree.engine.analysis.weight_maps import Quantity

    probe.until(lambda: probe.session.focus.main.inspection)
    probe.wait(2)
    session = probe.session
    session.show_sentence(int(np.diff(session.sentences.corpus.treebank.starts).argmax()))
    panel = probe.window.panels["weights"]
    panel.show()
    updates = []
    panel.state.changed.connect(lambda: updates.append(time.time()))
    for arch, largest in (("rntn", "V"), ("treelstm", "U_u")):
        session.training.choices = {"arch": arch, "epochs": 1000}
        session.train()
        probe.until(lambda: session.training.active and session.training.snapshot)
        for name in (None, largest):
            for quantity in Quantity:
                began = time.time()
                panel.state.open(name)
                panel.state.show(quantity)
                updates.clear()
                probe.wait(5)
                rate = len(updates) / (time.time() - began)
                print(f"\n  {arch}, {name or 'all matrices'}, {quantity.value}: ", end="")
                print(f"{rate:.1f} updates a second; {probe.delays(began)}", end="")
        session.training.stop(wait=True)
    print()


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

    for entry in list(session.open_models.entries):
        session.open_models.choose(entry)
        print(f"{entry.name} {p95()}; ", end="")
    session.training.choices["epochs"] = 1000
    session.train()
    probe.wait(1)
    print(f"while training {p95()}")


def main():
    if sys.argv[1] == "--scene":
        probe = Probe(sys.argv[3])
        scenes = {"start_up": start_up, "training": training, "heat_maps": heat_maps, "typing": typing}
        scenes[sys.argv[2]](probe, float(sys.argv[4]))
        probe.window.hide()
        probe.session.close()
        return
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "SENTREE_HOME": scratch, "SENTREE_CACHE": scratch}
        for title, scene, path in (
            ("Very first launch", "start_up", "sample"),
            ("Launch, sample", "start_up", "sample"),
            ("Launch, treebank", "start_up", sys.argv[1]),
            ("Training", "training", sys.argv[1]),
            ("Training with heat maps", "heat_maps", sys.argv[1]),
            ("Keystroke to tree, p95", "typing", sys.argv[1]),
        ):
            print(f"{title}: ", end="", flush=True)
            subprocess.run([sys.executable, __file__, "--scene", scene, path, str(time.time())], env=environment)


if __name__ == "__main__":
    main()
