"""The part of pycuda.driver that Sentree uses, as thin calls to the stand-in driver, which does the checking."""

import ctypes
import gc
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from types import SimpleNamespace

import numpy as np

try:
    _library = ctypes.CDLL("libcuda.so.1")
except OSError as error:
    raise ImportError(str(error)) from error

device_attribute = SimpleNamespace(MULTIPROCESSOR_COUNT=16)


class Error(Exception):
    pass


class MemoryError(Error):
    pass


def _call(name, *arguments):
    if result := getattr(_library, name)(*arguments):
        raise (MemoryError if result == 2 else Error)(f"{name} failed: {result}")


def _made(name, *arguments, kind=c_void_p):
    out = kind()
    _call(name, byref(out), *arguments)
    return out


def init():
    _call("cuInit", 0)


class Device:
    def __init__(self, ordinal):
        self._ordinal = ordinal

    def name(self):
        name = ctypes.create_string_buffer(64)
        _call("cuDeviceGetName", name, len(name), self._ordinal)
        return name.value.decode()

    def compute_capability(self):
        minor = c_int()
        return _made("cuDeviceComputeCapability", byref(minor), self._ordinal, kind=c_int).value, minor.value

    def get_attribute(self, attribute):
        return _made("cuDeviceGetAttribute", attribute, self._ordinal, kind=c_int).value

    def retain_primary_context(self):
        handle = _made("cuDevicePrimaryCtxRetain", self._ordinal)
        return SimpleNamespace(
            push=lambda: _call("cuCtxPushCurrent_v2", handle),
            pop=lambda: _made("cuCtxPopCurrent_v2"),
            detach=lambda: _call("cuDevicePrimaryCtxRelease_v2", self._ordinal),
        )


class Stream:
    def __init__(self):
        self._as_parameter_ = _made("cuStreamCreate", 0)

    def synchronize(self):
        _call("cuStreamSynchronize", self)

    def is_done(self):
        return _library.cuStreamQuery(self) == 0

    def __del__(self):
        _call("cuStreamDestroy_v2", self)


class _Function:
    def __init__(self, handle):
        self._handle = handle

    def prepare(self, _):
        return self

    def prepared_async_call(self, grid, block, stream, packed):
        size = c_size_t(len(packed))
        extra = (c_void_p * 5)(1, ctypes.cast(packed, c_void_p), 2, ctypes.addressof(size), 0)
        _call("cuLaunchKernel", self._handle, *grid, 1, *block, 0, stream, None, extra)


def module_from_buffer(image):
    handle = _made("cuModuleLoadDataEx", c_char_p(image), 0, None, None)
    return SimpleNamespace(get_function=lambda name: _Function(_made("cuModuleGetFunction", handle, name.encode())))


class _DeviceAllocation(int):
    def free(self):
        _call("cuMemFree_v2", c_void_p(self))


def mem_alloc(size):
    """Sentree must not use this: like PyCUDA's, it collects garbage when memory is short."""
    try:
        address = _made("cuMemAlloc_v2", c_size_t(size))
    except MemoryError:
        gc.collect()
        address = _made("cuMemAlloc_v2", c_size_t(size))
    return _DeviceAllocation(address.value)


def mem_alloc_pitch(width, height, access_size):
    pitch = c_size_t()
    address = _made("cuMemAllocPitch_v2", byref(pitch), c_size_t(width), c_size_t(height), access_size)
    return _DeviceAllocation(address.value), pitch.value


def pagelocked_empty(count, dtype):
    address = _made("cuMemHostAlloc", c_size_t(count * np.dtype(dtype).itemsize), 0)
    interface = {"shape": (count,), "typestr": np.dtype(dtype).str, "data": (address.value, False), "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface, free=lambda: _call("cuMemFreeHost", address)))


def memset_d32_async(address, word, words, stream):
    _call("cuMemsetD32Async", c_void_p(address), word, c_size_t(words), stream)


def memcpy_htod_async(address, array, stream):
    _call("cuMemcpyHtoDAsync_v2", c_void_p(address), array.ctypes, c_size_t(array.nbytes), stream)


def memcpy_dtoh_async(array, address, stream):
    _call("cuMemcpyDtoHAsync_v2", array.ctypes, c_void_p(address), c_size_t(array.nbytes), stream)
