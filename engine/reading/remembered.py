"""How the window last read each file, so that opening it again asks nothing."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from ..storage import home_folder, write_atomically
from .options import ReadOptions
from .places import lasting_name

FORMAT_VERSION = 1


def _path(data: str) -> Path:
    name = hashlib.sha256(lasting_name(data).encode(errors="surrogateescape")).hexdigest()[:32]
    return home_folder() / "imports" / f"{name}.json"


def remember(data: str, options: ReadOptions) -> None:
    """Bad lines are asked about each time."""
    _path(data).parent.mkdir(parents=True, exist_ok=True)
    content = {"version": FORMAT_VERSION, "options": asdict(replace(options, skip_bad=False))}
    write_atomically(_path(data), json.dumps(content).encode())


def recall(data: str) -> ReadOptions | None:
    try:
        content = json.loads(_path(data).read_bytes())
        return ReadOptions(**content["options"]) if content["version"] == FORMAT_VERSION else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
