"""How the window last read each file, so that opening it again asks nothing."""

import hashlib
import json
from dataclasses import asdict, fields, replace
from pathlib import Path

from ..decoding import UTF_8
from ..errors import InputError, Message, Option
from ..storage import PathLike, home_folder, write_atomically
from .options import ReadOptions
from .places import STANDARD_INPUT, lasting_name

FORMAT_VERSION = 2


def _path(data: str) -> Path:
    name = hashlib.sha256(lasting_name(data).encode(errors="surrogateescape")).hexdigest()[:32]
    return home_folder() / "imports" / f"{name}.json"


def remember(data: str, options: ReadOptions) -> None:
    """Bad lines are asked about each time."""
    kept = asdict(replace(options, skip_bad=False))
    del kept["my_labels"]
    _path(data).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(_path(data), json.dumps({"version": FORMAT_VERSION, "options": kept}).encode())


def recall(data: str) -> ReadOptions | None:
    """Damaged settings count as none, so the window asks again."""
    try:
        content = json.loads(_path(data).read_bytes())
        options = ReadOptions(**content["options"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    well_formed = all(isinstance(getattr(options, one.name), one.type) for one in fields(options))  # type: ignore[arg-type]
    if not well_formed:
        return None
    if content.get("version") == 1:
        # It stored UTF-8 where the user had named no encoding.
        return replace(options, encoding=None if options.encoding == UTF_8 else options.encoding, old_guesses=True)
    return options if content.get("version") == FORMAT_VERSION else None


def as_the_window_read(data: PathLike, options: ReadOptions) -> ReadOptions:
    """A user's labels belong to the text and the scale that the window found, unless other options are given."""
    if not options.my_labels:
        return options
    if data == STANDARD_INPUT:
        raise InputError(
            Message(Option("my_labels"), " needs the name of the file that you labelled, not standard input")
        )
    given = {name: value for name, value in asdict(options).items() if value != getattr(ReadOptions, name)}
    return replace(recall(str(data)) or ReadOptions(), **given)
