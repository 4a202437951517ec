"""Labels stay with their sentences, whatever happens to the file."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sentree.engine import Tree, Treebank, edits, read_treebank, train
from sentree.engine.labelling.book import LabelBook
from sentree.engine.labelling.store import store_path
from sentree.engine.labelling.unplaced import Reason, unplaced_sheet

ROWS = ["I don't like it.", "Great food!", "It broke.", "Fine, I guess.", "Never again."]


def write(path, rows, header="text"):
    lines = [f'"{row}"' if isinstance(row, str) else f'"{row[0]}",{row[1]}' for row in rows]
    path.write_text("\n".join([header, *lines]), encoding="utf-8")
    return path


def open_book(path, trees=None):
    book = LabelBook(trees or read_treebank(path), str(path))
    book.load()
    return book


def label(book, text, label, span=None):
    place = list(book.original.written).index(text)
    tree = book.trees[place]
    book.put(place, edits.with_labels(tree, {span or tree.spans[-1]: label}))
    book.save()


def roots(path):
    book = open_book(path)
    return {book.trees.written[place]: tree.labels[-1] for place, tree in book.mine.items()}


@pytest.fixture
def labelled(tmp_path):
    book = open_book(write(tmp_path / "a.csv", ROWS))
    label(book, "Great food!", 4)
    label(book, "It broke.", 0)
    return tmp_path / "a.csv"


MINE = {"Great food!": 4, "It broke.": 0}


@settings(max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["sort", "rename", "add a row", "reopen"]), max_size=6))
def test_labels_outlast_any_order_of_sorting_renaming_and_adding(tmp_path_factory, monkeypatch, steps):
    folder = tmp_path_factory.mktemp("files")
    monkeypatch.setenv("SENTREE_HOME", str(folder))
    rows = list(ROWS)
    path = write(folder / "a.csv", rows)
    label(open_book(path), "It broke.", 0)
    for number, step in enumerate(steps):
        if step == "rename":
            path = path.rename(folder / f"{number}.csv")
        elif step == "reopen":
            open_book(path)
        else:
            rows = rows[::-1] if step == "sort" else [f"Row {number} is new.", *rows]
            write(path, rows)
    assert roots(path) == {"It broke.": 0}


def test_a_copy_starts_with_the_labels_and_then_has_its_own(labelled, tmp_path):
    copy = shutil.copy(labelled, tmp_path / "copy.csv")
    label(open_book(copy), "Great food!", 2)
    assert (roots(labelled), roots(copy)) == (MINE, MINE | {"Great food!": 2})
    copy.unlink()
    assert roots(labelled) == MINE


def test_a_copy_that_is_moved_over_the_original_brings_its_labels(labelled, tmp_path):
    copy = shutil.copy(labelled, tmp_path / "copy.csv")
    label(open_book(copy), "Never again.", 1)
    copy.replace(labelled)
    assert roots(labelled) == MINE | {"Never again.": 1}


def test_a_renamed_file_keeps_its_labels_when_another_takes_its_name(labelled, tmp_path):
    old = labelled.rename(tmp_path / "old.csv")
    assert len(open_book(write(labelled, ["Quite new.", "Also new."])).unplaced) == 2
    assert roots(old) == MINE


def test_another_file_that_shares_a_sentence_gets_no_labels(labelled, tmp_path):
    assert roots(write(tmp_path / "other.csv", ["Great food!", "Quite new."])) == {}


def test_labels_on_another_scale_are_listed_and_can_be_carried_over(labelled):
    write(labelled, [(row, "positive" if row == "It broke." else "negative") for row in ROWS], "text,label")
    book = open_book(labelled)
    assert "2 sentences could not be placed: 2 labelled on another scale" in book.summary
    assert [row[:3] for row in unplaced_sheet(book.unplaced).rows] == [
        ["Great food!", "very positive", 5],
        ["It broke.", "very negative", 5],
    ]
    assert {place: tree.labels[-1] for place, tree in book.by_polarity().items()} == {1: 1, 2: 0}
    assert roots(write(labelled, ROWS)) == MINE


def test_a_root_corrected_in_the_file_shows_through_a_labelled_phrase(tmp_path):
    path = write(tmp_path / "a.csv", [("Great food!", 0), ("It broke.", 4)], "text,label")
    label(open_book(path), "Great food!", 3, span=(0, 1))
    write(path, [("Great food!", 4), ("It broke.", 4)], "text,label")
    assert edits.labels_by_span(open_book(path).trees[0]) == {(0, 1): 3, (0, 3): 4}


def test_a_cleared_label_stays_cleared(tmp_path):
    path = write(tmp_path / "a.csv", [("Great food!", 0), ("It broke.", 4)], "text,label")
    label(open_book(path), "Great food!", -1)
    assert roots(path) == {"Great food!": -1}


def test_labels_outlast_a_new_tokeniser_and_parser(labelled):
    book = open_book(labelled)
    label(book, "I don't like it.", 1)
    label(book, "I don't like it.", 3, span=(3, 4))
    label(book, "Fine, I guess.", 3, span=(0, 1))
    recut = replace(Treebank.of(Tree.from_spans(row.split(), ()) for row in ROWS), written=ROWS)
    again = open_book(labelled, recut)
    assert edits.labels_by_span(again.trees[0]) == {(2, 3): 3, (0, 4): 1}
    assert [tree.labels[-1] for tree in again.trees[1:3]] == [4, 0]
    assert [(one.key.text, one.reason) for one in again.unplaced] == [("Fine, I guess.", Reason.OTHER_TOKENS)]
    assert len(open_book(labelled).mine) == 4


def test_a_sentence_of_plain_text_keeps_its_label_when_its_neighbour_changes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text('He said "no." It isn’t good. Truly.', encoding="utf-8")
    book = open_book(path)
    assert book.original.written == ['He said "no."', "It isn’t good.", "Truly."]
    label(book, "It isn’t good.", 1)
    path.write_text("She left. It isn't good.", encoding="utf-8")
    assert roots(path) == {"It isn't good.": 1}


def test_one_damaged_row_hides_no_other(labelled):
    with closing(sqlite3.connect(store_path())) as database, database:
        database.execute("UPDATE labels SET tree = '(4 (oops' WHERE text = 'Great food!'")
    book = open_book(labelled)
    assert (list(book.mine), [one.reason for one in book.unplaced]) == ([2], [Reason.DAMAGED])
    label(book, "Great food!", 3)
    assert roots(labelled) == MINE | {"Great food!": 3}


def test_one_sentence_that_cannot_be_stored_holds_up_no_other(labelled):
    book = open_book(labelled)
    book.put(len(ROWS), Tree(("\ud83d",), (-1,), (3,)))
    with pytest.raises(UnicodeError):
        label(book, "Never again.", 1)
    assert (book.saved, roots(labelled)) == (False, MINE | {"Never again.": 1})


def test_labels_are_read_while_the_store_cannot_be_written(labelled, monkeypatch):
    monkeypatch.setattr("sentree.engine.labelling.store._WAIT_SECONDS", 0)
    with closing(sqlite3.connect(store_path(), isolation_level=None)) as other_window:
        other_window.execute("BEGIN IMMEDIATE")
        assert roots(labelled) == MINE


def test_python_lays_my_labels_over_the_data(labelled):
    assert [tree.labels[-1] for tree in read_treebank(labelled, my_labels=True)] == [-1, 4, 0, -1, -1]
    assert not read_treebank(labelled).has_labels
    tuned = train(labelled, start="rntn", my_labels=True)
    assert tuned.predict(list(MINE)).root_labels.tolist() == [4, 0]
