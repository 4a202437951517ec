"""Numba's cache, changed to take a damaged file for a missing one. Left alone, Numba fails on it at every start."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

from ..cache import read_cached, write_cached


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Numba stops reading at the end of its own data, so it never sees the checksum that follows."""

    def _load_index(self) -> Any:
        if read_cached(Path(self._index_path)) is None:
            return {}
        return super()._load_index()

    def _load_data(self, name: str) -> Any:
        if read_cached(Path(self._data_path(name))) is None:
            return None
        return super()._load_data(name)

    @contextmanager
    def _open_for_write(self, filepath: str) -> Iterator[BytesIO]:
        content = BytesIO()
        yield content
        write_cached(Path(filepath), content.getvalue())


class CheckedCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )
