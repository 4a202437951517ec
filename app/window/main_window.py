"""Puts the panels together around the tree."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QMainWindow, QWidget

from ...engine import write_graphml
from ...engine.progress import Progress
from ...engine.storage import home_folder
from ..drawing.export import FORMATS, export_tree
from ..state.open_models import Entry
from ..state.session import Session
from . import dialogs
from .actions import menus
from .appearance import Appearance
from .bars import StatusBar, ToolBar
from .collector import Collector
from .docks import add_docks
from .evaluation_panel import EvaluationPanel
from .files import Files
from .flow_panel import FlowPanel
from .import_dialog import ImportDialog
from .inspector import Inspector
from .label_bar import LabelBar
from .map_panel import MapPanel
from .menus import Menus
from .notice_bar import NoticeBar
from .offers import Offers
from .output_panel import OutputPanel
from .pin_table import PinTable
from .plot_row import plot_kinds
from .search_panel import SearchPanel
from .sentence_list import SentenceList
from .swap_panel import SwapPanel
from .training_panel import TrainingPanel
from .tree_area import TreeArea
from .typing_boxes import SentenceBar
from .unplaced_dialog import UnplacedDialog
from .widgets import column, ticker

_CONTEXT_MENU = (
    *("Retype", "Negate", "Insert before", "Insert after", "Delete", "Swap children", "Copy phrase", "Paste phrase"),
    *("Group with the left", "Group with the right", "Parse again", "Pin", "Fold or unfold", "Export tree…"),
)
_SIZE = QSize(1440, 860)
_POLL_MS = 12
_CATCH_UP_MS = 500  # for what follows a run at a slower pace than the tree: the list, and gradient flow


class MainWindow(QMainWindow):
    _job_done = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Sentree")
        self.setAcceptDrops(True)
        self._preferences = QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)
        self.session = session = Session(wake=self._job_done.emit)
        self._collector = Collector(self)
        self.appearance = appearance = Appearance(str(self._preferences.value("theme", "system")))
        self.files = Files(session, self._preferences, self)
        self.tree_area, self.notice_bar = TreeArea(session, appearance), NoticeBar(session.notices)
        self.sentence_list, self.inspector = SentenceList(session, appearance), Inspector(session.focus, appearance)
        self.training_panel, self.flow_panel = TrainingPanel(session, appearance), FlowPanel(session, appearance)
        self.sentence_bar, self.pin_table = SentenceBar(session), PinTable(session, self.files, appearance)
        self.swap_panel = SwapPanel(session, appearance)
        self.search_panel, self.map_panel = SearchPanel(session, self.files), MapPanel(session, appearance)
        self.evaluation_panel = EvaluationPanel(session, self.files, appearance)
        self.output_panel = OutputPanel(session, self.files)
        self.import_dialog: ImportDialog | None = None
        panels = {
            "Sentences": self.sentence_list,
            "Inspector": self.inspector,
            "Alternatives": self.swap_panel,
            "Map": self.map_panel,
            "Training": self.training_panel,
            "Gradient flow": self.flow_panel,
            "Variants": self.pin_table,
            "Evaluation": self.evaluation_panel,
            "Search": self.search_panel,
            "Output": self.output_panel,
        }
        self.docks = add_docks(self, panels, appearance)
        self.menus = Menus(self, menus(self), appearance)
        self.tool_bar, self.status_bar = ToolBar(session, self.menus), StatusBar(session)
        self.label_bar = LabelBar(session.labelling, self.menus, appearance, self)
        self._writes = False
        self._offers = Offers(session, self._preferences)
        self._compared: Entry | None = None
        self._arrange()
        self._connect()

    def open_dialog(self, dialog: QDialog) -> None:
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def show_unplaced_labels(self) -> None:
        self.open_dialog(UnplacedDialog(self.session.labelling, self.files, self))

    def start_search(self) -> None:
        self.show_panel("Sentences")
        self.sentence_list.search.setFocus()
        self.sentence_list.search.selectAll()

    def export_tree(self) -> None:
        scene, theme = self.session.scene(self.session.focus.active), self.appearance.theme

        def write(path: Path, _progress: Progress) -> None:
            if scene and path.suffix.lower() == ".graphml":
                write_graphml(scene.inspection or scene.tree, path)
            elif scene:
                export_tree(path, scene, theme)

        self.files.export_slowly("tree", write, (*FORMATS, "graphml"))

    @property
    def plots_in_front(self) -> Callable[[Path], Callable[[], None]] | None:
        """What paints the plots that the user is looking at, if there are any."""
        if self.session.overlay.wanted:
            return self.flow_panel.painted
        return self.training_panel.plot_row.painted if self.session.training.snapshot else None

    def toggle_panel(self, name: str) -> None:
        if self.docks[name].isVisible():
            self.docks[name].hide()
        else:
            self.show_panel(name)

    def show_panel(self, name: str) -> None:
        self.docks[name].show()
        self.docks[name].raise_()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.session.open(url.toLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # until all is settled, so that an unforeseen error cannot close the window on unsaved work
        self.session.training.stop(wait=True)
        if not self.files.settle_unsaved():
            return
        event.accept()
        for name in ("Training", "Variants", "Output"):
            self.docks[name].hide()  # it would be empty at the next launch
        self._preferences.setValue("geometry", self.saveGeometry())
        self._preferences.setValue("docks", self.saveState())
        self._preferences.setValue("theme", self.appearance.choice)
        self._preferences.sync()
        self.hide()
        self.session.close()
        self._collector.close()

    def _arrange(self) -> None:
        centre = QWidget()
        centre.setLayout(column(self.notice_bar, self.sentence_bar, self.label_bar, (self.tree_area, 1), spacing=0))
        self.setCentralWidget(centre)
        self.sentence_bar.pin.setDefaultAction(self.menus.by_title["Pin"])
        self.sentence_bar.box.after = self.tree_area.active_view
        self.addToolBar(self.tool_bar)
        self.setStatusBar(self.status_bar)
        self.setWindowIcon(self.appearance.icon("sentree"))
        self.tree_area.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree_area.addActions([self.menus.by_title[t] for t in _CONTEXT_MENU])
        self.resize(_SIZE.boundedTo(self.screen().availableSize()))
        if self.size() != _SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        for key, restore in (("geometry", self.restoreGeometry), ("docks", self.restoreState)):
            if isinstance(stored := self._preferences.value(key), QByteArray):
                restore(stored)
        self.tree_area.active_view.setFocus()

    def _connect(self) -> None:
        session = self.session
        self._timers = (
            ticker(self, _POLL_MS, session.training.poll),
            ticker(self, _CATCH_UP_MS, session.sync_models),
        )
        self._job_done.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        session.failed.connect(lambda error: dialogs.show_error(self, error))
        for event in (
            session.changed,
            session.open_models.changed,
            session.training.changed,
            session.editor.changed,
            session.pins.changed,
            session.labelling.changed,
        ):
            event.connect(self.menus.refresh)
        session.focus.tree_changed.connect(self.menus.refresh)
        session.training.changed.connect(self._follow_run)
        session.training.started.connect(self._show_run)
        self.docks["Gradient flow"].visibilityChanged.connect(session.overlay.want)
        self.docks["Gradient flow"].visibilityChanged.connect(self.menus.refresh)
        session.open_models.changed.connect(self._show_comparison)
        session.pins.pinned.connect(partial(self.show_panel, "Variants"))
        self.docks["Alternatives"].visibilityChanged.connect(session.explainer.want)
        self.docks["Output"].visibilityChanged.connect(session.outputs.want)
        session.open_models.changed.connect(self._show_output)
        self.docks["Map"].visibilityChanged.connect(session.map_state.want)
        for name in ("Evaluation", "Search"):
            self.docks[name].visibilityChanged.connect(partial(session.analysis.want, name))
        session.analysis.searched.connect(partial(self.show_panel, "Search"))
        session.opener.asked.connect(self._ask_about_import)
        session.opener.unplaced_asked.connect(self.show_unplaced_labels)
        session.sentences.opened.connect(self._show_title)
        session.became_ready.connect(self._settle_in)

    def _ask_about_import(self) -> None:
        self.import_dialog = ImportDialog(self.session.opener, self)
        self.open_dialog(self.import_dialog)

    def _deliver(self) -> None:
        self.session.jobs.deliver()

    def _follow_system_theme(self) -> None:
        self.appearance.choose(self.appearance.choice)

    def _show_comparison(self) -> None:
        before, self._compared = self._compared, self.session.open_models.compared
        if self._compared and not before:
            self.show_panel("Gradient flow")

    def _show_output(self) -> None:
        """That panel comes and goes with the models that write."""
        current = self.session.open_models.current
        writes = current is not None and current.model.settings.task in ("lm", "seq2seq")
        if writes != self._writes:
            self._writes = writes
            self.docks["Output"].setVisible(writes)

    def _show_run(self) -> None:
        entry = self.session.training.entry
        self.show_panel("Gradient flow" if entry and entry.disposable else "Training")

    def _follow_run(self) -> None:
        for timer in self._timers:
            if timer.isActive() != self.session.training.active:
                (timer.stop if timer.isActive() else timer.start)()

    def _show_title(self) -> None:
        self.setWindowTitle(f"{Path(self.session.sentences.corpus.treebank.source).name} – Sentree")

    def _settle_in(self) -> None:
        """What can wait until the first prediction is on screen."""
        self._offers.make()
        QTimer.singleShot(300, self, self._import_plots)

    def _import_plots(self) -> None:
        self.session.jobs.submit("plots", lambda: plot_kinds("run"), lambda _: self._collector.settle())
