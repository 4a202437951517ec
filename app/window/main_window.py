"""Puts the panels together around the tree."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from ...engine.storage import home_folder
from ..panels.catalogue import PANELS
from ..panels.panel import PanelContext
from ..panels.plot_row import plot_kinds
from ..state.session import Session
from ..widgets import dialogs
from ..widgets.appearance import Appearance
from ..widgets.controls import keep_running, ticker
from ..widgets.files import Files
from ..widgets.layouts import column
from .actions.parts import WindowParts
from .actions.table import menu_table
from .collector import Collector
from .docks import PanelDock, place_docks
from .import_dialog import ImportDialog
from .label_bar import LabelBar
from .menus import Menus
from .notice_bar import NoticeBar
from .offers import Offers
from .status_bar import StatusBar
from .tool_bar import ToolBar
from .tree_area import TreeArea
from .turns import GivingWay
from .typing_boxes import SentenceBar
from .unplaced_dialog import UnplacedDialog
from .workspaces import EXPLORE, LABEL, Workspaces

_CONTEXT_MENU = (
    "retype",
    "negate",
    "insert-before",
    "insert-after",
    "delete",
    "swap-children",
    "copy-phrase",
    "paste-phrase",
    "group-with-the-left",
    "group-with-the-right",
    "parse-again",
    "pin",
    "fold-or-unfold",
    "export-tree",
)
_SIZE = QSize(1440, 860)
_POLL_MS = 8
_CATCH_UP_MS = 500  # for what follows a run at a slower pace than the tree: the list, and gradient flow
_CELL_CHECK_MS = 500  # a file watcher loses the file when an editor saves by replacing it


class MainWindow(QMainWindow):
    _job_done = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Sentree")
        self.setAcceptDrops(True)
        self._preferences = QSettings(str(home_folder() / "window.ini"), QSettings.Format.IniFormat)
        session = Session(wake=self._job_done.emit)
        self.session = session
        self._collector = Collector(self)
        appearance = Appearance(str(self._preferences.value("theme", "system")), self)
        self.appearance = appearance
        self.files = Files(session, self._preferences, self)
        self.tree_area = TreeArea(session, appearance)
        self.notice_bar = NoticeBar(session.notices)
        self.sentence_bar = SentenceBar(session)
        self.import_dialog: ImportDialog | None = None
        context = PanelContext(session, appearance, self.files)
        self.panels = {kind.id: kind(context) for kind in PANELS}
        self.docks = {id: PanelDock(panel, self) for id, panel in self.panels.items()}
        self.workspaces = Workspaces(self, self.docks, self._preferences)
        self._was_in = EXPLORE
        self._centre = QStackedWidget()
        parts = WindowParts(
            self, context, self.tree_area, self.sentence_bar, list(self.docks.values()), self.workspaces
        )
        self.menus = Menus(self, menu_table(parts), appearance)
        self.tool_bar = ToolBar(session, self.menus, self.workspaces)
        self.status_bar = StatusBar(session)
        self.label_bar = LabelBar(session.labelling, self.menus, appearance, self)
        self._offers = Offers(session, self._preferences)
        self._arrange()
        self._connect()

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
        self._preferences.setValue("geometry", self.saveGeometry())
        self.workspaces.remember()
        self._preferences.setValue("theme", self.appearance.choice)
        self._preferences.sync()
        self.hide()
        self._cell_timer.stop()
        self.session.close()
        self._collector.close()

    def _arrange(self) -> None:
        for widget in filter(None, [self.tree_area, *(panel.centre for panel in self.panels.values())]):
            self._centre.addWidget(widget)
        centre = QWidget()
        centre.setLayout(column(self.notice_bar, self.sentence_bar, self.label_bar, (self._centre, 1), spacing=0))
        self.setCentralWidget(centre)
        self.sentence_bar.pin.setDefaultAction(self.menus.by_id["pin"])
        self.sentence_bar.box.after = self.tree_area.active_view
        self.addToolBar(self.tool_bar)
        self.setStatusBar(self.status_bar)
        self.setWindowIcon(self.appearance.icon("sentree"))
        self.tree_area.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree_area.addActions([self.menus.by_id[id] for id in _CONTEXT_MENU])
        self.resize(_SIZE.boundedTo(self.screen().availableSize()))
        if self.size() != _SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(stored := self._preferences.value("geometry"), QByteArray):
            self.restoreGeometry(stored)
        place_docks(self, self.docks.values())
        self.workspaces.arrange()
        self.tree_area.active_view.setFocus()

    def _connect(self) -> None:
        session = self.session
        self._timers = (
            ticker(self, _POLL_MS, GivingWay(_POLL_MS, session.training.poll)),
            ticker(self, _CATCH_UP_MS, session.sync_models),
        )
        self._cell_timer = ticker(self, _CELL_CHECK_MS, session.own_cell.reload_if_saved)
        session.own_cell.changed.connect(lambda: self._cell_timer.start())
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
        for dock in self.docks.values():
            dock.visibilityChanged.connect(self._show_centre)
            if state := dock.panel.state:
                session.models_synced.connect(state.refresh, unique=True)
        self.workspaces.changed.connect(self._follow_workspace)
        session.opener.asked.connect(self._ask_about_import)
        session.opener.unplaced_asked.connect(self._show_unplaced_labels)
        session.sentences.opened.connect(self._show_title)
        session.became_ready.connect(self._settle_in)

    def _show_centre(self) -> None:
        centres = (panel.centre for panel in self.panels.values() if panel.centre and panel.in_sight)
        centre = next(centres, self.tree_area)
        if centre is not self._centre.currentWidget():
            self._centre.setCurrentWidget(centre)
            self.session.labelling.tree_in_sight = centre is self.tree_area
            self.sentence_bar.box.after = self.tree_area.active_view if centre is self.tree_area else centre
            self.sentence_bar.box.after.setFocus()
            self.sentence_bar.show_remark()
        self.menus.refresh()

    def _follow_workspace(self) -> None:
        """Labelling begins on coming to its workspace, and ends on leaving it."""
        labelling = self.session.labelling
        workspace = self.workspaces.current
        self._show_centre()
        if workspace is LABEL and self._was_in is not LABEL and labelling.possible:
            labelling.turn(True, with_queue=not labelling.active)
        elif labelling.active and (self._was_in is LABEL is not workspace or not labelling.possible):
            labelling.turn(False)
        self._was_in = workspace

    def _ask_about_import(self) -> None:
        self.import_dialog = ImportDialog(self.session.opener, self)
        dialogs.open_dialog(self.import_dialog)

    def _show_unplaced_labels(self) -> None:
        dialogs.open_dialog(UnplacedDialog(self.session.labelling, self.files, self))

    def _deliver(self) -> None:
        self.session.jobs.deliver()

    def _follow_system_theme(self) -> None:
        self.appearance.choose(self.appearance.choice)

    def _follow_run(self) -> None:
        for timer in self._timers:
            keep_running(timer, self.session.training.active)

    def _show_title(self) -> None:
        self.setWindowTitle(f"{Path(self.session.sentences.corpus.source).name} – Sentree")

    def _settle_in(self) -> None:
        """What can wait until the first prediction is on screen."""
        self._offers.make()
        QTimer.singleShot(300, self, self._import_plots)

    def _import_plots(self) -> None:
        self.session.jobs.submit("plots", lambda: plot_kinds("run"), lambda _: self._collector.settle())
