"""The entry point: picks a command, and turns what goes wrong into a message and an exit status."""

import io
import logging
import os
import sys
from collections.abc import Sequence

from ...engine import DeviceError, DivergedError, InputError
from ..display import DisplayError
from .arguments import parse_arguments

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
    try:
        options.command(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all it wants, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        return _fail(error.in_full, BAD_INPUT)
    except DeviceError as error:
        return _fail(str(error), BAD_INPUT)
    except (DivergedError, DisplayError) as error:
        return _fail(str(error), FAILED)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), FAILED)
    except MemoryError as error:
        return _fail(f"out of memory: {error}", FAILED)
    except KeyboardInterrupt as error:
        return _fail(str(error) or "interrupted", INTERRUPTED)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"sentree: {message}", file=sys.stderr)
    return status
