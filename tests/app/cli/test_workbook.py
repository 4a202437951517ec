import csv

from python_calamine import CalamineWorkbook

from sentree.app.cli.main import main
from sentree.engine import read_treebank


def test_a_workbook_has_the_rows_that_csv_has(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("id,text\n1,A dreadful mess.\n2,\n3,A wonderful film.\n")
    for out in ("out.csv", "out.xlsx"):
        assert main(["predict", "in.csv", "--out", out]) == 0
    with CalamineWorkbook.from_path("out.xlsx") as workbook:
        header, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    expected = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert header == expected[0]
    assert [row[3] for row in rows] == ["very negative", "", "very positive"]
    assert rows[0][4:] == list(map(float, expected[1][4:]))
    assert not read_treebank("out.xlsx").has_labels  # a model's answers are not gold

    assert main(["predict", "out.xlsx", "--out", "out.xlsx"]) != 0
    assert "is an input" in capsys.readouterr().err
    assert main(["predict", "in.csv", "--format", "ptb", "--out", "other.xlsx"]) != 0
    assert "a workbook holds only" in capsys.readouterr().err
