def choose(box, text):
    """Picks from a combo box as a user does, which `setCurrentIndex` alone does not."""
    assert box.findText(text) >= 0
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())
