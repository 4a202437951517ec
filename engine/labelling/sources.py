"""Knows a file again after it is moved, copied, sorted or added to, and so which labels are its own."""

import hashlib
import heapq
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from ..text.written import skeleton

_SAMPLE_SIZE = 64


def text_hash(text: str) -> str:
    encoded = skeleton(text).encode(errors="surrogatepass")
    return f"{zlib.crc32(encoded):08x}{len(encoded):x}"


def sample_of(hashes: Iterable[str]) -> str:
    """The lowest hashes are a fair sample of the texts, and the same in whatever order those stand."""
    return json.dumps(heapq.nsmallest(_SAMPLE_SIZE, set(hashes)))


class Source:
    def __init__(self, name: str, written: Sequence[str], tokenised: Sequence[str]) -> None:
        """`name` is an absolute path, or a name such as `sample`."""
        self.name = os.fsencode(name).decode(errors="backslashreplace")
        self.inode = _inode(name)
        self._written = written
        self._tokenised = tokenised

    @cached_property
    def hashes(self) -> set[str]:
        return set(map(text_hash, self._written))

    def resembles(self, sample: str) -> bool:
        """Whether this file has most of the texts that another one had."""
        try:
            hashes = json.loads(sample)
            return 2 * len(self.hashes.intersection(hashes)) > len(hashes) or hashes == [self._fingerprint]
        except (ValueError, TypeError):
            return False  # one damaged row must not hide the other files' labels

    @cached_property
    def _fingerprint(self) -> str:
        """What the first version of the store knew a file by."""
        return hashlib.sha256("\n".join(self._tokenised).encode(errors="surrogatepass")).hexdigest()


def find_source(database: sqlite3.Connection, source: Source) -> int:
    """The file's number. One that has moved here brings its labels, and a new copy gets copies of them."""
    known = database.execute("SELECT id FROM sources WHERE name = ?", (source.name,)).fetchone()
    [number] = (
        known or database.execute("INSERT INTO sources (name) VALUES (?) RETURNING id", (source.name,)).fetchone()
    )
    relatives = _relatives(database, source, number)
    gone = [(other, inode) for other, name, inode in relatives if _is_gone(name)]
    # A file that is known already takes over only what was moved onto it, never the labels of a deleted copy.
    moved_here = [other for other, inode in gone if source.inode and inode == source.inode]
    if not known and not moved_here:
        moved_here = [other for other, _ in gone[:1]]
    if moved_here:
        _copy_labels(database, moved_here[0], number)
        database.execute("DELETE FROM sources WHERE id = ?", (moved_here[0],))
    elif relatives and not known:
        _copy_labels(database, relatives[0][0], number)
    database.execute("UPDATE sources SET inode = ? WHERE id = ?", (source.inode, number))
    database.execute("INSERT OR IGNORE INTO samples VALUES (?, ?)", (number, sample_of(source.hashes)))
    return int(number)


def _relatives(database: sqlite3.Connection, source: Source, number: int) -> list[tuple[int, str, str]]:
    """The labelled files that it resembles: first one with its inode, and then the most recently labelled."""
    query = """
        SELECT id, name, inode, sample FROM sources JOIN samples ON samples.source = id
        JOIN (SELECT source, max(rowid) AS latest FROM labels GROUP BY source) AS used ON used.source = id
        WHERE id != ? ORDER BY inode IS ? DESC, latest DESC"""
    rows = database.execute(query, (number, source.inode))
    return [(other, name, inode) for other, name, inode, sample in rows if source.resembles(sample)]


def _copy_labels(database: sqlite3.Connection, old: int, new: int) -> None:
    columns = "classes, text, occurrence, tree, base"
    query = f"REPLACE INTO labels (source, {columns}) SELECT ?, {columns} FROM labels WHERE source = ? ORDER BY rowid"
    database.execute(query, (new, old))


def _is_gone(name: str) -> bool:
    return Path(name).is_absolute() and not os.path.exists(name)  # noqa: PTH110


def _inode(name: str) -> str:
    """As text, since on Windows it may not fit SQLite's integers."""
    try:
        return str(Path(name).stat().st_ino) if Path(name).is_absolute() else ""
    except OSError:
        return ""
