"""The SQLite database that holds every label a user has made. Each change is a transaction of its own."""

import errno
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..storage import home_folder

FORMAT_VERSION = 1
ADDED = -1  # the occurrence of a sentence that is not in the file
_WAIT_SECONDS = 2  # for another window that is writing

_SCHEMA = (
    """CREATE TABLE sources (
        source TEXT, classes INTEGER, fingerprint TEXT, collection INTEGER, PRIMARY KEY (source, classes))""",
    """CREATE TABLE labels (
        collection INTEGER, sentence TEXT, occurrence INTEGER, tree TEXT,
        PRIMARY KEY (collection, sentence, occurrence))""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Key(NamedTuple):
    """A sentence is known by its words, so labels stay with it when rows are added or sorted."""

    sentence: str
    occurrence: int  # among those with the same words


def store_path() -> Path:
    return home_folder() / "labels.sqlite"


class LabelStore:
    """One file's labels on one scale. The file is known by its path or, once moved or copied, by its sentences."""

    def __init__(self, source: str, classes: int, fingerprint: str) -> None:
        self._path = store_path()
        self._identity = {"source": source, "classes": classes, "fingerprint": fingerprint}

    def read(self) -> dict[Key, str]:
        if not self._path.exists():
            return {}
        with self._transaction("BEGIN") as database:
            if not self._version(database):
                return {}
            query = "SELECT sentence, occurrence, tree FROM labels WHERE collection = ? ORDER BY rowid"
            return {Key(*key): tree for *key, tree in database.execute(query, (self._collection(database),))}

    def change(self, key: Key, update: Callable[[str | None], str | None]) -> None:
        """`update` is given what is stored at this moment, which another window may have written. None is no tree."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction("BEGIN IMMEDIATE") as database:
            for statement in () if self._version(database) else _SCHEMA:
                database.execute(statement)
            row = {**self._identity, **key._asdict(), "collection": self._collection(database)}
            database.execute("REPLACE INTO sources VALUES (:source, :classes, :fingerprint, :collection)", row)
            where = "FROM labels WHERE (collection, sentence, occurrence) = (:collection, :sentence, :occurrence)"
            [stored] = database.execute(f"SELECT tree {where}", row).fetchone() or [None]
            if (tree := update(stored)) is None:
                database.execute(f"DELETE {where}", row)
            else:
                values = "VALUES (:collection, :sentence, :occurrence, :tree) ON CONFLICT DO UPDATE SET tree = :tree"
                database.execute(f"INSERT INTO labels {values}", {**row, "tree": tree})

    def _collection(self, database: sqlite3.Connection) -> int:
        query = """SELECT coalesce(
            (SELECT collection FROM sources WHERE source = :source AND classes = :classes),
            (SELECT max(collection) FROM sources WHERE fingerprint = :fingerprint AND classes = :classes),
            (SELECT max(collection) + 1 FROM sources), 1)"""
        return int(database.execute(query, self._identity).fetchone()[0])

    def _version(self, database: sqlite3.Connection) -> int:
        [version] = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise InputError(f"{self._path}: written by a newer Sentree (format {version}); upgrade to open it")
        return int(version)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with (
                closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS, isolation_level=None)) as database,
                database,
            ):
                database.execute(begin)
                yield database
        except sqlite3.Error as error:
            raise OSError(errno.EIO, str(error), str(self._path)) from error
