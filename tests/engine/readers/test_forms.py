import gzip
import hashlib
import io
import json
import sys
import zipfile
from datetime import date

import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow.parquet import write_table

from sentree.engine import InputError, decoding, read_examples, read_treebank
from sentree.engine.readers import streaming
from sentree.engine.readers.forms import FORMS
from sentree.engine.readers.forms.form import Form
from sentree.engine.readers.options import ReadOptions
from sentree.engine.readers.remembered import recall, remember
from sentree.engine.readers.survey import survey
from sentree.engine.readers.tables import Grid, Row

ROWS = [("The café is dull.", 0), ("The lamp glows.", 4), ("It costs €3,50.", 2)]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
TSV = "text\tlabel\r\n" + "".join(f"{text}\t{label}\r\n" for text, label in ROWS)


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    return content.getvalue()


def parquet(records):
    content = io.BytesIO()
    write_table(pa.Table.from_pylist(records), content)
    return content.getvalue()


def surveyed(path, **options):
    found = survey(path, ReadOptions(**options))
    assert (found.question, found.problems) == ("", [])
    return [(record.text, record.label) for record in found.records]


SAME_ROWS = {
    **{f"{encoding}.txt": TSV.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")},
    "a.tsv.gz": gzip.compress(TSV.encode()),
    "a.xlsx": workbook(Empty=[], Reviews=[["Reviews"], [], ["Text", "Label"], *ROWS]),
    "a.parquet": parquet(RECORDS),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps({"data": RECORDS}, indent=2),
    "label-first.txt": "".join(f"{label} {text}\n" for text, label in ROWS),
    "from-one.txt": "".join(f"__label__{label + 1}\t{text}\n" for text, label in ROWS),
    "from-zero.txt": "".join(f"__label__{label} , {text}\n" for text, label in ROWS),
    "notes-above.csv": "Exported\t2024-05-01\n" + TSV,
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_every_form_gives_the_same_rows(saved, predict, name):
    path = saved(SAME_ROWS[name], name)
    assert surveyed(path) == ROWS
    assert [text in row for row, (text, _) in zip(predict(path)[1:], ROWS, strict=True)] == [True] * 3


def test_a_new_form_is_one_record_and_one_line(saved, monkeypatch, tmp_path):
    def read(file, options):
        return Grid([Row(number, line.split(" => ")) for number, line in enumerate(file.text.splitlines(), 1)])

    monkeypatch.setitem(FORMS, "arrows", Form("arrows", "lines with arrows", read, (".arrows",)))
    path = saved("".join(f"{text} => {label}\n" for text, label in ROWS), "train.arrows")
    assert surveyed(path) == surveyed(tmp_path) == surveyed(saved(path.read_bytes(), "a.txt"), form="arrows") == ROWS
    assert read_examples(path, "seq2seq").answers[1] == ("4",)


@pytest.mark.parametrize(
    "text", ["1 Buy the lamp\n2 Plug it in\n3 Read\n", "5 stars, well earned\n1 star from me\n", "3 cheers for it\n"]
)
def test_text_that_starts_with_numbers_is_still_text(saved, text):
    assert survey(saved(text, "a.txt"), ReadOptions()).form == "text"


def test_typed_cells_are_read_as_they_show(saved):
    row = [7, "Fine.", 0.25, date(2024, 5, 1), None]
    names = ["id", "text", "share", "day", "note"]
    for path in (
        saved(workbook(A=[names, row]), "a.xlsx"),
        saved(parquet([dict(zip(names, row, strict=True))]), "a.parquet"),
    ):
        assert survey(path, ReadOptions()).table.rows[0].cells == ["7", "Fine.", "0.25", "2024-05-01", ""]


def test_size_limits_apply_after_unpacking(saved, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 1_000_000)
    packed = gzip.compress(b"text\n" + b"So good.\n" * 200_000)
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("train.csv.gz", packed)
    for name, content in {
        "a.csv.gz": packed,
        "a.zip": archive.getvalue(),
        "a.xlsx": workbook(A=[[f"{number} {'a' * 30_000}"] for number in range(40)]),
        "a.parquet": parquet([{"text": "a" * 10_000}] * 200),
    }.items():
        assert len(content) < 100_000
        with pytest.raises(InputError, match="larger than the limit of 1 MB"):
            read_treebank(saved(content, name))


def test_a_stray_cell_in_a_workbooks_far_corner_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="row 1,048,576 and column XFD"):
        read_treebank(tmp_path / "a.xlsx")


def test_parquet_names_its_extra(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"pip install '\.\[parquet\]'"):
        read_treebank(saved(b"", "a.parquet"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_plain_text_streams_past_the_size_limit(saved, monkeypatch, encoding, name):
    monkeypatch.setattr(decoding, "MAX_BYTES", 500)
    monkeypatch.setattr(streaming, "_START_BYTES", 301)
    monkeypatch.setattr(streaming, "_LINES_AT_ONCE", 30)
    content = ("The café is fine.\r\n" * 70).encode(encoding)
    batches = streaming.stream(saved(gzip.compress(content) if name.endswith("gz") else content, name), ReadOptions())
    assert [batch.trees.texts() for batch in batches] == [["The café is fine ."] * count for count in (30, 30, 10)]


def test_an_option_that_means_nothing_for_a_form_is_named(saved, caplog):
    read_treebank(saved("(3 (1 not) (1 bad))", "a.txt"), text_column="note")
    assert "Not used for bracketed trees: --text-column" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "labels", "classes"),
    [
        ("a.csv", "text,score\nA.,1\nB.,2\nC.,3\nD.,4\n", [1, 2, 3, 4], 5),
        ("a.csv", "text,label\nA.,-1\nB.,0\nC.,1\nD.,2\n", [-1, 0, 1, 2], 3),
        ("a.csv", "text,rating\nA.,1\nB.,7\nC.,8\nD.,10\n", [1, 7, 8, 10], 11),
        ("a.txt", "3 a warm film\n0 a dull one\n", [-1, -1], 5),
    ],
)
def test_settings_of_version_1_keep_the_guesses_that_the_user_accepted(saved, home, name, text, labels, classes):
    data = str(saved(text, name))
    (home / "imports").mkdir(parents=True)
    stored = home / "imports" / f"{hashlib.sha256(data.encode()).hexdigest()[:32]}.json"
    stored.write_text(json.dumps({"version": 1, "options": {"encoding": "utf-8"}}))
    for _ in ("as it was stored", "stored again"):
        trees = read_treebank(data, my_labels=True)
        assert (trees.labels[trees.roots].tolist(), trees.classes) == (labels, classes)
        remember(data, recall(data))
