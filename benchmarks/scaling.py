"""Time and peak memory of the commands, on the treebank and on ten copies of it. Needs a POSIX system.

python benchmarks/scaling.py TREEBANK_FOLDER
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMANDS = [
    "convert {data}",
    "train {data} --out {scratch}/model.safetensors",
    "eval {data}",
    "predict {data} --split test --format jsonl",
    "render {data} --out {scratch}/tree.svg",
]


def repeated(folder, times, scratch):
    copy = Path(scratch, f"{times}x")
    copy.mkdir()
    for name in ("train.txt", "dev.txt", "test.txt"):
        (copy / name).write_bytes(Path(folder, name).read_bytes() * times)
    return copy


def run_command(arguments):
    """Seconds, and peak megabytes."""
    began = time.perf_counter()
    sentree = Path(sys.executable).with_name("sentree")
    process = subprocess.Popen([sentree, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"sentree {' '.join(arguments)} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - began, megabytes


def measure(arguments):
    return "{:.1f} s, {:.0f} MB".format(*run_command(arguments))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sizes = [repeated(sys.argv[1], times, scratch) for times in (1, 10)]
        measure(["eval", "sample"])  # so that compilation is not timed
        print("| Command | Treebank | Ten times the treebank |\n|---|---|---|")
        for command in COMMANDS:
            cells = [measure([word.format(data=data, scratch=scratch) for word in command.split()]) for data in sizes]
            print(f"| `{command.split()[0]}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
