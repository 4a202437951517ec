import zipfile

import pytest
from support.server import serving

from sentree.engine import InputError, decoding, download_treebank, read_treebank, write_treebank


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def test_the_sample_is_labelled_throughout_and_its_splits_share_nothing(sample):
    assert {name: len(trees) for name, trees in sample.splits.items()} == {"train": 220, "dev": 40, "test": 40}
    assert sample.labels.min() == 0
    assert len(set(sample.texts())) == 300


def test_a_zip_and_its_unzipped_folder_read_alike(tmp_path):
    members = {"trees/Train.txt": "(3 a)\n(1 b)", "trees/valid.txt": "(2 c)", "trees/sst_test.txt": "(4 d)"}
    archive = zipped(tmp_path / "bank.zip", {**members, "__MACOSX/trees/._train.txt": "x", "trees/README.md": "x"})
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(tmp_path / "out")
    for place in (archive, tmp_path / "out", tmp_path / "out" / "trees"):
        treebank = read_treebank(place)
        assert {name: list(own) for name, own in treebank.splits.items()} == {"train": [0, 1], "dev": [2], "test": [3]}
        assert treebank.texts() == ["a", "b", "c", "d"]
    assert read_treebank(archive, "test").texts() == ["d"]


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"a/train.txt": "(3 a)", "b/train.txt": "(3 a)"}, "several files could be the train split"),
        ({"notes.txt": "(3 a)", "more.txt": "(3 a)"}, "found no train.txt"),
        ({"train.txt": "(3 a)", "dev.txt": "\n"}, "bank.zip/dev.txt, line 1: empty"),
        ({"train.txt": "(3 a)", "dev.txt": "(3 a)\n(9 b)"}, "bank.zip/dev.txt, line 2: the label 9"),
    ],
)
def test_an_unclear_zip_is_refused(tmp_path, members, cause):
    with pytest.raises(InputError, match=cause):
        read_treebank(zipped(tmp_path / "bank.zip", members))


def test_a_truncated_zip_and_a_missing_file_are_named(tmp_path):
    archive = zipped(tmp_path / "bank.zip", {"train.txt": "(3 a)"})
    archive.write_bytes(archive.read_bytes()[:40])
    with pytest.raises(InputError, match=r"bank\.zip: cannot be read as a zip"):
        read_treebank(archive)
    with pytest.raises(InputError, match=r"gone\.txt: .*[Ff]ile") as raised:  # each system has its own words for it
        read_treebank(tmp_path / "gone.txt")
    assert isinstance(raised.value.__cause__, FileNotFoundError)


def test_the_size_limit_holds_after_unzipping(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_treebank(zipped(tmp_path / "bank.zip", {"train.txt": " " * 2_000_000}))


def test_encodings(tmp_path):
    path = tmp_path / "trees.txt"
    path.write_bytes("(2 чай)\r\n(3 прекрасно)\r\n".encode("cp1251"))
    with pytest.raises(InputError, match=r"line 1: not utf-8 .*--encoding"):
        read_treebank(path)
    assert read_treebank(path, encoding="cp1251").texts() == ["чай", "прекрасно"]
    path.write_bytes("(2 tea)\r\n(3 café)\r\n".encode("cp1252"))
    assert read_treebank(path).texts() == ["tea", "café"]
    with pytest.raises(InputError, match="line 2: not utf-8"):
        read_treebank(path, encoding="utf-8")


def test_a_fingerprint_depends_on_the_trees_alone(tmp_path, sample):
    write_treebank(sample.split("dev"), tmp_path / "dev.txt")
    assert read_treebank(tmp_path / "dev.txt").fingerprint == sample.split("dev").fingerprint
    assert sample.split("dev").fingerprint != sample.split("test").fingerprint


def test_download_reports_progress_and_makes_sst_a_name(sst_folder):
    with pytest.raises(InputError, match="sentree download"):
        read_treebank("sst")
    seen = []
    with serving((sst_folder / "trainDevTestTrees_PTB.zip").read_bytes()) as url:
        path = download_treebank(url, seen.append)
    assert 0 < seen[0] < seen[-1] == 1
    assert download_treebank(url) == path  # the server is gone, and not needed
    assert len(read_treebank("sst", "dev")) == 1101


def test_a_failed_download_keeps_nothing_and_says_where_the_zip_is(home):
    with serving(b"a login page") as url, pytest.raises(InputError, match="wrong checksum"):
        download_treebank(url)
    with pytest.raises(InputError, match=r"Get https://nlp\.stanford\.edu/.*zip another way"):
        download_treebank(url)
    assert list(home.iterdir()) == []
