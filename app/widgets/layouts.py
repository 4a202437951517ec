"""Rows and columns of widgets."""

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget


def row(*parts: QWidget | QLayout | tuple[QWidget, int], margin: int = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, 6)


def column(*parts: QWidget | QLayout | tuple[QWidget, int], margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing)


def _fill(
    layout: QBoxLayout, parts: tuple[QWidget | QLayout | tuple[QWidget, int], ...], margin: int, spacing: int
) -> QBoxLayout:
    """A part may come with a stretch factor."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QLayout):
            layout.addLayout(part)
        elif isinstance(part, tuple):
            layout.addWidget(*part)
        else:
            layout.addWidget(part)
    return layout
