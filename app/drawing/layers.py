"""Keeps a part of a picture that seldom changes, such as the words under a tree that is training."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QWidget


class Layer:
    def __init__(self) -> None:
        self._key: object = None
        self._pixmap: QPixmap | None = None

    def draw(self, painter: QPainter, area: QRect, key: object, paint: Callable[[QPainter], object]) -> None:
        """`key` is all that its look depends on. An exported figure is always painted afresh, to stay sharp."""
        device = painter.device()
        is_steady = self._key == (area, key, device.devicePixelRatio())
        self._key = (area, key, device.devicePixelRatio())
        if not (is_steady and isinstance(device, QWidget)) or area.isEmpty():
            self._pixmap = None
            paint(painter)
            return
        if self._pixmap is None:
            self._pixmap = QPixmap(area.size() * device.devicePixelRatio())
            self._pixmap.setDevicePixelRatio(device.devicePixelRatio())
            self._pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(self._pixmap) as own:
                own.setRenderHints(painter.renderHints())
                own.translate(-area.topLeft())
                paint(own)
        painter.drawPixmap(area.topLeft(), self._pixmap)
