"""At launch, offers to go on with what was left: a run, or a file that was being labelled."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings

from ...engine.readers.places import lasting_name
from ...engine.training.claims import interrupted_runs
from ..state.notices import Notice
from ..state.session import Session


class Offers:
    def __init__(self, session: Session, preferences: QSettings) -> None:
        self._session = session
        self._preferences = preferences
        session.labelling.labelled.connect(self._note_labelling)

    def make(self) -> None:
        session = self._session
        preferences = self._preferences
        for run in interrupted_runs()[:1]:
            if preferences.value("declined") != run.path.name:
                text = f"A run on {Path(run.source).name} was left at step {run.step:,} of {run.steps:,}."
                decline = partial(preferences.setValue, "declined", run.path.name)
                session.notices.post("resume", Notice(text, "Resume", partial(session.resume, run), dismissed=decline))
        data = str(preferences.value("labelling", ""))
        if data and data != lasting_name(session.opener.data):
            text = f"You were labelling {Path(data).name}."
            forget = partial(preferences.remove, "labelling")
            session.notices.post("go on", Notice(text, "Go on", partial(self._go_on, data), dismissed=forget))

    def _go_on(self, data: str) -> None:
        self._session.notices.withdraw("go on")
        self._session.open_treebank(data, then=partial(self._session.labelling.turn, True, with_queue=True))

    def _note_labelling(self) -> None:
        self._preferences.setValue("labelling", lasting_name(self._session.labelling.book.original.source))
