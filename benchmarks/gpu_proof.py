"""Everything about the CUDA backend that only a GPU can show, in eight minutes at most.

    python benchmarks/gpu_proof.py TREEBANK_FOLDER [--steps parity memcheck racecheck accuracy speed]

Needs PyCUDA, nvcc, compute-sanitizer, pytest, PyTorch and JAX, but neither Qt nor a network.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from sentree.engine import evaluate, read_treebank, train
from sentree.kernels.devices import choose_device, default_threads, forget_verdict

CHECKOUT = Path(__file__).resolve().parents[1]
SECONDS = 8 * 60
# No step may take so long that it leaves nothing for the others.
STEP_SECONDS = {"parity": 90, "memcheck": 60, "racecheck": 90, "accuracy": 120, "speed": 300}
CPU_SEEDS = 3
TARGETS = "Targets on an H100: training at 100,000 trees/s and 5× the faster peer; inference at 1,000,000 trees/s."


def compare_accuracy(data):
    """Whether the GPU's test accuracy lies within one spread of the mean of the CPU's seeds."""
    treebank, rows = read_treebank(data), []
    print("| Device | Seed | All nodes | Root | Binary root | Seconds |\n|---|---|---|---|---|---|")
    for device, seed in [("cuda", 0), *(("cpu", seed) for seed in range(CPU_SEEDS))]:
        choose_device(device)
        began = time.perf_counter()
        model = train(treebank, device=device, seed=seed)
        seconds, scores = time.perf_counter() - began, evaluate(model, treebank.split("test"), device=device)
        print(
            f"| {device} | {seed} | {scores.all} | {scores.root} | {scores.binary_root} | {seconds:.1f} |", flush=True
        )
        rows.append((scores.all.percent, scores.root.percent, scores.binary_root.percent))
    return all(abs(gpu - sum(cpu) / len(cpu)) <= max(cpu) - min(cpu) for gpu, *cpu in zip(*rows, strict=True))


def commands(data):
    pytest = [sys.executable, "-m", "pytest", "-q", "-p", "no:pytest-qt"]
    parity, sanitizer = [*pytest, "tests/cuda/test_parity.py"], ["compute-sanitizer", "--error-exitcode=1", "--tool"]
    speed = ["--device", "cuda", "--cases", "rntn:30:25", "--peers", "torch", "jax", "--threads", default_threads()]
    return {
        "parity": [*pytest, "tests/kernels", "tests/cuda", "-k", "cuda"],
        "memcheck": [*sanitizer, "memcheck", *parity],
        "racecheck": [*sanitizer, "racecheck", *parity, "-k", "self_check"],
        "accuracy": [sys.executable, Path(__file__).resolve(), data, "--accuracy-here"],
        "speed": [sys.executable, "benchmarks/speed.py", data, *speed],
    }


def outcome_of(command, seconds):
    environment = os.environ | {"SENTREE_TEST_CUDA": "gpu"}
    try:
        process = subprocess.Popen(list(map(str, command)), cwd=CHECKOUT, env=environment, start_new_session=True)
    except OSError as error:
        return f"could not start: {error}"
    try:
        return "failed" if process.wait(seconds) else "ok"
    except subprocess.TimeoutExpired:
        return "ran out of time"
    finally:
        # With its children, which would keep the GPU busy during the next step.
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", nargs="+", default=list(STEP_SECONDS), choices=STEP_SECONDS)
    parser.add_argument("--accuracy-here", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.accuracy_here:
        return not compare_accuracy(args.data)
    forget_verdict()
    deadline, device = time.monotonic() + SECONDS, choose_device()
    # The tests run even if the self-check failed, since they say more about why.
    print(device.note)
    outcomes = {}
    for step in args.steps:
        print(f"\n== {step}", flush=True)
        began = time.monotonic()
        outcome = outcome_of(commands(args.data.resolve())[step], min(STEP_SECONDS[step], deadline - began))
        outcomes[step] = outcome, time.monotonic() - began
    print(f"\n{TARGETS}\n" if "speed" in outcomes else "")
    for step, (outcome, seconds) in outcomes.items():
        print(f"{step}: {outcome} ({seconds:.0f} s)")
    return device.backend != "cuda" or any(outcome != "ok" for outcome, _ in outcomes.values())


if __name__ == "__main__":
    sys.exit(main())
