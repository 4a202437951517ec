"""Whatever a message tells the user to give must work."""

import io
import shlex
from argparse import ArgumentParser

import pytest
import xlsxwriter

from sentree.app.cli.reading_options import add_reading_options
from sentree.engine import InputError, read_treebank
from sentree.engine.errors import Message, Option, options_in, worded
from sentree.engine.readers.options import ReadOptions
from sentree.engine.readers.survey import survey


def labelled(*labels, column="label"):
    return f"text;{column}\n" + "".join(f"Some words.;{label}\n" for label in labels)


def two_sheets():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, label in (("May reviews", 0), ("June", 4)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["text", "label"])
            sheet.write_row(1, 0, ["So good.", label])
            sheet.write_row(2, 0, ["So so.", 3])
    return content.getvalue()


def typed(option):
    """As the commands understand the option, when it is typed just as the message spells it."""
    parser = ArgumentParser()
    add_reading_options(parser)
    return {option.name: getattr(parser.parse_args(shlex.split(str(option))), option.name)}


# Each file has the labels that its remedies lead to, in the message's order. `chosen` fills in those with no value.
@pytest.mark.parametrize(
    ("name", "content", "chosen", "results"),
    [
        ("a.csv", labelled(1, 3, 5), {}, [[0, 2, 4]]),
        ("a.csv", labelled(1, 2, 3, 4), {}, [[0, 1, 2, 3], [0, 1, 2, 3], [1, 2, 3, 4]]),
        ("a.csv", labelled(1, 4, column="score"), {}, [[0, 3], [0, 3], [1, 4]]),
        ("a.csv", labelled(1, 6, 7), {}, [[0, 5, 6], [1, 6, 7]]),
        ("a.txt", "__label__1 So bad.\n__label__2 So good.\n", {}, [[0, 1], [0, 1], [1, 2]]),
        ("a.csv", labelled(-1, 1), {}, [[0, 1], [-1, 1]]),
        ("a.csv", labelled(-1, 0, 1, 2), {}, [[0, 1, 2, 3], [-1, 0, 1, 2]]),
        ("a.csv", labelled(-2, 0, 1), {}, [[0, 2, 3]]),
        ("a.csv", labelled(1, 1), {"classes": "2"}, [[1, 1]]),
        ("a.csv", labelled("spam", "ham"), {"labels": "spam,ham"}, [[0, 1], [-1, -1]]),
        ("a.csv", labelled(2.5, 3.5), {"labels": "2.5,3.5"}, [[0, 1], [-1, -1]]),
        ("a.csv", labelled(0, 4, 4, 7), {"classes": "8"}, [[0, 4, 4, 7], [0, 4, 4]]),
        ("a.csv", labelled("neg", "pos", "meh"), {"labels": "neg,meh,pos"}, [[0, 2, 1], [0, 1]]),
        ("a.csv", "review,comment\nA b c.,D e f.\n", {}, [[-1], [-1]]),
        ("a.csv", "text,Text\nA b c.,D e f.\n", {}, [[-1], [-1]]),
        ("a.csv", "text,rating,sentiment\nA b.,1,0\nC d.,5,1\n", {}, [[0, 4], [0, 1]]),
        ("a.csv", "7\n8\n", {"text_column": "1"}, [[-1, -1]]),
        ("a.txt", "0 a b\n4 c d\n" * 3 + "So good\n", {}, [[-1] * 7, [0, 4] * 3]),
        ("a.txt", "(3 (2 a) (7 b))\n(1 c)\n", {"classes": "8"}, [[3, 1], [1]]),
        ("a.txt", "Отличный фильм\n".encode("cp1251"), {"encoding": "cp1251"}, [[-1]]),
        ("a.txt", "So good.\n".encode("utf-16-le"), {}, [[-1]]),
        ("a.xlsx", two_sheets(), {}, [[0, 3], [4, 3]]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_each_option_that_a_refusal_names_settles_it(saved, name, content, chosen, results):
    path = saved(content, name)
    with pytest.raises(InputError) as raised:
        read_treebank(path)
    found = []
    for option in options_in(raised.value.text):
        trees = read_treebank(path, **typed(option._replace(value=option.value or chosen.get(option.name, ""))))
        found.append(trees.labels[trees.roots].tolist())
    assert found == results


def test_a_row_that_may_be_a_header_is_data_until_the_user_says(saved):
    path = saved("Wer,Meinung\nAnn,Es war toll.\nBob,Es war schlecht.\n")
    found = survey(path, ReadOptions())
    option = options_in(found.facts[1])[0]
    assert (len(found), len(survey(path, ReadOptions(**typed(option))))) == (3, 2)
    assert len(read_treebank(saved("Feedback,Dee\nLoved it.,Eve\nSo dull.,Al\n"), header="none")) == 3


def test_options_make_a_table_of_what_would_be_text(saved):
    path = saved("Sales doubled .@positive\nThe mill closed .@negative\n", "a.txt")
    assert survey(path, ReadOptions(separator="@")).root_labels == [1, 0]
    path = saved("spam Buy it now\nham See you soon\n", "a.txt")
    assert survey(path, ReadOptions(labels="spam,ham")).root_labels == [0, 1]
    path = saved("who;said\nAnn;So good.\n", "a.txt")
    assert read_treebank(path, text_column="said").texts() == ["So good ."]


def test_a_piece_of_the_original_layout_points_to_its_folder(saved, tmp_path):
    with pytest.raises(InputError, match="open the folder"):
        read_treebank(saved("so|good\n", "SOStr.txt"))
    saved("3|3|0\n", "STree.txt")
    saved("so|0\ngood|1\nso good|2\n", "dictionary.txt")
    saved("0|0.5\n1|0.7\n2|0.9\n", "sentiment_labels.txt")
    assert read_treebank(tmp_path).texts() == ["so good"]


def test_the_train_split_is_the_one_named_like_the_others(saved, tmp_path):
    for name in ("train-binary", "extra-train-binary"):
        saved(f"(1 {name})", f"{name}.txt")
    with pytest.raises(InputError, match="open one of them"):
        read_treebank(tmp_path)
    saved("(0 dev)", "dev-binary.txt")
    assert read_treebank(tmp_path, "train").texts() == ["train-binary"]


def test_each_interface_words_options_for_itself():
    message = Message("'--labels' is odd; ", Message("give ", Option("label_column", "none")))
    assert str(InputError(message)) == "'--labels' is odd; give --label-column none"
    assert worded(InputError(message).text, lambda option: option.name) == "'--labels' is odd; give label_column"
