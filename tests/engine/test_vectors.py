import gzip
import json

import ml_dtypes
import numpy as np
import pytest
from safetensors.numpy import save_file

from sentree.engine import InputError, make_plan, parse_trees, train
from sentree.engine.vectors.pretrained import load_vectors
from sentree.engine.vectors.text_files import read_vector_file

GLOVE = "Good 9 9 9\ngood 1 2 3\ngood 8 8 8\nnan 4 5 6\n. . . 7 7 7\nParis 0 1 0\n42 1 0 1\n2\u00a01/2 3 3 1\n"
TREES = "(3 (2 a) (3 good))\n(1 (2 Paris) (1 nan))\n"


def read(tmp_path, content, wanted=("good", "nan", ".", "paris", "42", "2\u00a01/2"), common=0):
    (tmp_path / "words.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    found = read_vector_file(tmp_path / "words.txt", set(wanted), common, lambda share: None)
    return {word: vector.tolist() for word, vector in found.items()}


@pytest.mark.parametrize(
    "content",
    [GLOVE, "8 3\n" + GLOVE.replace("\n", " \n"), "\ufeff" + GLOVE.replace("\n", "\r\n\r\n"), "\n" + GLOVE.rstrip()],
    ids=["glove", "word2vec", "bom and crlf", "loose ends"],
)
def test_the_first_lower_case_line_of_each_word_wins(tmp_path, content):
    expected = {"good": [1, 2, 3], "nan": [4, 5, 6], "paris": [0, 1, 0], "42": [1, 0, 1], "2\u00a01/2": [3, 3, 1]}
    assert read(tmp_path, content) == expected


def test_only_wanted_and_common_words_are_kept(tmp_path):
    assert set(read(tmp_path, GLOVE, wanted=["42"], common=4)) == {"good", "nan", "42"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"the 1 2 3\ngood 1 2\n", "line 2: expected 3 finite numbers"),
        (b"the 1 2 3\ngood 1 2 3 4\n", "line 2: expected 3 finite numbers"),
        (b"the 1 2 3\ngood 1 nan 3\n", "line 2: expected 3 finite numbers"),
        (b"good,1,2,3\n", "line 1: expected a word and its numbers"),
        (b"2 3\ngood \x00\x00\x80\xbf\xfe\x12\n", "line 2: .*binary"),
    ],
)
def test_a_bad_line_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"words.txt, {cause}"):
        read(tmp_path, content)


def test_vectors_set_the_width_report_coverage_and_can_stay_fixed(tmp_path):
    (tmp_path / "words.txt").write_text(GLOVE, encoding="utf-8")
    trees, options = parse_trees(TREES), {"arch": "lstm", "dim": 4, "vectors": tmp_path / "words.txt"}
    plan = make_plan(trees, trees, **options)
    assert plan.notes[-1] == "words.txt has vectors for 3 of 4 training words, 75.0% of the text."
    assert (plan.settings.embed, plan.start.vectors, "42" in plan.start.vocabulary) == (3, "words.txt", True)
    good, nan = (plan.start.weights["L"][plan.start.vocabulary.row(word)] for word in ("good", "nan"))
    np.testing.assert_allclose((nan - good) / (nan - good)[0], [1, 1, 1], rtol=1e-5)
    fixed, tuned = (train(trees, trees, epochs=1, word_rate=rate, **options).weights["L"] for rate in (0, 1))
    assert np.array_equal(fixed, plan.start.weights["L"])
    assert not np.array_equal(tuned, fixed)
    assert make_plan(trees, trees, dim=2, vectors=tmp_path / "words.txt").start.weights["L"].shape[1] == 2
    with pytest.raises(InputError, match="3 numbers, fewer than the 9"):
        make_plan(trees, trees, embed=9, **options)
    with pytest.raises(InputError, match="none of the treebank's words"):
        make_plan(parse_trees("(2 zzz)"), **options)


def test_several_sources_are_laid_side_by_side(tmp_path):
    (tmp_path / "one.txt").write_text("good 1\nbad -1\nrare 0\n")
    (tmp_path / "two.txt").write_text("bad 10 10\ngood 30 30\n")
    both = load_vectors([tmp_path / "one.txt", tmp_path / "two.txt"], {"good", "rare"}, lambda share: None)
    assert (both.name, both.words) == ("one.txt + two.txt", ("good", "bad", "rare"))
    assert np.sign(both.table).tolist() == [[1, 1, 1], [-1, -1, -1], [0, 0, 0]]


def test_a_hugging_face_folder_gives_each_word_the_mean_of_its_pieces(tmp_path):
    pieces = ["[UNK]", "good", "##ness", "fine"]
    marker = {"id": 0, "content": "[UNK]", "special": True, "normalized": False}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [marker | dict.fromkeys(("single_word", "lstrip", "rstrip"), False)],
        "pre_tokenizer": {"type": "Whitespace"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 99,
            "vocab": {piece: number for number, piece in enumerate(pieces)},
        },
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    with pytest.raises(InputError, match="could not read its weights"):
        load_vectors(f"hf:{tmp_path}", {"good"}, lambda share: None)
    save_file({"embeddings.word_embeddings.weight": np.eye(4, dtype=np.float16)}, tmp_path / "model.safetensors")
    found = load_vectors(f"hf:{tmp_path}", {"goodness", "zzz"}, lambda share: None)
    expected = {"fine": [0, 0, 0, 1], "good": [0, 1, 0, 0], "goodness": [0, 0.5, 0.5, 0]}
    assert dict(zip(found.words, found.table.tolist(), strict=True)) == expected


def test_a_bfloat16_table_and_sentencepieces_space(tmp_path):
    pieces = ["<unk>", "▁", "▁good", "zz"]
    space = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Metaspace", **space},
        "decoder": space,
        "model": {"type": "Unigram", "unk_id": 0, "vocab": [[piece, -1.0] for piece in pieces]},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    save_file({"shared.weight": np.eye(4).astype(ml_dtypes.bfloat16)}, tmp_path / "model.safetensors")
    found = load_vectors(f"hf:{tmp_path}", {"good", "zz"}, lambda share: None)
    assert dict(zip(found.words, found.table.tolist(), strict=True)) == {"good": [0, 0, 1, 0], "zz": [0, 0, 0, 1]}


def test_a_broken_key_costs_only_its_own_line(tmp_path, caplog):
    content = b"4 3\nnan 4 5 6 \ncaf\xc3 7 7 7 \n 8 8 8 \ngood 1 2 3 \n"
    assert read(tmp_path, content, common=10) == {"nan": [4, 5, 6], "good": [1, 2, 3]}
    assert "passed over 2 of its lines, from line 3" in caplog.text


def test_gzipped_vectors(tmp_path):
    (tmp_path / "words.vec.gz").write_bytes(gzip.compress(GLOVE.encode()))
    assert "good" in load_vectors(tmp_path / "words.vec.gz", {"good"}, lambda share: None).words
