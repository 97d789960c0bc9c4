#!/usr/bin/env python3
"""What recording costs on this GPU: bare, the CUPTI floor, Nsight Systems and fftscope's modes.

A program under each tool runs at the same time, and they take short turns: see turns.py. A tool's
figure is what it adds to bare: the median of the rounds, with half the distance between the
quartiles.
"""

from __future__ import annotations

import argparse
import collections
import glob
import pathlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

import turns

HERE = pathlib.Path(__file__).resolve().parent
TOOLS = "bare,bare:again,floor,nsys,full,light,light-cupti,no-cupti,before-window,cache"
EXECUTIONS = 150000

# Each loop, and how many turns it has in a round.
LOOPS = {"queue": 30, "wait": 20, "tails": 1, "gpu": 1, "churn": 10, "threads": 5, "calls": 4}
TORCH_TURNS = 20

# A figure's name, its label, and what to divide it by.
ROWS = [("queue_ns", "launch-bound, not waiting (us)", 1e3),
        ("wait_ns", "launch-bound, waiting (us)", 1e3),
        ("frame_p999_ns", "  its p99.9 (us)", 1e3),
        ("frame_max_ns", "  its worst frame (us)", 1e3),
        ("gpu_ns", "GPU-bound (us)", 1e3),
        ("churn_ns", "plan churn (us)", 1e3),
        ("threads_ns", "8 threads (us)", 1e3),
        ("resident_kib", "  memory held (MiB)", 1024),
        ("torch_ns", "PyTorch (us)", 1e3),
        ("call_1_ns", "an empty call, 1 thread (ns)", 1),
        ("call_8_ns", "an empty call, 8 threads (ns)", 1),
        ("after_exit_ns", "end of main to result, in all (ms)", 1e6),
        ("trace_bytes", "bytes an execution, in all", EXECUTIONS)]


def find_nsys() -> str | None:
    bundled = glob.glob("/opt/nvidia/nsight-*/*/host/target-linux-*/nsys")
    return shutil.which("nsys") or next(iter(bundled), None)


def prefix(tool: str, build: pathlib.Path, export: bool) -> list[str]:
    """What goes before a command to run it under the tool. A trace is called trace.sqlite."""
    name, _, variant = tool.partition(":")
    record = [str(build / "bin" / "fftscope"), "record", "-o", "trace.sqlite"]
    words: dict[str, list[str]] = {
        "bare": [],
        "floor": ["env", f"CUDA_INJECTION64_PATH={build}/bench/libfloor.so",
                  f"FLOOR_VARIANT={variant}"],
        "nsys": [str(find_nsys()), "profile", "-t", "cuda,nvtx", "-s", "none",
                 "--cpuctxsw=none", "-o", "trace", *(["--export", "sqlite"] if export else [])],
        "full": record,
        "light": [*record, "--light"],
        "light-cupti": [*record, "--light", "--cupti", "on"],
        "no-cupti": [*record, "--cupti", "off"],
        "sanitize": [str(build / "bin" / "fftscope"), "sanitize", "--"],
        "before-window": [*record, "--delay", "3600s"],
        "cache": [str(build / "bin" / "fftscope"), "cache", "--"]}
    return words[name]


def measure_result(command: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        end_ns = time.monotonic_ns()
        turns.check(command, run.returncode, run.stderr)
        figures = {"after_exit_ns": end_ns - turns.figures_in(run.stdout)["exit_at_ns"]}
        trace = pathlib.Path(folder, "trace.sqlite")
        if trace.exists():
            figures["trace_bytes"] = trace.stat().st_size
        return figures


def cell(values: list[float], unit: float) -> str:
    if not values:
        return ""
    median = statistics.median(values) / unit
    digits = 2 if median < 100 else 1 if median < 1000 else 0
    if len(values) == 1:
        return f"{median:.{digits}f}"
    low, _, high = statistics.quantiles(values, n=4, method="inclusive")
    return f"{median:.{digits}f} ± {(high - low) / 2 / unit:.{digits}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default=HERE.parent / "build")
    parser.add_argument("--tools", default=TOOLS,
                        help="bare:again is a control. Also floor:VARIANT; see floor.c")
    parser.add_argument("--only", default=",".join(LOOPS), help="some of the loops")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--slow-rounds", type=int, default=3,
                        help="for PyTorch, and for the time to a result")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    tools = [tool for tool in dict.fromkeys(["bare", *arguments.tools.split(",")])
             if tool != "nsys" or find_nsys()]
    loops = str(build / "bench" / "loops")
    results: dict[tuple[str, str], list[float]] = collections.defaultdict(list)

    def run_round(command: list[str], counts: dict[str, int]) -> None:
        commands = {tool: prefix(tool, build, False) + command for tool in tools}
        for key, value in turns.compare(commands, counts).items():
            results[key].append(value)

    measure_result([loops, "100"])  # fills the JIT cache
    for _ in range(arguments.rounds):
        run_round([loops], {name: LOOPS[name] for name in arguments.only.split(",")})
    for _ in range(arguments.slow_rounds):
        run_round([sys.executable, str(HERE / "torch_loop.py")], {"torch": TORCH_TURNS})
        for tool in set(tools) & {"bare", "nsys", "full"}:
            command = prefix(tool, build, True) + [loops, str(EXECUTIONS), "--only", "queue"]
            for name, value in measure_result(command).items():
                results[name, tool].append(value)

    print("| |", " | ".join(tools), "|")
    print("|---" * (len(tools) + 1) + "|")
    for name, label, unit in ROWS:
        cells = [cell(results[name, tool], unit) for tool in tools]
        if any(cells):
            print(f"| {label} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
