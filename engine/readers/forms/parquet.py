"""Parquet, in which data sets are published. It needs an extra, since its library is large."""

from ...decoding import check_size
from ...errors import InputError
from ..files import File
from ..options import ReadOptions
from ..tables import Grid, Row, as_cell, check_shape
from .form import Form

_ROWS_AT_ONCE = 256


def _read(file: File, _options: ReadOptions) -> Grid:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        advice = "in its folder, run pip install '.[parquet]'"
        raise InputError(f"{file.name}: Parquet needs Sentree's parquet extra: {advice}") from error
    unpacked = f"{file.name}, unpacked"
    rows: list[Row] = []
    try:
        table = ParquetFile(pyarrow.BufferReader(file.content))
        header = list(table.schema_arrow.names)
        check_shape(file.name, table.metadata.num_rows, len(header))
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), unpacked)
        size = 0
        for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            # The sizes above count a text once, however many rows repeat it.
            size += batch.nbytes
            check_size(size, unpacked)
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                rows.append(Row(len(rows) + 1, list(map(as_cell, values))))
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{file.name}: cannot be read as Parquet: {error}") from error
    return Grid(rows, header, "whose rows count as lines")


FORM = Form("parquet", "Parquet", _read, (".parquet",), is_text=False)
