#!/usr/bin/env python3
"""What each tool costs a real application on this GPU: the steps of openmm_pme.py.

The tools take turns, and each figure is the median of the turns.
"""

from __future__ import annotations

import argparse
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile

import overhead

SOURCE = pathlib.Path(__file__).resolve().parents[1]
PROGRAM = [sys.executable, str(SOURCE / "tests" / "workloads" / "python" / "openmm_pme.py")]
TOOLS = "bare", "full", "light", "cache", "sanitize", "nsys"
STEPS = 5000


def step_us(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([*command, str(STEPS)], cwd=folder, capture_output=True, text=True)
    elapsed = re.search(r"elapsed_ns=(\d+)", run.stdout + run.stderr)
    if run.returncode or not elapsed:
        sys.exit(f"{' '.join(command)}:\n{run.stderr}")
    return int(elapsed[1]) / 1e3 / STEPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=pathlib.Path, default=SOURCE / "build")
    parser.add_argument("--turns", type=int, default=3)
    arguments = parser.parse_args()
    tools = [tool for tool in TOOLS if tool != "nsys" or overhead.find_nsys()]
    turns = [[step_us(overhead.prefix(tool, arguments.build.resolve(), False) + PROGRAM)
              for tool in tools] for _ in range(arguments.turns)]
    print("| | a step, us | least | most |\n|---|---|---|---|")
    for tool, times in zip(tools, zip(*turns)):
        print(f"| {tool} | {statistics.median(times):.0f} | {min(times):.0f} | {max(times):.0f} |")


if __name__ == "__main__":
    main()
