"""The tables of the label store, and bringing an earlier release's up to date."""

import json
import sqlite3
from pathlib import Path

from ..errors import InputError
from .sources import sample_of, text_hash

FORMAT_VERSION = 2
ADDED = -1  # the occurrence of a sentence that is not in the file

_TABLES = (
    "CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, inode TEXT)",
    "CREATE TABLE samples (source INTEGER REFERENCES sources ON DELETE CASCADE, sample TEXT, UNIQUE (source, sample))",
    """CREATE TABLE labels (
        source INTEGER REFERENCES sources ON DELETE CASCADE,
        classes INTEGER, text TEXT, occurrence INTEGER, tree TEXT, base TEXT,
        UNIQUE (source, classes, text, occurrence))""",
)


def bring_up_to_date(database: sqlite3.Connection, path: Path) -> None:
    """Within the caller's transaction, so that a failure leaves the old tables as they were."""
    [version] = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer Sentree (format {version}); upgrade to open it")
    if version == FORMAT_VERSION:
        return
    if version == 1:
        database.execute("ALTER TABLE sources RENAME TO old_sources")
        database.execute("ALTER TABLE labels RENAME TO old_labels")
    for statement in _TABLES:
        database.execute(statement)
    if version == 1:
        _move_from_version_1(database)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _move_from_version_1(database: sqlite3.Connection) -> None:
    """It knew sentences by their tokens. Each is keyed by its written text when its file is next opened."""
    for name, classes, fingerprint, collection in database.execute("SELECT * FROM old_sources").fetchall():
        database.execute("INSERT OR IGNORE INTO sources (name) VALUES (?)", (name,))
        [number] = database.execute("SELECT id FROM sources WHERE name = ?", (name,)).fetchone()
        query = "SELECT sentence, occurrence, tree FROM old_labels WHERE collection = ? ORDER BY rowid"
        rows = database.execute(query, (collection,)).fetchall()
        database.executemany(
            "INSERT INTO labels VALUES (?, ?, ?, ?, ?, NULL)", [(number, classes, *row) for row in rows]
        )
        labelled = sample_of(text_hash(str(sentence)) for sentence, occurrence, _ in rows if occurrence != ADDED)
        for sample in (labelled, json.dumps([fingerprint])):
            database.execute("INSERT OR IGNORE INTO samples VALUES (?, ?)", (number, sample))
    database.execute("DROP TABLE old_sources")
    database.execute("DROP TABLE old_labels")
