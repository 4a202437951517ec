"""The three ways that code here is compiled: as an entry point, as a kernel, or as raw LLVM instructions."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from .cache import cache_folder
from .checked_cache import CheckedCache

type Pointer = Any  # indexed like a C pointer; exists in compiled code only
type Record = Any  # one element of a structured array
type Scalar = Any  # a number whose width Numba infers
type Builder = Any
type Emitted = Any  # an LLVM value

INDEX = types.int64
POINTER = types.CPointer(types.float32)

# Nothing here allocates, so arrays need no reference counts, which are atomic operations.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Callable from compiled code only."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel for inner loops, where a call would cost more than the work."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """Callable from Python, without the GIL, and cached on disk with everything it calls."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        compiled._cache = CheckedCache(function)  # where `cache=True` would put Numba's own
    finally:
        numba.config.CACHE_DIR = others
    return cast(Function, compiled)


def declare(function: Any, typer: Callable[..., tuple[Any, ...] | None]) -> None:
    """Tells Numba the (result, *argument) types of a call; it converts the arguments to them."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: tuple[Any, ...], _keywords: object) -> Any:
            kinds = typer(*arguments)
            return kinds and signature(*kinds)

    infer_global(function, types.Function(Template))


def instruction(*kinds: Any, typer: Any = None) -> Callable[[Callable[..., Emitted]], Callable[..., Any]]:
    """Makes `emit(builder, *arguments)` callable from compiled code, as `emit(*arguments)`."""

    def register(emit: Callable[..., Emitted]) -> Callable[..., Any]:
        def lower(context: Any, builder: Builder, _signature: object, arguments: list[Emitted]) -> Emitted:
            result = emit(builder, *arguments)
            return context.get_dummy_value() if result is None else result

        declare(emit, typer or (lambda *_: kinds))
        lower_builtin(emit, types.VarArg(types.Any))(lower)
        return emit

    return register


def call_external(builder: Builder, name: str, result: Any, *arguments: Emitted) -> Emitted:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), arguments)


@instruction(typer=lambda array: (types.CPointer(array.dtype), array))
def pointer_to(builder: Builder, array: Emitted) -> Emitted:
    data_field = 4  # after meminfo, parent, nitems and itemsize
    return builder.extract_value(array, data_field)


@instruction(typer=lambda pointer, _: (pointer, pointer, INDEX))
def at(builder: Builder, pointer: Emitted, offset: Emitted) -> Emitted:
    return builder.gep(pointer, [offset])


@instruction(INDEX, INDEX)
def whole(_builder: Builder, number: Emitted) -> Emitted:
    """A plain 64-bit integer. Numba compiles a kernel anew for each constant and each narrower type it is given."""
    return number


@instruction(types.boolean, types.boolean)
def flag(_builder: Builder, truth: Emitted) -> Emitted:
    """Likewise, a plain boolean."""
    return truth
