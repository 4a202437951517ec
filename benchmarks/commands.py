"""Runs a `sentree` command as a user would. Needs a POSIX system."""

import subprocess
import sys
import time
from pathlib import Path

# A child's peak memory starts from its parent's, so a small process stands between.
GO_BETWEEN = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_command(words):
    """Its seconds, start-up included, and its peak memory in MB."""
    began, sentree = time.perf_counter(), Path(sys.executable).with_name("sentree")
    peak = int(subprocess.check_output([sys.executable, "-c", GO_BETWEEN, sentree, *words]))
    return time.perf_counter() - began, peak / (2**20 if sys.platform == "darwin" else 2**10)
