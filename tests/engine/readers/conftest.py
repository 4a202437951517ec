import csv
import io

import pytest

from sentree.engine import load_model
from sentree.engine.readers.options import ReadOptions
from sentree.engine.tasks.sentiment.formats import write_predictions


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return saved


@pytest.fixture(scope="session")
def predict():
    """Gives the rows that `sentree predict` would write."""

    def predict(
        data, model="rntn", format="rows", split=None, whole_lines=False, written=lambda count: None, **options
    ):
        out = io.StringIO()
        write_predictions(
            load_model(model),
            data,
            out,
            format=format,
            reading=ReadOptions(**options),
            parser=None,
            split=split,
            whole_lines=whole_lines,
            reparse=False,
            states=False,
            device="cpu",
            threads=1,
            progress=lambda share: None,
            written=written,
        )
        return list(csv.reader(io.StringIO(out.getvalue())))

    return predict
