"""Everything that touches PyCUDA: the context, memory, copies and launches.

The process shares one primary context and one loaded module, since making either takes far longer than a prediction.
The context is current only for the length of a call, so no thread can end while holding it, which would abort.
"""

import atexit
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import Structure
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from pycuda import driver

from ..errors import DeviceError
from .compiler import compiled_image
from .faults import record_fault
from .structs import THREADS

_ALIGNMENT = 256
_PINNED_BYTES = 1 << 20
_BLOCK = (THREADS, 1, 1)
_WIDEST_PITCH = 1 << 30
# Windows gathers launches into batches, and gives a whole batch the two seconds that it would give one launch.
_BATCHES_LAUNCHES = sys.platform == "win32"


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except driver.Error as error:
        # The frames hold PyCUDA's objects, which must not be left for whichever thread reads the error to free.
        traceback.clear_frames(error.__traceback__)
        if isinstance(error, driver.MemoryError):
            advice = "close other programs that use it, choose a smaller model or batch, or use the CPU"
            raise DeviceError(f"the GPU is out of memory; {advice}") from error
        record_fault(str(error))
        raise DeviceError(f"the CUDA driver reported an error: {error}") from error


def _allocate(size: int) -> Any:
    """Not by `mem_alloc`, which runs the cycle collector when memory is short.

    That would destroy any discarded object on this thread, and a window's objects may be destroyed only on its own.
    """
    height = -(-size // _WIDEST_PITCH)
    allocation, _pitch = driver.mem_alloc_pitch(-(-size // height), height, 16)
    return allocation


class _Card:
    """The first GPU that CUDA lists, with the kernels loaded."""

    def __init__(self) -> None:
        try:
            driver.init()
            device = driver.Device(0)
        except driver.Error as error:
            raise DeviceError(f"no CUDA device was found ({error})") from error
        self.name: str = device.name()
        self.processors: int = device.get_attribute(driver.device_attribute.MULTIPROCESSOR_COUNT)
        image = compiled_image("sm_{}{}".format(*device.compute_capability()))
        self._context = device.retain_primary_context()
        with self.current():
            self._module = driver.module_from_buffer(image)
        self._kernels: dict[str, Any] = {}
        atexit.register(self._release)

    @contextmanager
    def current(self) -> Iterator[None]:
        with _explained():
            self._context.push()
            try:
                yield
            finally:
                self._context.pop()

    def kernel(self, name: str, argument_bytes: int) -> Any:
        if name not in self._kernels:
            self._kernels[name] = self._module.get_function(name).prepare([f"{argument_bytes}s"])
        return self._kernels[name]

    def _release(self) -> None:
        with suppress(driver.Error):
            self._context.push()
            del self._kernels, self._module
            self._context.detach()


_card: _Card | None = None
_card_lock = threading.Lock()


def _shared_card() -> _Card:
    global _card
    with _card_lock, _explained():
        _card = _card or _Card()
        return _card


class Gpu:
    """One executor's stream and memory. All but `close` must be called within `current()`."""

    def __init__(self) -> None:
        self._card = _shared_card()
        self.name, self.processors, self.current = self._card.name, self._card.processors, self._card.current
        self._buffers: dict[object, tuple[Any, int]] = {}
        self._pinned: Any = None
        self._pinned_in_use = 0  # bytes at its start, by copies that may not have run yet
        with self.current():
            self._stream = driver.Stream()

    def reserve(self, key: object, size: int) -> int:
        """The address of at least `size` bytes, kept under `key`. A buffer that has to grow loses its contents."""
        if key not in self._buffers or self._buffers[key][1] < size:
            self.free(key)
            self._buffers[key] = _allocate(max(int(size), 1)), size
        return int(self._buffers[key][0])

    def place(self, key: object, *parts: NDArray[Any] | int) -> list[int]:
        """The addresses of `parts` within one buffer. An array is uploaded; a number is room for that many words."""
        sizes = [part.nbytes if isinstance(part, np.ndarray) else 4 * int(part) for part in parts]
        offsets = [0, *accumulate(-(-size // _ALIGNMENT) * _ALIGNMENT for size in sizes[:-1])]
        start = self.reserve(key, offsets[-1] + sizes[-1])
        for part, offset in zip(parts, offsets, strict=True):
            if isinstance(part, np.ndarray):
                self.upload(start + offset, part)
        return [start + offset for offset in offsets]

    def free(self, key: object) -> None:
        if key in self._buffers:
            self._buffers.pop(key)[0].free()

    def clear(self, address: int, words: int) -> None:
        if words:
            driver.memset_d32_async(address, 0, int(words), self._stream)

    def upload(self, address: int, array: NDArray[Any]) -> None:
        """The caller may change `array` as soon as this returns."""
        content = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for first in range(0, len(content), _PINNED_BYTES):
            piece = content[first : first + _PINNED_BYTES]
            pinned = self._borrow_pinned(len(piece))
            pinned[:] = piece
            driver.memcpy_htod_async(address + first, pinned, self._stream)

    def download(self, address: int, count: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        """Waits, without the GIL, for all the work so far. The result is an ordinary array that any thread may keep."""
        result = np.empty(count, dtype)
        for first in range(0, result.nbytes, _PINNED_BYTES):
            piece = result.view(np.uint8)[first : first + _PINNED_BYTES]
            pinned = self._borrow_pinned(len(piece))
            driver.memcpy_dtoh_async(pinned, address + first, self._stream)
            self._wait()
            piece[:] = pinned
        return result

    def _borrow_pinned(self, size: int) -> Any:
        """Room for one copy, until the next wait. Only a copy to or from pinned memory is truly asynchronous."""
        if self._pinned is None:
            self._pinned = driver.pagelocked_empty(_PINNED_BYTES, np.uint8)
        if self._pinned_in_use + size > _PINNED_BYTES:
            self._wait()
        first = self._pinned_in_use
        self._pinned_in_use += size
        return self._pinned[first : first + size]

    def _wait(self) -> None:
        self._stream.synchronize()
        self._pinned_in_use = 0

    def launch(self, name: str, grid: tuple[int, int], *arguments: Structure) -> None:
        """Each structure holds a pointer, so laid end to end they are aligned as the kernel expects."""
        if all(grid):
            packed = b"".join(map(bytes, arguments))
            self._card.kernel(name, len(packed)).prepared_async_call(grid, _BLOCK, self._stream, packed)
            if _BATCHES_LAUNCHES:
                self._stream.is_done()  # asking sends the batch

    def close(self) -> None:
        if self._stream is None:
            return
        with self.current():
            # After a fault every call fails alike, and the first report of it is the one to keep.
            with suppress(DeviceError), _explained():
                self._wait()
            for key in list(self._buffers):
                self.free(key)
            if self._pinned is not None:
                self._pinned.base.free()
            self._pinned = self._stream = None
