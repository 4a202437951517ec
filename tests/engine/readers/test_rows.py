import csv
import io
import tracemalloc

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from sentree.engine import InputError, load_model, parse_text, read_treebank
from sentree.engine.readers import streaming
from sentree.engine.readers.importing import import_survey
from sentree.engine.readers.options import ReadOptions
from sentree.engine.readers.survey import survey
from sentree.engine.sheets import Sheet, write_table
from sentree.engine.tasks.sentiment import long_texts

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
AWKWARD = [
    "Fine.",
    "Dull, flat\nsoup.",
    'A "good" one',
    "",
    "  ",
    "\u200b",
    "feedback",
    "text",
    "(5 stars)",
    "3",
    "N/A",
]


@seeded
@given(
    st.lists(
        st.tuples(
            st.sampled_from(AWKWARD),
            st.sampled_from(["0", "4", "0", "4", "", "9", "label"]),
            st.sampled_from(["train", "test", "", "holdout"]),
            st.sampled_from([[], [], [], ["one too many"]]),
        ),
        max_size=8,
    ),
    st.sampled_from(",;\t"),
)
def test_rows_in_are_rows_used_and_rows_reported(saved, predict, monkeypatch, drawn, separator):
    monkeypatch.setattr(streaming, "_NODES_AT_ONCE", 8)
    drawn = [("It is good.", "0", "train", []), *drawn]
    rows = [[str(number), text, label, split, *extra] for number, (text, label, split, extra) in enumerate(drawn)]
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([["id", "text", "label", "split"], *rows])
    path = saved(content.getvalue())

    imported = import_survey(survey(path, ReadOptions(labels="0,1,2,3,4", skip_bad=True)))
    lines = [one.line for one in (*imported.records, *imported.left_out, *imported.skipped)]
    assert sorted(lines) == [row.line for row in imported.table.rows]
    assert len(lines) == len(rows)
    table = imported.own_table()
    assert [table.row_of(tree)[1] for tree in range(len(imported.trees))] == [one.text for one in imported.records]

    scored = predict(path, skip_bad=True)[1:]
    assert [row[0] for row in scored] == [row[0] for row in rows]
    assert [bool(row[4]) for row in scored] == [bool(text.strip(" \u200b")) and not extra for text, *_, extra in drawn]


@seeded
@given(st.lists(st.lists(st.sampled_from([*AWKWARD[3:], "id", "Ann", '"open', "So good."]), max_size=3), max_size=7))
def test_whatever_is_taken_for_the_header_every_line_is_accounted_for(saved, rows):
    found = survey(saved("".join(",".join(row) + "\n" for row in rows)), ReadOptions(), text_only=True)
    if found.table is None:
        assert found.question or found.problems
        return
    told = [one.line for one in (*found.records, *found.left_out, *found.problems)]
    assert len(told) == len(set(told))
    missing = [line for line, row in enumerate(rows, 1) if "".join(row).strip() and line not in told]
    if found.table.header:
        missing.pop()
    assert not missing or f"{', '.join(map(str, missing))}, above the header" in " ".join(found.facts)


@pytest.mark.parametrize(
    ("text", "header", "count"),
    [
        ("id,answer,kind\n1,It was fun.,praise\n2,More seats please.,feedback\n3,So dull.,other\n", "id", 3),
        ("It was fun.,Ann\nNo comment,Cy\nFeedback,Dee\nLoved it all.,Eve\n", "1", 4),
        ("It was fun.,Ann\n\nFeedback,Dee\n\nLoved it all.,Eve\n", "1", 3),
        ("Participant,How was your stay?\nAnn,It was fun.\nBob,It was dull.\n", "Participant", 2),
        ("When,How was your stay?\n2024-05-01,It was fun.\n2024-05-02,It was dull.\n", "When", 2),
        ("text,rating\nSo good.,5\nSo so.,2.5\nSo bad.,lots\n", "text", 3),
        ("text,split\nSo good.,test\nSo so.,\nSo bad.,holdout\n", "text", 3),
        ("1\t2.7\tSo very good.\n2\t-1.85\tSo very bad.\n", "1", 2),
        (",text\n0,So good.\n1,So bad.\n", "", 2),
    ],
)
def test_every_row_is_scored_under_its_own_header(saved, predict, text, header, count):
    columns, *rows = predict(saved(text))
    assert (columns[0], [row[-1] != "" for row in rows]) == (header, [True] * count)


def test_empty_cells_of_a_single_column_keep_their_places(saved, predict):
    rows = predict(saved('text\n\n(5 stars)\n\n(2 thumbs)\n""\n\n'))[1:]
    assert [(row[0], row[1] != "") for row in rows] == [
        ("", False),
        ("(5 stars)", True),
        ("", False),
        ("(2 thumbs)", True),
        ("", False),
    ]
    assert read_treebank(saved("text\n(5 stars)\n(2 thumbs)\n")).texts() == ["( 5 stars )", "( 2 thumbs )"]


def test_a_name_that_the_table_has_is_not_used_again(saved, predict):
    columns = predict(saved("text,Predicted,predicted_2\nSo good.,a,b\n"))[0]
    assert columns[:5] == ["text", "Predicted", "predicted_2", "predicted_3", "predicted_name"]


def test_a_split_of_a_table_and_a_folder_of_unlike_tables(saved, predict, tmp_path):
    path = saved("id,text,split\n1,Good.,train\n2,,test\n3,Bad.,test\n4,Odd.,\n")
    assert [row[0] for row in predict(path, split="test")] == ["id", "2", "3"]
    with pytest.raises(InputError, match="no dev split"):
        predict(path, split="dev")
    saved("text,votes\nGood.,4\nBad.,0\n", "train.csv")
    saved("id,text\n7,Odd.\n", "test.csv")
    assert [row[:3] for row in predict(tmp_path)[::3]] == [["text", "votes", "id"], ["Odd.", "", "7"]]
    assert len(read_treebank(tmp_path, label_column="votes").labelled_trees()) == 2


def test_plain_text_comes_back_as_it_was_written(saved, predict, tmp_path):
    path = saved("It isn't bad. Go!\n\n(5 stars)\n", "test.txt")
    assert [row[0] for row in predict(path)[1:]] == ["It isn't bad.", "Go!", "(5 stars)"]
    for data in (path, tmp_path):
        assert [row[0] for row in predict(data, whole_lines=True)[1:]] == ["It isn't bad. Go!", "(5 stars)"]


def test_sentences_that_the_user_added_get_rows_at_the_end(saved):
    imported = import_survey(survey(saved("id,text\n1,\n2,So good.\n"), ReadOptions()))
    trees = imported.trees.followed_by(read_treebank(saved("(3 new)", "more.txt")))
    sheet = imported.own_table(trees).with_columns({"mine": [4, 3]})
    assert sheet.rows == [["1", "", None], ["2", "So good.", 4], ["", "new", 3]]


@pytest.mark.parametrize("model", ["rntn", "treelstm", "lstm"])
def test_a_long_review_gets_a_score_from_every_model(saved, predict, model):
    reviews = ["it was so very dull " * 100, "The plot is dull and the jokes fall flat. " * 120]
    path = saved("\n".join(["text", *reviews]))
    scores = [row[1] for row in predict(path, model)[1:]]
    assert scores == [str(label) for label in load_model(model).predict_roots(reviews).argmax(axis=1)]
    nodes = predict(path, model, format="csv")
    assert (len(nodes) - 1, nodes[-1][5]) == (999 + 2399, scores[1])


def test_a_sentence_past_the_parsers_limit_is_parsed_by_clauses():
    [tree] = parse_text("the plot is dull and the jokes fall flat , " * 50)
    assert len(tree.tokens) == 500
    assert {(0, 60), (60, 120), (0, 120)} <= set(tree.spans)


def test_phrase_by_phrase_is_the_same_as_all_at_once(monkeypatch, sample):
    model = load_model("lstm")
    trees = sample[:20]
    at_once = model.predict(trees).probabilities
    monkeypatch.setattr(long_texts, "MOST_STEPS", 30)
    monkeypatch.setattr(long_texts, "_WORDS_AT_ONCE", 20)
    found = long_texts.of_any_length(trees, lambda some: model.predict(some).probabilities, model.predict_roots)
    np.testing.assert_allclose(found, at_once, atol=1e-5)


def test_a_written_table_keeps_text_as_text(tmp_path):
    texts = ["=1+1", "007", "1e5", "http://example.com", "12345678901234567", "<r>a & b</r>", "café"]
    sheet = Sheet("Scores", ["note", "stars", "p"], [[text, "4", 0.25] for text in texts])
    for _ in ("new", "replaced"):
        write_table(sheet, tmp_path / "a.xlsx")
        write_table(sheet, tmp_path / "a.csv")
    with CalamineWorkbook.from_path(tmp_path / "a.xlsx") as workbook:
        rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1:] == [[text, 4, 0.25] for text in texts]
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1:3] == ["'=1+1,4,0.25", "007,4,0.25"]


def test_a_written_table_replaces_no_input_and_no_other_kind(saved):
    sheet = Sheet("Scores", ["text"], [["Fine."]])
    with pytest.raises(InputError, match="holds trees"):
        write_table(sheet, saved("(3 (1 not) (1 bad))", "a.xlsx"))
    with pytest.raises(InputError, match="is an input"):
        write_table(sheet, saved("text\n"), inputs=[saved("text\n")])
    with pytest.raises(InputError, match="write it as CSV"):
        write_table(sheet._replace(rows=[["a" * 40_000]]), saved("", "b.xlsx"))


def test_memory_grows_in_step_with_the_rows(saved):
    peaks = []
    for count in (500, 500, 4000):
        path = saved("id,text,label\n" + "".join(f"{row},Review {row} is fine.,{row % 5}\n" for row in range(count)))
        tracemalloc.start()
        assert len(survey(path, ReadOptions())) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 10 * peaks[1]
