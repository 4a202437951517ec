"""From a click on a unit to its phrases on screen, in the real window at 1366×768.

xvfb-run -a -s "-screen 0 1366x768x24" python benchmarks/units.py TREEBANK_FOLDER
"""

import sys
import time

from probe import run_scene

_UNITS = 30


def time_click(probe, number):
    """In milliseconds, until the phrases have been painted."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    sheet = probe.window.panels["inspector"].widget.sheet
    panel = probe.window.panels["units"]
    earlier = panel.state.profile.value
    began = time.time()
    QTest.mouseClick(sheet, Qt.MouseButton.LeftButton, pos=sheet.strips[0].patch(number).center().toPoint())
    probe.until(lambda: panel.state.profile.value is not None and panel.state.profile.value is not earlier)
    panel.widget.repaint()
    return 1000 * (time.time() - began)


def unit_phrases(probe):
    session = probe.session
    probe.until(lambda: session.focus.main.inspection and len(session.open_models.entries) > 1)
    for entry in list(session.open_models.entries):
        probe.window.panels["units"].hide()
        session.open_models.choose(entry)
        session.focus.colour_by("prediction")
        probe.wait(2)
        began = time.time()
        first = time_click(probe, 0)
        probe.until(lambda: probe.window.panels["units"].state.tracks.value)
        ranked = 1000 * (time.time() - began)
        later = sorted(time_click(probe, number) for number in range(1, _UNITS))
        print(
            f"{entry.name}: the first unit {first:.0f} ms, with the whole treebank read after {ranked:.0f} ms; ", end=""
        )
        print(f"other units {later[len(later) // 2]:.0f} ms, worst {later[-1]:.0f} ms; {probe.delays(began)}")


if __name__ == "__main__":
    run_scene(unit_phrases, sys.argv[1])
