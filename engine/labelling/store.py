"""The SQLite database that holds every label a user has made."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..storage import home_folder
from .schema import bring_up_to_date
from .sources import Source, find_source

_WAIT_SECONDS = 2  # for another window that is writing


class Key(NamedTuple):
    """A sentence is known by its text as written, so labels outlast sorting, new rows and a new tokeniser."""

    classes: int
    text: str
    occurrence: int  # among the file's equal texts


class Stored(NamedTuple):
    """Two bracketed trees. Only where they differ is it the user's work."""

    tree: str
    base: str | None  # the file's tree at the time; None in labels from the first version


class FileLabels:
    """One file's labels, for the length of a transaction."""

    _WHERE = "WHERE (source, classes, text, occurrence) = (?, ?, ?, ?)"

    def __init__(self, database: sqlite3.Connection, source: int) -> None:
        self._database = database
        self._source = source

    def all(self) -> dict[Key, Stored]:
        query = "SELECT classes, text, occurrence, tree, base FROM labels WHERE source = ? ORDER BY rowid"
        return {Key(*key): Stored(tree, base) for *key, tree, base in self._database.execute(query, (self._source,))}

    def get(self, key: Key) -> Stored | None:
        row = self._database.execute(f"SELECT tree, base FROM labels {self._WHERE}", (self._source, *key)).fetchone()
        return Stored(*row) if row else None

    def put(self, key: Key, stored: Stored) -> None:
        query = """INSERT INTO labels (source, classes, text, occurrence, tree, base) VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET tree = excluded.tree, base = excluded.base"""
        self._database.execute(query, (self._source, *key, *stored))

    def delete(self, key: Key) -> None:
        self._database.execute(f"DELETE FROM labels {self._WHERE}", (self._source, *key))


def store_path() -> Path:
    return home_folder() / "labels.sqlite"


class LabelStore:
    """Whatever goes wrong in the database is raised as an `OSError`."""

    def __init__(self, source: Source) -> None:
        self._path = store_path()
        self._source = source
        self._number: int | None = None

    def read(self) -> dict[Key, Stored]:
        """Also notes that the file is here, so that it is not later taken for a copy of another."""
        try:
            with self.changing() as labels:
                return labels.all()
        except OSError:
            if not self._path.is_file():
                return {}
        # The disk may be full or read-only. Finding the file writes, so it is done on a copy in memory.
        with self._connection(self._path) as database, self._connection(":memory:") as copy:
            database.execute("BEGIN")
            database.execute("SELECT * FROM sqlite_schema").fetchall()  # gives up on a lock, as `backup` would not
            database.backup(copy)
            bring_up_to_date(copy, self._path)
            return FileLabels(copy, find_source(copy, self._source)).all()

    @contextmanager
    def changing(self) -> Iterator[FileLabels]:
        """One transaction, which no other window can come between."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._connection(self._path) as database, database:
            database.execute("BEGIN IMMEDIATE")
            bring_up_to_date(database, self._path)
            # Another window may have found the file at a new place meanwhile.
            still_there = database.execute("SELECT id FROM sources WHERE id = ?", (self._number,)).fetchone()
            number = still_there[0] if still_there else find_source(database, self._source)
            yield FileLabels(database, number)
        self._number = number

    @contextmanager
    def _connection(self, path: Path | str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
                database.execute("PRAGMA foreign_keys = ON")
                yield database
        except sqlite3.Error as error:
            raise OSError(errno.EIO, str(error), str(self._path)) from error
