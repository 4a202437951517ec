"""The fixture that looks for leaks can find them."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog


def test_a_closed_dialog_is_a_leak_until_it_is_deleted(qapp, leak_watch):
    dialog = QDialog()
    dialog.show()
    dialog.close()
    assert leak_watch.leaks() == ["QDialog"]
    dialog.deleteLater()
    assert leak_watch.leaks() == []


def test_a_timer_is_a_leak_until_it_is_stopped(qapp, leak_watch):
    timer = QTimer()
    timer.start(1000)
    assert leak_watch.leaks() == ["QTimer"]
    timer.stop()
    assert leak_watch.leaks() == []
