"""What users stored in version 1 of each format opens whole, and gives the answers that it gave then."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from sentree.engine import (
    format_tree,
    inspect_sequence,
    load_model,
    load_parser,
    load_variants,
    parse_text,
    parse_trees,
    read_treebank,
    save_model,
    train,
)
from sentree.engine.readers.options import ReadOptions
from sentree.engine.readers.remembered import recall

STORED = Path(__file__).parent / "version_1"
ANSWERS = json.loads((STORED / "answers.json").read_text(encoding="utf-8"))
REVIEW_OPTIONS = ReadOptions(separator=";", text_column="body", label_column="stars", labels="1,2,3,4,5")


@pytest.fixture(params=["as stored", "saved again"])
def stored_model(request, tmp_path):
    def stored_model(name):
        model = load_model(STORED / f"{name}.safetensors")
        if request.param == "as stored":
            return model
        save_model(model, tmp_path / "again.safetensors")
        again = load_model(tmp_path / "again.safetensors")
        assert (again.settings, again.record, again.vectors) == (model.settings, model.record, model.vectors)
        return again

    return stored_model


@pytest.mark.parametrize("name", ANSWERS["sentiment"])
def test_a_sentiment_model(name, stored_model):
    model = stored_model(name)
    found = model.predict(parse_trees(ANSWERS["trees"])).probabilities
    np.testing.assert_allclose(found, ANSWERS["sentiment"][name], atol=1e-5)
    assert len(model.record.dev_root) == 4


@pytest.mark.parametrize("name", ANSWERS["surprisals"])
def test_a_language_model(name, stored_model):
    expected = [(token, pytest.approx(bits, abs=1e-4)) for token, bits in ANSWERS["surprisals"][name]]
    assert stored_model(name).surprisals("the film is good") == expected


def test_a_tagger(stored_model):
    found = inspect_sequence(stored_model("tag"), "the film is good").probabilities
    np.testing.assert_allclose(found, ANSWERS["tag"], atol=1e-5)


def test_an_encoder_decoder(stored_model):
    expected = [(text, pytest.approx(probability, rel=1e-3, abs=0)) for text, probability in ANSWERS["seq2seq"]]
    assert stored_model("seq2seq").candidates(["abc"], beam=3) == [expected]


@pytest.mark.parametrize("name", ANSWERS["checkpoints"])
def test_a_checkpoint_goes_on_to_the_same_model(name, tmp_path, caplog):
    shutil.copy(STORED / f"stopped-{name}.safetensors.checkpoint", tmp_path / "model.safetensors.checkpoint")
    model = train("sample", out=tmp_path / "model.safetensors", resume=True, device="cpu")
    assert "at step 12 of" in caplog.text
    np.testing.assert_allclose(model.weights["bs"][:5], ANSWERS["checkpoints"][name]["bs"], atol=1e-4)
    np.testing.assert_allclose(model.record.loss, ANSWERS["checkpoints"][name]["loss"], rtol=1e-3)


def test_the_same_command_still_finds_its_checkpoint(tmp_path, caplog):
    shutil.copy(STORED / "stopped-rntn.safetensors.checkpoint", tmp_path / "model.safetensors.checkpoint")
    train("sample", out=tmp_path / "model.safetensors", dim=4, epochs=3, threads=1, device="cpu")
    assert "at step 12 of" in caplog.text


def test_a_parser():
    [tree] = parse_text(ANSWERS["sentence"], load_parser(STORED / "parser.safetensors"))
    assert format_tree(tree) == ANSWERS["parser"]


def test_variants():
    assert [format_tree(tree) for tree in load_variants(STORED / "pinned.variants")] == ANSWERS["variants"]


def test_import_settings(home, tmp_path):
    data = str(tmp_path / "reviews.csv")
    [stored] = (STORED / "home" / "imports").iterdir()
    (home / "imports").mkdir(parents=True)
    # Version 1 names the file for the data's path.
    shutil.copy(stored, home / "imports" / f"{hashlib.sha256(data.encode()).hexdigest()[:32]}.json")
    assert recall(data) == REVIEW_OPTIONS


@pytest.fixture
def version_1_store(home, tmp_path):
    """With the labelled file where the store says it was."""
    home.mkdir()
    shutil.copyfile(STORED / "home" / "labels.sqlite", home / "labels.sqlite")
    shutil.copyfile(STORED / "reviews.csv", tmp_path / "reviews.csv")
    with closing(sqlite3.connect(home / "labels.sqlite")) as database, database:
        database.execute("UPDATE sources SET source = ? WHERE source = 'reviews.csv'", (str(tmp_path / "reviews.csv"),))
    return tmp_path / "reviews.csv"


def labels_of(tree):
    return {tree.phrase(node): label for node, label in enumerate(tree.labels) if label >= 0}


@pytest.mark.parametrize("moved", [False, True])
def test_labels(version_1_store, moved):
    reviews = version_1_store.rename(version_1_store.with_name("moved.csv")) if moved else version_1_store
    for _ in ("migrated", "opened again"):
        trees = read_treebank(reviews, **{**vars(REVIEW_OPTIONS), "my_labels": True})
        for place, brackets in ANSWERS["labels"]["reviews"].items():
            assert labels_of(trees[int(place)]) == labels_of(parse_trees(brackets)[0])
        assert (len(trees), labels_of(trees[2])) == (7, {})
        assert format_tree(read_treebank("sample", my_labels=True)[7]) == ANSWERS["labels"]["sample"]["7"]


def test_a_root_corrected_after_the_upgrade_is_not_overridden(version_1_store):
    options = {**vars(REVIEW_OPTIONS), "my_labels": True}
    read_treebank(version_1_store, **options)
    version_1_store.write_bytes(version_1_store.read_bytes().replace(b"phone.;1", b"phone.;2"))
    assert labels_of(read_treebank(version_1_store, **options)[0]) == {"like": 3, "I do n't like this phone .": 1}
