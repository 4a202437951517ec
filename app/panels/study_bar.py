"""What the evaluation and search panels share: which split is studied, on which scale, and how far along that is."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from ..state.session import Session
from ..widgets.controls import offer, outlined
from ..widgets.layouts import row


class StudyBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._analysis = session.analysis
        self.split = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.split.setToolTip("Which part of the treebank to study")
        self.by_polarity = outlined(QCheckBox("By polarity"))
        self.by_polarity.setToolTip("The model and the data have different classes. Compare only their polarity")
        self.setLayout(row(self.split, self.by_polarity))
        self.split.activated.connect(self._choose)
        self.by_polarity.clicked.connect(self._choose)
        self._analysis.changed.connect(self._show)
        self._show()

    @property
    def hindrance(self) -> str:
        """Why there is no study yet."""
        study = self._analysis.scores if self._analysis.of_sequences else self._analysis.study
        if study.problem and self._analysis.scales_differ and not self._analysis.by_polarity:
            return "The model and the data have different classes. Tick “By polarity” to compare them by that alone."
        return study.problem or f"Reading the sentences, {study.share:.0%}… Closing this panel stops it."

    def _choose(self) -> None:
        self._analysis.choose(self.split.currentData() or "", self.by_polarity.isChecked())

    def _show(self) -> None:
        splits = self._session.sentences.corpus.splits
        offer(self.split, {"": "all splits", **{name: name for name in splits}}, self._analysis.split)
        self.split.setVisible(bool(splits))
        self.by_polarity.setChecked(self._analysis.by_polarity)
        self.by_polarity.setVisible(self._analysis.scales_differ)
