"""Starting Qt on each system: its fonts, the advice when it cannot start, and the window's turns with the GIL."""

import ctypes
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest
from PySide6.QtGui import QFontDatabase, QImage

from sentree.app.cli.main import main
from sentree.app.display import DisplayError, display_problem, start_qt
from sentree.app.window.launch import shorten_gil_turns

SYSTEMS = ("linux", "win32", "darwin")
NOT_IN_ANY_FONT = "\U00050000"  # Unicode has assigned nothing in this plane


def test_render_draws_letters_with_no_help_from_the_environment(tmp_path, qapp):
    """As boxes, two words of one length would give the same picture."""
    bare = {name: value for name, value in os.environ.items() if not name.startswith("QT_")}
    command = [sys.executable, "-c", "import sys; from sentree.app.cli.main import main; sys.exit(main())", "render"]
    pictures = []
    for word in ("good", "dull"):
        path = tmp_path / f"{word}.png"
        subprocess.run([*command, f"(2 {word})", "--colour", "gold", "--out", path], env=bare, check=True)
        pictures.append(QImage(str(path)))
    assert pictures[0] != pictures[1]


@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_render_refuses_a_word_that_no_font_can_draw(tmp_path, capsys, qapp, suffix):
    path = tmp_path / f"tree.{suffix}"
    assert main(["render", f"(2 (2 a) (2 odd{NOT_IN_ANY_FONT}))", "--out", str(path)]) == 2
    assert "no installed font can draw" in capsys.readouterr().err
    assert not path.exists()


def test_an_svg_leaves_that_word_to_its_readers_fonts(tmp_path, qapp):
    path = tmp_path / "tree.svg"
    assert main(["render", f"(2 odd{NOT_IN_ANY_FONT})", "--out", str(path)]) == 0
    assert NOT_IN_ANY_FONT in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("word", ["café", "cafe\u0301", "плохо", "soft\u00adhyphen", "joined\u200dup", "sign\ufe0f"])
def test_accents_and_invisible_characters_are_not_taken_for_boxes(tmp_path, qapp, word):
    assert main(["render", f"(2 {word})", "--out", str(tmp_path / "tree.png")]) == 0


@pytest.mark.parametrize("system", SYSTEMS)
def test_qt_does_not_start_without_fonts(monkeypatch, qapp, system):
    monkeypatch.setattr(QFontDatabase, "families", list)
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(DisplayError, match="finds no font") as raised:
        start_qt(on_screen=False)
    assert ("apt install" in str(raised.value)) == (system == "linux")


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_advice_for_a_broken_qt_suits_the_system(monkeypatch, system):
    monkeypatch.setitem(sys.modules, "PySide6.QtWidgets", None)
    monkeypatch.setattr(sys, "platform", system)
    advice = display_problem()
    assert ("apt install" in advice) == (system == "linux")
    assert ("pip install" in advice) == (system != "linux")
    assert ("Visual C++" in advice) == (system == "win32")


def test_on_windows_a_turn_with_the_gil_is_a_whole_tick_of_the_timer(monkeypatch):
    library = Mock()
    set_interval = Mock()
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(ctypes, "WinDLL", lambda _name: library, raising=False)
    monkeypatch.setattr(sys, "setswitchinterval", set_interval)
    shorten_gil_turns()
    set_interval.assert_called_once_with(0.001)
    library.timeBeginPeriod.assert_called_once_with(1)
