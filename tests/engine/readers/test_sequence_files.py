import pytest

from sentree.engine import InputError, read_examples


@pytest.fixture
def read(tmp_path):
    def read(text, task, level=None, name="data.txt", **options):
        (tmp_path / name).write_bytes(text.encode())
        found = read_examples(tmp_path / name, task, level, **options)
        return [(found.inputs[i], found.answers and found.answers[i]) for i in range(len(found))]

    return read


TAGGED = [(("Ann", "#"), ("B-PER", "O")), (("sat",), ("O",))]


@pytest.mark.parametrize(
    "text",
    [
        "Ann\tB-PER\n#\tO\n\nsat\tO\n",
        "\ufeff-DOCSTART- -X- O\r\n\r\nAnn  NNP B-PER\r\n# SYM O \r\n \r\n\r\nsat VBD O",
        "Word;Tag\nAnn;B-PER\n#;O\n;\nsat;O\n",
        'My names,\n"Tag", "Word", Note\n"B-PER", "Ann","a, b"\nO,#\n,,\nO,sat,\n',
        "Sentence #,Word,POS,Tag\nSentence: 1,Ann,NNP,B-PER\n,#,SYM,O\nSentence: 2,sat,VBD,O\n",
        "# text = Ann #\n1-2\tx" + "\t_" * 8 + "".join(f"\n{n}\t{w}\t_\t{t}" + "\t_" * 6 + end for n, w, t, end in
            ((1, "Ann", "B-PER", ""), (2, "#", "O", "\n"), (1, "sat", "O", ""))),
    ],
)  # fmt: skip
def test_column_files_as_people_have_them(read, text):
    assert read(text, "tag") == TAGGED


def test_other_sources_of_examples(read):
    assert read("(3 (2 (1 a) (0 b)) (4 c))\n(1 d)", "tag") == [(("a", "b", "c"), ("2", "2", "3")), (("d",), ("1",))]
    assert read("Source,Target\n\n1+2,3\n", "seq2seq", "char", "a.csv") == [(("1", "+", "2"), ("3",))]
    assert read("id,Target,Source\n7,b,a\n", "seq2seq", name="a.csv") == [(("a",), ("b",))]
    assert read(', ,\n" X\n; :\n', "tag") == [((",", '"', ";"), (",", "X", ":"))]
    assert read('a "b\tc d\r\n1,5\tf\r\n', "seq2seq") == [(("a", '"b'), ("c", "d")), (("1,5",), ("f",))]
    assert read("Well, it isn't.\n\nFine.", "lm") == [
        (("Well", ",", "it", "is", "n't", "."), None),
        (("Fine", "."), None),
    ]
    assert read("the <unk> sat\n", "lm") == [(("the", "<unk>", "sat"), None)]
    assert read("text,label\nSo good.,1\n", "lm", "char", "a.csv") == [(tuple("So good."), None)]


@pytest.mark.parametrize(
    ("task", "text", "cause"),
    [
        ("tag", "a\tX\nb\n\nc\tY\nd\tY\tZ\n\ne\tX\n", "line 2: ragged.*\n.*line 5: it has 3.*\n.*the 1 good"),
        ("seq2seq", "a\tb\nc\nd\te\tf\ng\th\n", "line 2: ragged.*\n.*line 3: it has 3"),
        ("seq2seq", "just text\nmore text\n", "needs two columns"),
        ("seq2seq", "(3 (1 a) (1 b))", "not trees"),
        ("tag", "one\ntwo\n", "needs a token and its tag"),
        pytest.param("tag", f'a,X\nb,Y\n"{"b" * 200_000}",Y', "line 3: a cell is far too long", id="a huge cell"),
        ("lm", " \n", "empty"),
        ("tag", '{"text": "So very good.", "label": 1}\n', "table of whole texts"),
    ],
)
def test_data_that_does_not_suit_its_task_is_named(read, task, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, task)


def test_a_spreadsheet_of_reviews_is_not_taken_for_tags(read):
    with pytest.raises(InputError, match="table of whole texts"):
        read("text,label\nIt is so good.,1\nNot at all good.,0\n", "tag", name="a.csv")


def test_a_table_of_reviews_with_ids_is_not_taken_for_tags(read):
    with pytest.raises(InputError, match="table of whole texts"):
        read("id,text,label\n1,It is so good.,1\n2,Not at all good.,0\n", "tag", name="a.csv")


def test_pairs_from_any_table(read):
    pairs = [(("Good", "night."), ("Bonne", "nuit.")), (("Yes.",), ("Oui.",))]
    assert read("Good night.\tBonne nuit.\tCredit: A, 1\nYes.\tOui.\tCredit: A, 2\n", "seq2seq") == pairs
    assert read('[{"to": "Bonne nuit.", "from": "Good night."}, {"from": "Yes.", "to": "Oui."}]', "seq2seq") == pairs
    with_ids = "id,en,fr\n1,Good night.,Bonne nuit.\n2,Yes.,Oui.\n"
    with pytest.raises(InputError, match="sources could be in any of"):
        read(with_ids, "seq2seq", name="a.csv")
    assert read(with_ids, "seq2seq", name="a.csv", text_column="en", label_column="fr") == pairs
    assert read("1 a b\tb a\n3 c\tc\n", "seq2seq")[1] == (("3", "c"), ("c",))


def conll_u(*words):
    rows = [f"{number}\t{word}\t_\tX" + "\t_" * 6 for number, word in enumerate(words, 1)]
    return "\n".join([f"# text = {' '.join(words)}", *rows, "", ""])


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_a_language_model_reads_only_the_words_of_conll(read, name):
    text = conll_u("See", "example.", "!") + conll_u("No")
    assert read(text, "lm", name=name) == [(("See", "example.", "!"), None), (("No",), None)]


@pytest.mark.parametrize(
    "files",
    [
        {
            **{f"en-ud-{split}.conllu": conll_u(split) for split in ("train", "dev", "test")},
            **{f"en-ud-{split}.txt": f"{split}\n" for split in ("train", "dev", "test")},
            "LICENSE.txt": "Free.",
        },
        {
            f"eng.{suffix}": f"-DOCSTART- -X- O O\n\n{split} NN I-NP X\n"
            for suffix, split in (("train", "train"), ("testa", "dev"), ("testb", "test"))
        },
    ],
)
@pytest.mark.parametrize("task", ["tag", "lm"])
def test_folders_as_they_are_published(tmp_path, files, task):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    found = read_examples(tmp_path, task)
    assert {name: found.split(name).inputs[0] for name in found.splits} == {
        name: (name,) for name in ("train", "dev", "test")
    }
