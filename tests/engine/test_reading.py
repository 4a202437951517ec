import csv
import io
import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sentree.engine import InputError, format_tree, make_plan, read_treebank
from sentree.engine.readers.files import File
from sentree.engine.readers.options import ReadOptions
from sentree.engine.readers.survey import survey_files

CLEAN = 'text,label\n"Dull, flat soup.",0\nThe lamp glows.,4\nIt is a box.,\n'
READ = (["Dull , flat soup .", "The lamp glows .", "It is a box ."], [0, 4, -1])
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


@pytest.fixture
def read(tmp_path):
    def read(text, name="data.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        return read_treebank(tmp_path / name, **options)

    return read


def roots(trees):
    return trees.labels[trees.roots].tolist()


def labelled(*labels, column="label"):
    return f"text;{column}\n" + "".join(f"Some words.;{label}\n" for label in labels)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CLEAN),
        ("a.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", "Reviews, autumn\n\n,\n" + CLEAN.replace("\n", "\n\n,\n")),
        ("a.csv", "sep=;\nLABEL;Text\n0;Dull, flat soup.\n4;The lamp glows.\n;It is a box."),
        ("a.csv", "Id;Kommentar;Wert\n1;Dull, flat soup.;VERY_NEGATIVE\n2;The lamp glows.;very pos\n3;It is a box.;\n"),
        ("a.csv", 'text, label\n"Dull, flat soup.", 0.0\nThe lamp glows., 4.0\nIt is a box., NaN\n'),
        ("a.csv", "Review;Score\nDull, flat soup.;0,2\nThe lamp glows.;0,81\nIt is a box.\n"),
        ("a.csv", "Review Text|Star rating\nDull, flat soup.|1\nThe lamp glows.|5\nIt is a box.|\n"),
        ("a.txt", CLEAN),
        ("a.txt", "Dull, flat soup.\t0\nThe lamp glows.\t4\nIt is a box.\t-1\n"),
        ("a.tsv", 'sentence\tlabel\n"Dull, flat\nsoup."\t0\nThe lamp glows.\t4\nIt is a box.\t\n'),
        ("a.json", "\n".join(json.dumps({"Text": t, "label": n}) for t, n in zip(READ[0], (0, 4, None), strict=True))),
        ("a.out", "Dull, flat soup.\n  Very negative\nThe lamp glows.\n  Very positive\nIt is a box.\n"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, name, text):
    trees = read(text, name)
    assert (trees.texts(), roots(trees), trees.classes) == (*READ, 5)


@pytest.mark.parametrize(
    ("text", "options", "labels", "classes"),
    [
        (labelled(1, 0, 1), {}, [1, 0, 1], 2),
        (labelled(2, 0, 1), {}, [2, 0, 1], 3),
        (labelled("Positive", "neg"), {}, [1, 0], 2),
        (labelled("positive", "neutral"), {}, [2, 1], 3),
        (labelled("positive", "negative"), {"classes": 5}, [3, 1], 5),
        (labelled("somewhat positive", "positive"), {}, [3, 4], 5),
        (labelled(0, 0.2, 0.4, 0.41, 0.6, 1), {}, [0, 0, 1, 2, 2, 4], 5),
        (labelled(0.5, 0.51), {"classes": 2}, [0, 1], 2),
        (labelled(10, 7, 0, 8), {}, [10, 7, 0, 8], 11),
        (labelled(-1, 0, 1), {"labels": "-1,0,1"}, [0, 1, 2], 3),
        (labelled(-1, 0, 1), {"classes": 2}, [-1, 0, 1], 2),
        (labelled("Meh", "wow"), {"labels": "ugh, meh, WOW"}, [1, 2], 3),
        (labelled(3, 1, column="votes"), {}, [-1, -1], 5),
        (labelled(3, 0, column="votes"), {"label_column": "Votes"}, [3, 0], 5),
        (labelled(3, 1, 4), {}, [3, 1, 4], 5),
        (labelled(1, 4, column="stars"), {}, [0, 3], 5),
        (labelled(1, 3, 7, 8, 10, column="rating"), {}, [0, 2, 6, 7, 9], 10),
    ],
)
def test_scales(read, text, options, labels, classes):
    trees = read(text, **options)
    assert (roots(trees), trees.classes) == (labels, classes)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", labelled(1, 3, 5), "if they are stars, give --labels 1,2,3,4,5"),
        ("a.csv", labelled(-1, 0, 1), "-1 could mean negative, or no label"),
        ("a.csv", labelled(1, 1), "number of classes is unclear"),
        ("a.csv", labelled("spam", "ham"), "'spam', 'ham' are of no known scale"),
        ("a.csv", labelled(2.5, 3.5, 4.5), "neither whole numbers nor scores"),
        ("a.csv", "review,comment\nA b c.,D e f.\n", "text could be in any of 'review', 'comment'"),
        ("a.csv", "text,rating,sentiment\nA b.,1,0\n", "labels could be in any of 'rating', 'sentiment'"),
        ("a.json", '[\n{"text": "A b."},\n{"text" 1}]', "line 3: not JSON"),
        ("a.xlsx", "PK", "cannot be read as a workbook"),
        ("a.parquet", "PAR1", "cannot be read as Parquet"),
        ("a.csv.gz", "text", "cannot be read as gzip"),
        ("a.ods", "PK", "save it as xlsx or CSV"),
        ("a.tar.gz", "text", "unpack it"),
        ("a.out", "A b.\n(0 (1 A) (2 b))\n  0:  0.1  0.2\n  1:  0.3  0.1\n", "line 2: .*node indices"),
        ("a.txt", "(positive (neutral a) (positive b))\n", "'positive' is not a label"),
    ],
)
def test_what_is_ambiguous_or_unsupported_is_named(read, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, name)


@pytest.mark.parametrize(
    ("name", "lines", "bad"),
    [
        ("a.csv", ["text,label", "One.,3", "Two, too.,1", '"Open,1', "Three.,9", "Four.,0"], [3, 4, 5]),
        ("a.jsonl", ['{"text": "One."}', '{"text": ', "[1]", '{"text": "\\ud83d"}', '{"text": "Four."}'], [2, 3, 4]),
        (
            "a.txt",
            ["(3 (2 One) (2 .))", "(2 (2 a) (2 b)", "(2 (2 c) (2 d)))", "(7 e)", "(0 (2 Four) (2 .))"],
            [2, 3, 4],
        ),
        ("a.txt", ["One.", "word " * 10_001, "Four."], [2]),
    ],
)
def test_every_bad_line_is_listed_and_the_good_ones_may_be_kept(read, name, lines, bad):
    with pytest.raises(InputError, match="go on with the 2 good ones") as raised:
        read("\n".join(lines), name)
    assert [problem.line for problem in raised.value.problems] == bad
    assert read("\n".join(lines), name, skip_bad=True).texts() == ["One .", "Four ."]


def test_it_says_what_it_understood(read, caplog):
    trees = read("sentence\tlabel\n\" so dull \t0\n \t1\nnull\t1\nis n't -LRB- bad\t1\n", "glue.tsv")
    assert trees.texts() == ['" so dull', "null", "is n't ( bad"]
    for told in ("separated by tabs", "2 classes", "no text: glue.tsv, line 3", "1 negative, 2 positive", "was parsed"):
        assert told in caplog.text


def test_tables_of_trees_and_of_splits(read):
    trees = read("split,tree\ntest,(3 (1 not) (1 bad))\ntrain,(1 (2 a) (2 b) (1 c))\nTest,(4 wow)\n")
    assert (roots(trees), roots(trees.split("test")), trees[0].labels) == ([3, 1, 4], [3, 4], (1, 1, 3))
    assert read("(Spoilers (mild)) It is fine.\nSo, so.\n", "one.csv", separator="|").texts()[1] == "So , so ."


@pytest.mark.parametrize(
    "text",
    [
        "Bad (so :(\n(1 (1 Bad) (2 :-LRB-))\n  Negative\nWow\n(4 Wow)\n  Very positive\n",
        "Bad (so :(\n(1 (1 Bad) (2 :-LRB-))\nWow\n(4 Wow)\n",
        "Sentence #1 (2 tokens):\nBad :(\n(ROOT|sentiment=1|prob=0.5 (JJ|sentiment=1|prob=0.9 Bad)\n"
        "  (X|sentiment=2|prob=1.0 :-LRB-))\n\nSentence #2 (1 tokens):\nWow\n(ROOT|sentiment=4|prob=0.7 Wow)\n",
    ],
)
def test_corenlps_printed_trees(read, text):
    assert list(map(format_tree, read(text, "a.out"))) == ["(1 (1 Bad) (2 :-LRB-))", "(4 Wow)"]


def test_the_original_layout(tmp_path):
    files = {
        "SOStr.txt": "so|1\\/2|good\nbad\n\n",
        "STree.txt": "4|5|5|0|4\n0\n\n",
        "dictionary.txt": "so|0\n1\\/2|1\ngood|2\n1\\/2 good|3\nso 1\\/2 good|4\nbad|5\n",
        "sentiment_labels.txt": "phrase ids|sentiment values\n0|0.5\n1|0.6\n2|0.8\n3|0.4\n4|1\n5|0\n",
        "datasetSplit.txt": "sentence_index,splitset_label\n1,2\n2,3\n",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"bank/{name}", text)
            (tmp_path / name).write_text(text)
    for place in (tmp_path, tmp_path / "all.zip"):
        trees = read_treebank(place)
        assert list(map(format_tree, trees)) == ["(4 (2 so) (1 (2 1\\/2) (3 good)))", "(0 bad)"]
        assert {name: list(own) for name, own in trees.splits.items()} == {"test": [0], "dev": [1]}
    (tmp_path / "STree.txt").write_text("4|5|4|5|0\n0\n")  # its first phrase would skip a word
    with pytest.raises(InputError, match=r"STree\.txt, line 1: these are not the parents"):
        read_treebank(tmp_path)


def test_a_folder_of_tables_shares_one_scale_and_its_overlap_is_told(tmp_path):
    (tmp_path / "train.tsv").write_text("sentence\tlabel\nA fine film .\t1\nA dull film .\t0\n")
    (tmp_path / "dev.csv").write_text("label,text\n1,a FINE film.\n")
    (tmp_path / "test.tsv").write_text("index\tsentence\n0\tAnother one .\n")
    trees = read_treebank(tmp_path)
    assert (roots(trees), trees.classes) == ([1, 0, 1, -1], 2)
    assert make_plan(trees).notes == ("Train overlaps: it also has 1 of the 1 dev sentences.",)


def test_a_column_of_encoded_pictures_is_passed_over(read):
    picture = "iVBORw0KGgo" * 10_000
    trees = read(f"photo,remarks,label\n{picture},The lamp glows.,1\n{picture},It is a box.,0\n")
    assert (trees.texts(), roots(trees)) == (["The lamp glows .", "It is a box ."], [1, 0])


def test_reading_can_be_cancelled(read):
    def cancel(share):
        if share > 0.1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read("Some words.\n" * 50, "a.txt", progress=cancel)


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with setrlimit")
def test_input_past_the_limits_is_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(5_000_000_000)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("train.txt", "dev.txt", "test.txt"):
            archive.writestr(name, b" " * 70_000_000)
    (tmp_path / "deep.txt").write_text("(2 " * 10_000_000)
    (tmp_path / "long.csv").write_text("a\n" * 3_000_000)
    script = """if True:
        import resource, sys
        from sentree.engine import InputError, read_treebank
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 200_000_000,) * 2)
        for path in sys.argv[1:]:
            try:
                read_treebank(path)
            except InputError as error:
                print(error)"""
    names = ["big.txt", "bomb.zip", "deep.txt", "long.csv"]
    told = subprocess.run(
        [sys.executable, "-c", script, *names], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert [(line.split(":")[0].split(",")[0], "limit" in line) for line in told.stdout.splitlines()] == [
        (name, True) for name in names
    ]


@seeded
@given(
    st.lists(st.tuples(st.text('ab ,;|"\n\té', max_size=12), st.integers(0, 4)), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_whatever_a_spreadsheet_writes_is_read_back(rows, separator, quoting, titled):
    rows, text = [(f"x{words}y", label) for words, label in rows], io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([["My reviews", ""], []] * titled + [("text", "label"), *rows])
    found = survey_files([File("a.csv", text.getvalue().encode())], "a.csv", ReadOptions(classes=5))
    assert ([(record.text, record.label) for record in found.records], found.problems) == (rows, [])


@seeded
@given(
    st.lists(
        st.sampled_from(["text", "label", ",", "\t", '"', "\n", "1", "0.5", "a b", "{", "}", ":", "(2 a)", "  Neutral"])
    ),
    st.sampled_from(["a.csv", "a.tsv", "a.jsonl", "a.txt"]),
)
def test_any_text_is_surveyed_or_refused(pieces, name):
    try:
        found = survey_files([File(name, "".join(pieces).encode())], name, ReadOptions())
    except InputError as error:
        assert name in str(error)  # noqa: PT017
    else:
        assert all(-1 <= label < found.classes for label in found.root_labels)
