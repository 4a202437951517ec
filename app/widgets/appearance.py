"""Light and dark: the system's choice or the user's, applied to Qt's own widgets and to the icons."""

from importlib.resources import files
from pathlib import Path
from string import Template

from psygnal import Signal
from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.pictures.palette import DARK, LIGHT, Theme, blend

THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
_ICON_PIXELS = 96

Role = QPalette.ColorRole


class Appearance:
    changed = Signal()

    def __init__(self, choice: str, window: QWidget) -> None:
        self._window = window
        # The one style that takes a palette at its word on every platform.
        QApplication.setStyle("Fusion")
        self.choose(choice)

    def choose(self, choice: str) -> None:
        self.choice = choice if choice in THEMES else "system"
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.theme = DARK if self.choice == "dark" or (self.choice == "system" and system_dark) else LIGHT
        QApplication.setPalette(_palette(self.theme))
        self._window.setStyleSheet(_style_sheet(self.theme))
        self._icons: dict[str, QIcon] = {}
        self.changed.emit()

    def icon(self, name: str) -> QIcon:
        if name not in self._icons:
            self._icons[name] = self._draw_icon(name)
        return self._icons[name]

    def _draw_icon(self, name: str) -> QIcon:
        drawing = (files("sentree.resources") / "icons" / f"{name}.svg").read_text(encoding="utf-8")
        icon = QIcon()
        for mode, colour in ((QIcon.Mode.Normal, self.theme.ink), (QIcon.Mode.Disabled, self.theme.rule)):
            pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                QSvgRenderer(QByteArray(drawing.replace("currentColor", f"#{colour:06x}").encode())).render(painter)
            icon.addPixmap(pixmap, mode)
        return icon


def _style_sheet(theme: Theme) -> str:
    colours = {name: colour for name, colour in vars(theme).items() if isinstance(colour, int)}
    colours["tint"] = int(blend((theme.chrome, theme.accent), 0.22))
    colours["faint_rule"] = int(blend((theme.chrome, theme.rule), 0.55))
    resources = files("sentree.resources")
    template = Template((resources / "window.qss").read_text(encoding="utf-8"))
    names = {name: QColor(colour).name() for name, colour in colours.items()}
    return template.safe_substitute(names, icons=Path(str(resources / "icons")).as_posix())


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.chrome), QColor(theme.chrome))
    texts = (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText)
    for roles, colour in (
        (texts, theme.ink),
        ((Role.Base, Role.ToolTipBase, Role.HighlightedText), theme.paper),
        ((Role.Highlight, Role.Accent, Role.Link), theme.accent),
        ((Role.PlaceholderText,), theme.faint_ink),
        ((Role.Mid,), theme.rule),
        ((Role.AlternateBase,), theme.chrome),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in texts:
        palette.setColor(
            QPalette.ColorGroup.Disabled, role, QColor(theme.faint_ink).lighter(70 if theme is DARK else 140)
        )
    return palette
