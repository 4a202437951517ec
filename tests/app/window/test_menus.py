"""The table of actions, against what Linux, Windows and macOS do with keys and menus."""

import re
from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

# Keys that the system takes, or that its users expect to do one thing in every program. They are in Qt's terms, so
# Ctrl is Cmd on macOS, Alt is Option, and Meta is Control there and the Windows key elsewhere.
RESERVED = {
    "macOS": (
        "Ctrl+W; Ctrl+Shift+W; Ctrl+N; Ctrl+H; Ctrl+M; Ctrl+P; Ctrl+Shift+Q; Ctrl+Tab; Ctrl+Shift+Tab; Ctrl+`; Ctrl+.; "
        "Ctrl+?; Ctrl+Shift+/; Ctrl+Space; Ctrl+Shift+3; Ctrl+Shift+4; Ctrl+Shift+5; Ctrl+Shift+6; "
        "Ctrl+F1; Ctrl+F2; Ctrl+F3; Ctrl+F5; F11"
    ),
    "Windows": (
        "Alt+F4; Ctrl+F4; Ctrl+W; Ctrl+N; Alt+Tab; Alt+Esc; Alt+Space; Alt+Return; Ctrl+Esc; Ctrl+Shift+Esc; "
        "Ctrl+Space; Ctrl+Shift+0; F10; Shift+F10; F12; Print"
    ),
    "Linux": "Alt+F1; Alt+F2; Alt+F7; Alt+F8; Alt+`; Ctrl+F1; Ctrl+F2; Ctrl+F3; Ctrl+F4; Ctrl+Shift+U",
}


@pytest.fixture
def menus(window):
    """Every menu and submenu, with the entries that it has when opened."""
    found = [menu for menu in window.menuBar().findChildren(QMenu) if menu.title()]
    for menu in found:
        menu.aboutToShow.emit()
    return found


@pytest.fixture
def actions(menus):
    return [action for menu in menus for action in menu.actions() if not action.isSeparator()]


@pytest.fixture
def shortcuts(window, actions):
    sequences = [keys for action in actions for keys in action.shortcuts()]
    sequences += [shortcut.key() for shortcut in window.findChildren(QShortcut)]
    return [keys.toString() for keys in sequences]


def test_no_shortcut_belongs_to_a_system(shortcuts):
    for system, listed in RESERVED.items():
        reserved = {keys.toString() for keys in QKeySequence.listFromString(listed)}
        assert "" not in reserved, "Qt could not read one of the listed keys"
        assert reserved & set(shortcuts) == set(), system
    # Windows types letters with Ctrl+Alt, which is AltGr. Alt with a letter opens a menu, or types an accent on macOS.
    assert [keys for keys in shortcuts if re.search(r"Meta\+|Ctrl\+Alt\+|Alt\+(Shift\+)?.$", keys)] == []


def test_each_shortcut_can_be_read_and_does_one_thing(shortcuts):
    assert {"Ctrl+O", "Ctrl++", "Ctrl+1", "4"} <= set(shortcuts)
    assert "" not in shortcuts
    assert [keys for keys, count in Counter(shortcuts).items() if count > 1] == []


def test_each_underlined_letter_picks_one_entry(window, menus):
    for menu in (window.menuBar(), *menus):
        titles = "\n".join(action.text() for action in menu.actions())
        letters = Counter(re.findall(r"&(\w)", titles.lower()))
        assert [letter for letter, count in letters.items() if count > 1] == [], titles


def test_only_quit_and_about_move_to_the_application_menu_of_macos(actions):
    roles = {action.text(): action.menuRole() for action in actions if action.menuRole() != QAction.MenuRole.NoRole}
    assert roles == {"&Quit": QAction.MenuRole.QuitRole, "&About Sentree": QAction.MenuRole.AboutRole}


def test_the_manual_names_only_shortcuts_that_exist(shortcuts):
    manual = "".join(page.read_text(encoding="utf-8") for page in (Path(__file__).parents[3] / "docs").glob("*.md"))
    named = set(re.findall(r"\b(?:(?:Ctrl|Shift|Alt)\+)+(?:\w+|[\[\]])|\bF\d+\b", manual))
    assert "Ctrl+O" in named
    assert named - set(shortcuts) == {"Shift+Left", "Shift+Right"}  # keys of the learning step's own view
