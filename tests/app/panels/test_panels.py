"""What the window does for any panel, shown with a toy one, and what it tells of errors and devices."""

from types import SimpleNamespace

import pytest
from psygnal import EmitLoopError
from PySide6.QtWidgets import QLabel, QMessageBox

from sentree.app.panels.catalogue import PANELS
from sentree.app.panels.panel import MenuSection, Panel, Side
from sentree.app.state.panel_state import PanelState
from sentree.app.widgets.menu_items import Action
from sentree.app.window import main_window
from sentree.engine import InputError


class ModelName(PanelState):
    def __init__(self, open_models):
        super().__init__()
        self._open_models = open_models
        self.name = ""

    def refresh(self):
        if self.wanted:
            self.name = self._open_models.current.name
            self.changed.emit()


class ToyPanel(Panel):
    id = "toy"
    title = "Model name"
    place = Side.RIGHT
    comes_and_goes = True

    def __init__(self, context):
        super().__init__(context)
        self.state = ModelName(context.session.open_models)
        self.widget = QLabel()
        self.state.changed.connect(lambda: self.widget.setText(self.state.name))

    def actions(self):
        return {MenuSection.MODEL: [Action("name-the-model", "Name the model", "Show its name", self.show)]}

    def plots(self):
        return lambda path: lambda: path.write_text(self.state.name, encoding="utf-8")


@pytest.fixture
def with_toy(monkeypatch):
    monkeypatch.setattr(main_window, "PANELS", [*PANELS, ToyPanel])


def test_a_new_panel_follows_the_model_only_while_in_sight(with_toy, window, qtbot):
    open_models = window.session.open_models
    qtbot.waitUntil(lambda: len(open_models.entries) > 1, timeout=60_000)
    first, second = open_models.entries[:2]
    label = window.panels["toy"].widget
    assert label.text() == ""

    window.menus.by_id["name-the-model"].trigger()
    qtbot.waitUntil(lambda: label.text() == first.name)
    open_models.choose(second)
    assert label.text() == second.name

    window.menus.by_id["toy-panel"].trigger()
    open_models.choose(first)
    assert label.text() == second.name


def test_a_new_panel_can_be_exported(with_toy, window, qtbot, save_as, tmp_path):
    window.panels["toy"].show()
    qtbot.waitUntil(window.menus.by_id["export-plots"].isEnabled)
    save_as(tmp_path / "toy.svg")
    window.menus.by_id["export-plots"].trigger()
    qtbot.waitUntil((tmp_path / "toy.svg").exists)


def test_open_panels_come_back_unless_they_come_and_go(with_toy, launch):
    first = launch()
    first.panels["toy"].show()
    first.menus.by_id["gradient-flow-panel"].trigger()
    first.close()
    docks = launch().docks
    assert docks["gradient-flow"].isVisible()
    assert not docks["toy"].isVisible()


def test_a_listeners_error_is_told_in_its_own_words(window):
    def refuse():
        raise InputError("that will not do")

    window.session.pins.pinned.connect(refuse)
    with pytest.raises(EmitLoopError) as raised:
        window.session.pins.pin(window.session.focus.tree, already_kept=True)
    window.session.failed.emit(raised.value)
    assert window.findChild(QMessageBox).text() == "that will not do"


@pytest.mark.parametrize(("choice", "told"), [("auto", "GPU for large jobs"), ("cuda", "GPU")])
def test_the_status_bar_says_when_the_gpu_is_used(window, choice, told):
    window.session.training.device = choice
    window.session.device = SimpleNamespace(backend="cuda", note="")
    window.session.changed.emit()
    assert window.status_bar.device.text() == told
