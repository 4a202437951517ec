"""Playing a learning step on the treebank's longest sentence, in the real window at 1366×768.

xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/learning.py TREEBANK_FOLDER
"""

import sys
import time

from probe import run_scene

_SECONDS = 1.5  # in each phase


def playback(probe):
    import numpy as np

    from sentree.app.panels.learning.step_view import StepView
    from sentree.engine.learning.walkthrough import Phase

    frames = []
    paint = StepView.paintEvent
    StepView.paintEvent = lambda view, event: (paint(view, event), frames.append(time.time()))[0]
    session = probe.session
    probe.until(lambda: session.focus.main.inspection and len(session.open_models.entries) > 1)
    session.show_sentence(int(np.diff(session.sentences.corpus.treebank.starts).argmax()))
    player = probe.window.panels["learning"].state.player
    for entry in list(session.open_models.entries):
        began = time.time()
        session.open_models.choose(entry)
        probe.window.panels["learning"].show()
        probe.until(lambda: player.walkthrough)
        print(f"{entry.name}, {len(session.focus.tree.tokens)} words: ready in {1000 * (time.time() - began):.0f} ms")
        for speed in (2, 32):
            player.speed = speed
            rates = {}
            for phase in Phase:
                player.go_to_phase(phase)
                player.play(True)
                frames.clear()
                began = time.time()
                probe.until(lambda began=began: not player.playing or time.time() > began + _SECONDS)
                rates[phase.value] = f"{len(frames) / (time.time() - began):.0f}"
            print(f"  frames a second, at {speed} operations a second: {rates}")


if __name__ == "__main__":
    run_scene(playback, sys.argv[1])
