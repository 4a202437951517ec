import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from sentree.engine import InputError, Treebank, edits, evaluate, load_model, parse_text, read_treebank, train
from sentree.engine.labelling.book import LabelBook
from sentree.engine.labelling.store import store_path

LINES = ["(-1 (-1 a) (-1 (-1 b) (-1 c)))", "(2 same)", "(2 same)"]


@pytest.fixture
def open_book(tmp_path):
    def open_book(lines=LINES, name="trees.txt", **options):
        (tmp_path / name).write_text("\n".join(lines))
        book = LabelBook(read_treebank(tmp_path / name, **options), str(tmp_path / name))
        book.load()
        return book

    return open_book


def label(book, place, labels):
    book.put(place, edits.with_labels(book.trees[place], labels))
    book.save()


def test_labels_follow_their_sentences_through_changes_to_the_file(open_book):
    book = open_book()
    book.put(0, edits.with_labels(edits.rebracket(book.trees[0], 0, 2), {(0, 2): 4}))
    label(book, 2, {(0, 1): 0})
    expected = list(book.trees)
    assert list(open_book().trees) == list(open_book(name="copy.txt").trees) == expected
    assert open_book(classes=7).mine == open_book(["(2 other)"], "other.txt").mine == {}
    assert list(open_book(["(1 new)", *LINES[1:], LINES[0]]).trees)[1:] == [*expected[1:], expected[0]]
    assert (len(open_book(LINES[1:]).unplaced), list(open_book().trees)) == (1, expected)


def test_two_windows_keep_each_others_labels(open_book):
    first, second = open_book(), open_book()
    label(first, 0, {(0, 1): 1})
    label(second, 0, {(0, 3): 3})
    label(first, 1, {(0, 1): 4})
    assert [edits.labels_by_span(tree) for tree in open_book().labelled()] == [{(0, 1): 1, (0, 3): 3}, {(0, 1): 4}]


def test_a_label_that_could_not_be_saved_goes_with_the_next(open_book):
    store_path().mkdir(parents=True)
    book = open_book()
    with pytest.raises(OSError, match=r"labels\.sqlite"):
        label(book, 0, {(0, 3): 3})
    assert (book.saved, book.trees[0].labels[-1]) == (False, 3)
    store_path().rmdir()
    label(book, 1, {(0, 1): 4})
    assert (book.saved, sorted(open_book().mine)) == (True, [0, 1])


def test_a_newer_store_is_left_alone(open_book):
    label(open_book(), 0, {(0, 3): 3})
    with closing(sqlite3.connect(store_path())) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match="newer Sentree"):
        open_book()


@pytest.mark.parametrize("name", ["rntn", "treelstm", "lstm"])
def test_fine_tuning_learns_corrections_and_keeps_the_rest(name, sample):
    start, text = load_model(name), "This gizmo is sick! The battery zonked out. Shipping was blazing."
    trees = [replace(one, labels=(*one.labels[:-1], n)) for one, n in zip(parse_text(text), (4, 0, 4), strict=True)]
    tuned = train(trees, start=start)
    assert (evaluate(start, trees).root.correct, evaluate(tuned, trees).root.correct) == (0, 3)
    assert "zonked" in tuned.vocabulary
    assert evaluate(tuned, sample).all.percent > evaluate(start, sample).all.percent - 4


def test_fine_tuning_onto_another_scale_needs_a_mapping(sample):
    binary = replace(sample, labels=np.array([0, 0, -1, 1, 1], np.int32)[sample.labels], classes=2)
    with pytest.raises(InputError, match="--map polarity"):
        train(binary, start="rntn")
    tuned = train(Treebank.of(binary[:20], 2), start="rntn", mapping="polarity")
    assert evaluate(tuned, binary[20:]).root.percent > evaluate(load_model(), binary[20:], "polarity").root.percent - 5
