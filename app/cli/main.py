"""The entry point: picks a command, and turns what goes wrong into a message and an exit status."""

import errno
import io
import logging
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stderr
from typing import Any, TextIO, cast

from ...engine import DeviceError, DivergedError, InputError
from ..display import DisplayError
from .arguments import parse_arguments

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


class _Remarks:
    """Standard error. Once nobody reads it, as after `2>&1 | head`, the work goes on unremarked."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            _discard_the_rest(self._stream)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _discard_the_rest(stream: TextIO) -> None:
    """Python would complain again when it flushes the stream at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _reader_has_gone(error: OSError) -> bool:
    """Windows tells of a closed pipe as an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
    return error.filename is None and (isinstance(error, BrokenPipeError) or on_windows)


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    with redirect_stderr(cast(TextIO, _Remarks(sys.stderr))):
        logging.basicConfig(format="%(message)s")
        return _run(parse_arguments(sys.argv[1:] if arguments is None else arguments))


def _run(options: Namespace) -> int:
    try:
        options.command(options)
        sys.stdout.flush()
    except InputError as error:
        return _fail(error.in_full, BAD_INPUT)
    except DeviceError as error:
        return _fail(str(error), BAD_INPUT)
    except (DivergedError, DisplayError) as error:
        return _fail(str(error), FAILED)
    except OSError as error:
        if _reader_has_gone(error):
            _discard_the_rest(sys.stdout)  # it has all it wants, as `head` does
            return 0
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), FAILED)
    except MemoryError as error:
        return _fail(f"out of memory: {error}", FAILED)
    except KeyboardInterrupt as error:
        return _fail(str(error) or "interrupted", INTERRUPTED)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"sentree: {message}", file=sys.stderr)
    return status
